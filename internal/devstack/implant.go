package devstack

// Implant writes an object's JSON straight into etcd, under a key such as "secrets/NAMESPACE/NAME"
// or "GROUP/RESOURCE/NAMESPACE/NAME". Unlike a create, that keeps its UID, generation and status.
func (s *Stack) Implant(key string, object []byte) error {
	return s.etcdctl("--endpoints=http://"+address(s.ports.etcd), "put", "/registry/"+key, string(object))
}

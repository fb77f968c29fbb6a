package devstack

import (
	"context"
	"fmt"
	"os"
)

// Snapshot saves all that etcd holds, under a name for Restore.
func (s *Stack) Snapshot(name string) error {
	return s.etcdctl("--endpoints=http://"+address(s.ports.etcd), "snapshot", "save", name+".snapshot")
}

// StopCluster kills the API server and the controller manager. etcd goes on.
func (s *Stack) StopCluster() {
	s.halt("kube-controller-manager")
	s.halt("kube-apiserver")
}

// ResumeCluster starts again, at the same address, what StopCluster has killed.
func (s *Stack) ResumeCluster(ctx context.Context) error {
	if err := s.resume(ctx, "kube-apiserver"); err != nil {
		return err
	}
	return s.resume(ctx, "kube-controller-manager")
}

// Restore takes etcd back to a Snapshot, between StopCluster and ResumeCluster. The resourceVersion
// goes back with it.
func (s *Stack) Restore(ctx context.Context, name string) error {
	s.halt("etcd")
	if err := os.RemoveAll(s.dir.private("etcd")); err != nil {
		return err
	}
	peers := "http://" + address(s.ports.etcdPeer)
	err := s.etcdctl("snapshot", "restore", name+".snapshot", "--data-dir=etcd",
		"--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	if err != nil {
		return err
	}
	return s.resume(ctx, "etcd")
}

func (s *Stack) etcdctl(args ...string) error {
	if output, err := s.command("etcdctl", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("etcdctl: %w: %s", err, output)
	}
	return nil
}

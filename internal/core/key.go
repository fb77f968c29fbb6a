package core

import (
	"cmp"
	"fmt"
	"strings"
)

// Key names a record. Namespace is empty for a cluster-scoped object.
type Key struct {
	Cluster, Namespace, Kind, Name string
}

// ParseKey reads the form that String writes.
func ParseKey(text string) (Key, error) {
	parts := strings.Split(text, "/")
	if len(parts) != 4 || parts[0] == "" || parts[2] == "" || parts[3] == "" {
		return Key{}, fmt.Errorf("key %q is not cluster/namespace/kind/name (leave the namespace empty for a cluster-scoped kind)", text)
	}
	return Key{Cluster: parts[0], Namespace: parts[1], Kind: parts[2], Name: parts[3]}, nil
}

func (k Key) String() string {
	return k.Cluster + "/" + k.Namespace + "/" + k.Kind + "/" + k.Name
}

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = ParseKey(string(text))
	return err
}

const feedKind = "Feed"

// FeedKey names the record of a cluster's change feed.
func FeedKey(cluster string) Key { return Key{Cluster: cluster, Kind: feedKind, Name: "changes"} }

func (k Key) isFeed() bool { return k.Kind == feedKind }

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Cluster, other.Cluster), cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Name, other.Name))
}

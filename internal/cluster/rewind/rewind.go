// Package rewind notices that an object has gone back in time, as it does when etcd is restored.
//
// lull's records are then ahead of the cluster, and an old spec looks like a new request.
package rewind

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Object is the part of an object's metadata that only ever grows.
type Object interface {
	GetResourceVersion() string
	GetGeneration() int64
}

// Point is how far one object, of one UID, has come. Every object is at or past the zero Point.
type Point struct {
	Version    string `json:"version,omitempty"`
	Generation int64  `json:"generation,omitempty"`
}

// Of gives an object's Point. The object must come from a consistent read or from a write.
func Of(object Object) Point {
	return Point{Version: object.GetResourceVersion(), Generation: object.GetGeneration()}
}

// Before reports whether p is earlier than other. A restore leaves each object its old
// resourceVersion, however far the cluster's has climbed since. The generation still tells if the
// object has been written again.
func (p Point) Before(other Point) bool {
	return p.Generation < other.Generation || VersionBefore(p.Version, other.Version)
}

// VersionBefore reports whether a resourceVersion is certainly earlier than another of its kind.
func VersionBefore(version, other string) bool {
	order, err := resourceversion.CompareResourceVersion(version, other)
	return err == nil && order < 0
}

// JustBefore gives the latest resourceVersion from which a watch still shows the change that has the
// given one. It is empty if that cannot be told.
func JustBefore(version string) string {
	number, err := strconv.ParseUint(version, 10, 64)
	if err != nil || number <= 1 { // To a watch, 0 means any version.
		return ""
	}
	return strconv.FormatUint(number-1, 10)
}

// Package format versions what lull stores, so that no release misreads or overwrites what a newer
// one wrote. docs/reference/formats.md says when a version rises.
package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// Family is the stored things that share a version.
type Family struct {
	// Version is what this release writes, and the newest that it reads.
	Version int
	// Member is the name under which each thing has its version. Without it, the version is 1.
	Member string
}

var (
	// Item is an item of the table, with the JSON of its cluster, pause, standing or interests.
	Item = Family{Version: 1, Member: "format"}
	// Memory is the state that a reconciler or a feed keeps in its record.
	Memory = Family{Version: 1, Member: "format"}
	// Note is what a mark tells a record of its cause.
	Note = Family{Version: 1, Member: "format"}
	// Entry is a journal's entry, and the tag on a Stack's object from which that can be rebuilt.
	Entry = Family{Version: 1, Member: "version"}
	// Document is an object of lull's own shape in the bucket, and the runner's event.
	Document = Family{Version: 1, Member: "version"}
	// RunMarks is the annotations on a Runnable's run.
	RunMarks = Family{Version: 1, Member: "lull.dev/format"}
)

// ErrNewer is in the error for something that a newer release wrote. The caller leaves that as it
// is, and does not take it for absent.
var ErrNewer = errors.New("upgrade lull")

// Check refuses a version that is newer than this release. what names the thing that has it.
func (f Family) Check(what string, version int) error {
	if version > f.Version {
		return fmt.Errorf("%s has format %d, and this release reads up to %d: %w", what, version, f.Version, ErrNewer)
	}
	return nil
}

// VersionOf gives the version of a JSON document, whatever shape the rest of it has.
func (f Family) VersionOf(data []byte) int {
	var version int
	_ = json.Unmarshal(f.member(data), &version) // What names no version has the first.
	return cmp.Or(version, 1)
}

func (f Family) member(data []byte) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members) // What is no object has none.
	return members[f.Member]
}

// Decode reads a JSON document. With an error it returns zero, never a part. The version is
// read in a pass of its own, since a newer shape may not fit a T, or may seem to.
func Decode[T any](f Family, what string, data []byte) (T, error) {
	var value, zero T
	if err := f.Check(what, f.VersionOf(data)); err != nil {
		return zero, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return zero, fmt.Errorf("read %s: %w", what, err)
	}
	return value, nil
}

// Encode gives a value as JSON. A struct gets the family's version, unless it has a field for that.
func Encode[T any](f Family, value T) ([]byte, error) {
	data, err := json.Marshal(value)
	members, isObject := bytes.CutPrefix(data, []byte("{"))
	if !isObject || reflect.TypeFor[T]().Kind() != reflect.Struct || f.member(data) != nil {
		return data, err
	}
	head := fmt.Appendf(nil, "{%q:%d", f.Member, f.Version)
	if string(members) != "}" {
		head = append(head, ',')
	}
	return append(head, members...), nil
}

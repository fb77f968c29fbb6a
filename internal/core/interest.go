package core

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Topic is a stream of changes: a kind in a cluster or, with no Cluster, an outside service.
type Topic struct {
	Cluster, Name string
}

// Object names one thing in a topic.
type Object struct {
	Namespace, Name string
}

// String gives the form by which the API server orders its lists.
func (o Object) String() string { return o.Namespace + "/" + o.Name }

// Subject is what a record can take an interest in: one object or, with no Name, all that
// Selector selects in Namespace (in every namespace if that is empty too).
type Subject struct {
	Topic Topic
	Object
	Selector string
}

// IsSelector reports whether the subject is a set of objects.
func (s Subject) IsSelector() bool { return s.Name == "" }

// The store refuses a whole batch for one item that is too large, and a batch holds many runs' interests.
const (
	maxSubject = 32 << 10
	maxTopic   = 1 << 10
)

func (s Subject) checkSize() error {
	if len(s.Topic.Name) > maxTopic {
		return fmt.Errorf("the kind %.40q… has over %d bytes with its group: correct the apiVersion and kind", s.Topic.Name, maxTopic)
	}
	if len(s.Namespace)+len("/")+len(s.Name)+len(s.Selector) > maxSubject {
		text := s.Object.String() + s.Selector
		return fmt.Errorf("the name or selector %.40q… of a %s has over %d bytes: shorten it", text, s.Topic.Name, maxSubject)
	}
	return nil
}

var subjectEscaper = strings.NewReplacer("%", "%25", "|", "%7C")

func (s Subject) String() string {
	parts := []string{s.Topic.Cluster, s.Topic.Name, s.Namespace, s.Name, s.Selector}
	for i, part := range parts {
		parts[i] = subjectEscaper.Replace(part)
	}
	return strings.Join(parts, "|")
}

// MarshalText implements encoding.TextMarshaler.
func (s Subject) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Subject) UnmarshalText(text []byte) (err error) {
	fields := []*string{&s.Topic.Cluster, &s.Topic.Name, &s.Namespace, &s.Name, &s.Selector}
	parts := strings.Split(string(text), "|")
	if len(parts) != len(fields) {
		return fmt.Errorf("subject %q does not have %d parts", text, len(fields))
	}
	for i, field := range fields {
		if *field, err = url.PathUnescape(parts[i]); err != nil {
			return fmt.Errorf("subject %q: %w", text, err)
		}
	}
	return nil
}

// Versions maps each object that a reader found, by Object.String, to its version.
// It is empty if the reader found none, and nil if the reader has not looked yet.
type Versions map[string]string

// Interest says that a record reads a subject, and what it saw there.
type Interest struct {
	Reader  Key
	Subject Subject
	Seen    Versions
	// SpecOnly compares Change.SpecVersion, so that a new status wakes nobody.
	SpecOnly bool
}

// Change says that an object was written or deleted.
type Change struct {
	Object
	Version, SpecVersion string
	Deleted              bool
	// Selects reports whether a selector covers the object. Nil means that none does.
	Selects func(selector string) bool
	// Owner is the object's own record, if this function serves it.
	Owner Key
	// Note reaches the readers as their cause. It must be small and hold no secret.
	Note string
}

// wokenBy reports whether a change is news to the reader.
func (i Interest) wokenBy(c Change) bool {
	s := i.Subject
	if !s.IsSelector() && s.Object != c.Object || s.Namespace != "" && s.Namespace != c.Namespace {
		return false
	}
	selected := !s.IsSelector() || c.Selects != nil && c.Selects(s.Selector)
	if i.Seen == nil {
		// Until a reader has listed a cluster, any object may just have left its selection.
		return selected || s.Topic.Cluster != ""
	}
	seen, known := i.Seen[c.String()]
	switch {
	case c.Deleted || !selected:
		return known || selected && c.Note != ""
	case i.SpecOnly:
		return seen != c.SpecVersion
	default:
		return seen != c.Version
	}
}

// outdates reports whether the reader saw the object after the change. Only versions read in
// this invocation may be ordered: stored ones go backwards when a cluster is restored.
func (i Interest) outdates(c Change) bool {
	seen, err1 := strconv.ParseUint(i.Seen[c.String()], 10, 64)
	changed, err2 := strconv.ParseUint(c.Version, 10, 64)
	return err1 == nil && err2 == nil && seen > changed
}

const (
	digestUnread = "?"
	digestAbsent = "-"
)

// digest tells whether the stored interest needs rewriting.
func (i Interest) digest() string {
	switch {
	case i.Seen == nil:
		return digestUnread
	case len(i.Seen) == 0:
		return digestAbsent
	}
	hash := sha256.New()
	for _, object := range slices.Sorted(maps.Keys(i.Seen)) {
		hash.Write([]byte(object + "@" + i.Seen[object] + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

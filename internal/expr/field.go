package expr

import (
	"strconv"
	"strings"
)

// field is a place in a template. It is spelled out only on demand, since the paths of all fields
// together grow with the square of a template's size.
type field struct {
	parent *field
	key    string
	// index is negative in an object.
	index int
}

func (f *field) member(key string) *field { return &field{parent: f, key: key, index: -1} }

func (f *field) item(index int) *field { return &field{parent: f, index: index} }

// String gives a form such as spec.containers[0].image.
func (f *field) String() string {
	var path strings.Builder
	f.writeTo(&path)
	return path.String()
}

func (f *field) writeTo(path *strings.Builder) {
	if f == nil {
		return
	}
	f.parent.writeTo(path)
	switch {
	case f.index >= 0:
		path.WriteString("[" + strconv.Itoa(f.index) + "]")
	case f.parent != nil:
		path.WriteString("." + f.key)
	default:
		path.WriteString(f.key)
	}
}

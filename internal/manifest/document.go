package manifest

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one object. One that comes from no file has only its Object.
type Document struct {
	Object map[string]any

	file  string
	above int
	node  *yaml.Node
}

var (
	plainKey = regexp.MustCompile(`^[-\w]+$`)
	pathStep = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*")\]|[-\w]+`)
)

// Join gives the path of a field of the object at a path.
func Join(path, key string) string {
	switch {
	case !plainKey.MatchString(key):
		return path + "[" + strconv.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// At gives the place of a field, such as spec.data[0].secretKey, or of as much of it as exists.
func (d Document) At(path string) Place {
	if d.node == nil {
		return Place{File: d.file}
	}
	node, line := d.node, d.node.Line
	for _, match := range pathStep.FindAllStringSubmatch(path, -1) {
		step, err := strconv.Unquote(match[1])
		if err != nil {
			step = match[0]
		}
		label, value := child(node, step)
		if value == nil {
			break
		}
		node, line = value, label.Line
	}
	return Place{File: d.file, Line: d.above + line}
}

func (d Document) below(step string) Document {
	_, d.node = child(d.node, step)
	return d
}

// child finds a key or an index. label is where it is written.
func child(node *yaml.Node, step string) (label, value *yaml.Node) {
	switch {
	case node == nil:
		return nil, nil
	case node.Kind == yaml.AliasNode:
		return child(node.Alias, step)
	case node.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for i := len(node.Content) - 2; i >= 0; i -= 2 { // The last of two equal keys counts.
		key := node.Content[i]
		if key.Value == step {
			return key, node.Content[i+1]
		}
		if key.Value == "<<" {
			if label, value = child(node.Content[i+1], step); value != nil {
				return label, value
			}
		}
	}
	return nil, nil
}

func (d Document) hasTwoKinds() bool {
	kinds := 0
	for i := 0; d.node != nil && i < len(d.node.Content); i += 2 {
		if d.node.Content[i].Value == "kind" {
			kinds++
		}
	}
	return kinds > 1
}

// maxRepeated bounds what Repeated lists, since one path can be as long as its document.
const maxRepeated = 100

// Repeated lists the paths of the first keys that are written twice, of which the first value is lost.
func (d Document) Repeated() []string {
	var r repeats
	if d.node != nil {
		r.search(d.node)
	}
	return r.paths
}

// repeats spells a path out only for a key that it reports.
type repeats struct {
	paths []string
	steps []turn
}

// turn is a key or, without one, an index.
type turn struct {
	key   *yaml.Node
	index int
}

func (r *repeats) search(node *yaml.Node) {
	seen := map[string]bool{}
	for i, value := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			r.steps = append(r.steps, turn{index: i})
		case i%2 == 1:
			key := node.Content[i-1]
			r.steps = append(r.steps, turn{key: key})
			if seen[key.Value] && key.Value != "<<" && len(r.paths) < maxRepeated {
				r.paths = append(r.paths, r.path())
			}
			seen[key.Value] = true
		default:
			continue
		}
		r.search(value)
		r.steps = r.steps[:len(r.steps)-1]
	}
}

func (r *repeats) path() string {
	var path strings.Builder
	for _, s := range r.steps {
		if s.key == nil {
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
			continue
		}
		if path.Len() > 0 && plainKey.MatchString(s.key.Value) {
			path.WriteByte('.')
		}
		path.WriteString(Join("", s.key.Value))
	}
	return path.String()
}

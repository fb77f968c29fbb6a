package expr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Reference is one tag of a template, which reads a path of a named member of a root.
type Reference struct {
	// Field is where the tag stands, such as spec.containers[0].image.
	Field string
	// Name and Path are "db" and "status.host" in $(resources.db.status.host)$. The path is empty
	// for the whole member.
	Name, Path string
}

// maxField bounds the path of a field that holds a tag, which each Reference keeps.
const maxField = 1 << 10

var member = regexp.MustCompile(`^(?:\.([-\w]+)|\['([-\w]+)'\])((?:[.\[].*)?)$`)

// References lists a template's tags, in the order of their fields. It fails if one is not a
// well-formed path into one member of the root.
func References(template map[string]any, root string) ([]Reference, error) {
	var references []Reference
	roots := map[string]any{root: nil}
	err := eachString(template, nil, func(at *field, text string) error {
		for _, part := range scan(text, roots) {
			if !part.isTag {
				continue
			}
			field := at.String()
			if len(field) > maxField {
				return fmt.Errorf("%.100s...: the path of a field with an expression is longer than the limit of %d KiB: nest it less deeply", field, maxField>>10)
			}
			reference, err := parseReference(part.text, root)
			if err != nil {
				return fmt.Errorf("%s: %w", field, err)
			}
			reference.Field = field
			references = append(references, reference)
		}
		return nil
	})
	return references, err
}

func parseReference(tag, root string) (Reference, error) {
	path := braced(tag)
	rest, rooted := strings.CutPrefix(path[:len(path)-1], "{."+root)
	match := member.FindStringSubmatch(rest)
	// The tag is not quoted, since it may be no tag at all but a piece of a password.
	if !rooted || match == nil || strings.ContainsAny(rest, "{}") {
		return Reference{}, fmt.Errorf("an expression must have the form $(%s.NAME.PATH)$: write %s for the text %q", root, escape, opener)
	}
	return Reference{Name: match[1] + match[2], Path: strings.TrimPrefix(match[3], ".")}, CheckPath(tag)
}

func eachString(value any, at *field, visit func(at *field, text string) error) error {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := eachString(value[key], at.member(key), visit); err != nil {
				return err
			}
		}
	case []any:
		for i, item := range value {
			if err := eachString(item, at.item(i), visit); err != nil {
				return err
			}
		}
	case string:
		return visit(at, value)
	}
	return nil
}

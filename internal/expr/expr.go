// Package expr expands the $(JSONPath)$ tags in the strings of a template.
//
// A string that is one tag and nothing else becomes the tag's value, with its JSON type. In any
// other string, a string value goes in as it is and other values as JSON. Keys are left alone,
// and inserted text is never scanned again. $('$(')$ stands for the text "$(".
//
// All values are decoded JSON, with whole numbers as int64.
package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// maxInserted is the size of the largest request that an API server takes.
const maxInserted = 3 << 20

// Expand returns a copy of the template with its tags expanded. The keys of roots are the words
// that a path may begin with. An error names the field and the tag, and quotes no value.
func Expand(template, roots map[string]any) (map[string]any, error) {
	return (&expansion{roots: roots}).object(template, nil)
}

// ExpandStrict is Expand for values that arrive over time. A null, or an index past the end of a
// list, is ErrNoMatch like any other missing value, and only a scalar may go into a longer string.
func ExpandStrict(template, roots map[string]any) (map[string]any, error) {
	return (&expansion{roots: roots, strict: true}).object(template, nil)
}

type expansion struct {
	roots    map[string]any
	strict   bool
	inserted int
	reach    reach
}

func (e *expansion) value(value any, at *field) (any, error) {
	switch value := value.(type) {
	case map[string]any:
		return e.object(value, at)
	case []any:
		return e.list(value, at)
	case string:
		expanded, err := e.text(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		return expanded, nil
	default:
		return value, nil
	}
}

func (e *expansion) object(object map[string]any, at *field) (_ map[string]any, err error) {
	expanded := make(map[string]any, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) { // In order, so that the same fault is always the one reported.
		if expanded[key], err = e.value(object[key], at.member(key)); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

func (e *expansion) list(list []any, at *field) (_ []any, err error) {
	expanded := make([]any, len(list))
	for i, item := range list {
		if expanded[i], err = e.value(item, at.item(i)); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

func (e *expansion) text(text string) (any, error) {
	parts := scan(text, e.roots)
	var joined strings.Builder
	for _, part := range parts {
		if !part.isTag {
			joined.WriteString(part.text)
			continue
		}
		value, asText, err := e.tag(part.text)
		switch {
		case e.strict && (err == nil && value == nil || isOutOfBounds(err)):
			return nil, fmt.Errorf("%w: %s", ErrNoMatch, part.text)
		case err != nil:
			return nil, err
		case len(parts) == 1:
			return runtime.DeepCopyJSONValue(value), nil
		case e.strict && !isScalar(value):
			return nil, fmt.Errorf("%s is inside a longer string, so it must be a string, number or boolean", part.text)
		case value == nil:
			return nil, fmt.Errorf("tag must not point to nil value: %s", part.text)
		}
		joined.WriteString(asText)
	}
	return joined.String(), nil
}

// tag returns a tag's value, and that value as it reads inside a longer string.
func (e *expansion) tag(path string) (value any, asText string, err error) {
	if value, err = find(e.roots, path, &e.reach); err != nil {
		return nil, "", err
	}
	asText, isString := value.(string)
	if !isString {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, "", fmt.Errorf("encode the value of %s: %w", path, err)
		}
		asText = string(encoded)
	}
	if e.inserted += len(asText); e.inserted > maxInserted {
		return nil, "", fmt.Errorf("with %s, the tags insert more than the limit of %d MiB: pass large values by the name of a ConfigMap or Secret", path, maxInserted>>20)
	}
	return value, asText, nil
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	default:
		return true
	}
}

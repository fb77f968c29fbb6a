package expr

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// ErrNoMatch says that a path is well formed and leads to nothing.
var ErrNoMatch = errors.New("jsonpath returned empty list")

// maxPath bounds a path's length, and with it the depth to which client-go's parser recurses.
const maxPath = 4 << 10

// Find returns the one value that a path in kubectl's JSONPath dialect matches in decoded JSON.
// The braces and the leading dot are optional. The value is part of data, not a copy.
func Find(data map[string]any, path string) (any, error) {
	return find(data, path, new(reach))
}

func find(data map[string]any, path string, spent *reach) (any, error) {
	tree, err := parse(path)
	if err != nil {
		return nil, err
	}
	if !spent.admits(tree, data) {
		return nil, fmt.Errorf("with %s, the paths look at more than the limit of %d values: use fewer of .. and * and [a,b], or start them deeper", path, maxVisits)
	}
	matches, err := evaluate(data, path)
	if err != nil {
		return nil, fmt.Errorf("evaluate jsonpath %s: %w", path, withoutData(err))
	}
	return only(matches, path)
}

// CheckPath fails if Find could not parse the path.
func CheckPath(path string) error {
	_, err := parse(path)
	return err
}

func parse(path string) (*jsonpath.ListNode, error) {
	switch {
	case path == "":
		return nil, errors.New("empty jsonpath not allowed")
	case len(path) > maxPath:
		return nil, fmt.Errorf("a path is longer than the limit of %d KiB: shorten it, or write %s for the text %q", maxPath>>10, escape, opener)
	}
	parsed, err := jsonpath.Parse("", braced(path))
	if err != nil {
		return nil, fmt.Errorf("invalid jsonpath %s: %w", path, err)
	}
	return parsed.Root, nil
}

func evaluate(data map[string]any, path string) (matches []reflect.Value, err error) {
	defer func() {
		if recover() != nil { // client-go panics on a range inside one that found nothing.
			err = errors.New("it ranges over or filters a value that is not there")
		}
	}()
	query := jsonpath.New("").AllowMissingKeys(true)
	if err := query.Parse(braced(path)); err != nil {
		return nil, err
	}
	results, err := query.FindResults(data)
	return slices.Concat(results...), err
}

func isOutOfBounds(err error) bool {
	return err != nil && strings.Contains(err.Error(), "array index out of bounds")
}

func only(matches []reflect.Value, path string) (any, error) {
	switch {
	case len(matches) > 1:
		return nil, fmt.Errorf("too many results for the query: %s", path)
	case len(matches) == 0 || !matches[0].IsValid():
		return nil, fmt.Errorf("%w: %s", ErrNoMatch, path)
	}
	switch value := matches[0].Interface().(type) {
	case int: // A number written in the path.
		return int64(value), nil
	case byte: // What * finds in a string.
		return int64(value), nil
	default:
		return value, nil
	}
}

func braced(path string) string {
	return "{." + strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(path, "}"), "{"), ".") + "}"
}

// withoutData replaces the one error of client-go's that quotes the data, which may be a Secret's.
func withoutData(err error) error {
	if strings.HasSuffix(err.Error(), "cannot be filtered") {
		return errors.New("only a list can be filtered")
	}
	return err
}

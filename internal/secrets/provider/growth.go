package provider

import (
	"bytes"
	"fmt"
	"math"
	"strings"
)

const (
	maxPath = 4 << 10
	// maxBuilt bounds what a path could build from a value.
	maxBuilt = 32 << 20
)

// checkPath refuses a path that could fill the memory. gjson has no bound of its own, and each
// [@this,@this] doubles a value. A path that only picks a part always passes.
func checkPath(value []byte, path string) error {
	if len(path) > maxPath {
		return fmt.Errorf("the property %.80q is longer than the limit of %d KiB: shorten it", path, maxPath>>10)
	}
	if factor := growth(value, path); factor > 1 && factor*float64(len(value)+len(path)) > maxBuilt {
		return fmt.Errorf("the property %.80q could build more than the limit of %d MiB: pick one part, and reshape it in target.template", path, maxBuilt>>20)
	}
	return nil
}

// growth is at least the factor by which a path enlarges a value. It counts marks without parsing
// the path, so that no quoting can hide one from it.
func growth(value []byte, path string) float64 {
	count := func(mark string) float64 { return float64(strings.Count(path, mark)) }
	length, lists := float64(len(path)), count("[")+count("{")
	factor := math.Pow(3, count("@tostr")) * math.Pow(float64(len(value))/8+1, count("@group"))
	if lists > 0 {
		// Lists in a row multiply, and most of all if they share the commas evenly.
		factor *= math.Pow(1+count(",")/lists, lists)
		// After #, a list's own text is repeated for each item.
		factor *= math.Pow(length/2+1, min(count("#"), lists))
	}
	if byDepth := count("@pretty") + count("@dig"); byDepth > 0 {
		levels := depth(value)
		if count("@fromstr") > 0 {
			levels = bytes.Count(value, []byte("[")) + bytes.Count(value, []byte("{")) + bytes.Count(value, []byte(`\u`))
		}
		factor *= math.Pow(2*(float64(levels)+lists+1), byDepth) * math.Pow(length, count("@pretty:"))
	}
	return factor
}

// depth is how deep JSON nests.
func depth(value []byte) (deepest int) {
	level, quoted := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			level++
			deepest = max(deepest, level)
		case c == ']' || c == '}':
			level = max(level-1, 0)
		}
	}
	return deepest
}

package capacity

import (
	"maps"
	"slices"
	"strings"
)

const (
	writeUnitBytes = 1 << 10
	readUnitBytes  = 4 << 10
)

// value is an attribute as it is on the wire. lull stores no other types.
type value struct {
	S, N string
	BOOL bool
}

// size follows DynamoDB's rules: a number takes a byte for two digits, and one more. A boolean takes one.
func (v value) size() int {
	if v.N != "" {
		return (len(strings.Trim(v.N, "-0"))+1)/2 + 1
	}
	return max(len(v.S), 1)
}

type item map[string]value

func (it item) size() (bytes int) {
	for name, v := range it {
		bytes += len(name) + v.size()
	}
	return bytes
}

func unitsOf(bytes, unit int) float64 { return float64(max((bytes+unit-1)/unit, 1)) }

// readUnits is what one call is billed for the items that it read. Reading none costs a unit too.
func readUnits(consistent bool, items ...item) float64 {
	bytes := 0
	for _, it := range items {
		bytes += it.size()
	}
	if consistent {
		return unitsOf(bytes, readUnitBytes)
	}
	return unitsOf(bytes, readUnitBytes) / 2
}

// writeUnits is what a write is billed in the table itself, even if its condition failed.
func writeUnits(before, after item) float64 {
	return unitsOf(max(before.size(), after.size()), writeUnitBytes)
}

// index is a global secondary index: its keys, and the other attributes that it holds.
type index struct{ keys, projected []string }

// entry is nil for an item that the index leaves out.
func (x index) entry(it item) item {
	entry := item{}
	for _, name := range x.keys {
		if _, has := it[name]; !has {
			return nil
		}
		entry[name] = it[name]
	}
	for _, name := range x.projected {
		if v, has := it[name]; has {
			entry[name] = v
		}
	}
	return entry
}

// writeUnits is what a write is billed in the index. A new key deletes one entry and puts another.
func (x index) writeUnits(before, after item) float64 {
	old, entry := x.entry(before), x.entry(after)
	switch {
	case maps.Equal(old, entry):
		return 0
	case old != nil && entry != nil && slices.ContainsFunc(x.keys, func(key string) bool { return old[key] != entry[key] }):
		return writeUnits(old, nil) + writeUnits(nil, entry)
	default:
		return writeUnits(old, entry)
	}
}

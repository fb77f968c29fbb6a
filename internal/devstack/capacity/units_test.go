package capacity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func sized(bytes int) item { return item{"a": {S: strings.Repeat("x", bytes-1)}} }

func TestSizesAreRoundedUpToWholeUnits(t *testing.T) {
	assert.Equal(t, 3+4+1+1, item{"due": {N: "12345000"}, "b": {BOOL: true}}.size())
	for name, tc := range map[string]struct{ got, want float64 }{
		"a write of 1 KB":                  {writeUnits(nil, sized(1024)), 1},
		"a byte more":                      {writeUnits(nil, sized(1025)), 2},
		"the larger of before and after":   {writeUnits(sized(1025), sized(10)), 2},
		"a failed write of a missing item": {writeUnits(nil, nil), 1},
		"a query adds up its items":        {readUnits(true, sized(4000), sized(97)), 2},
		"an empty eventual query":          {readUnits(false), 0.5},
	} {
		assert.InDelta(t, tc.want, tc.got, 0, name)
	}
}

func TestAnIndexIsBilledForWhatChangesInIt(t *testing.T) {
	x := index{keys: []string{"due"}, projected: []string{"lease"}}
	due := item{"due": {N: "1"}}
	for name, tc := range map[string]struct {
		before, after item
		want          float64
	}{
		"an item outside it":    {item{}, item{"lease": {N: "1"}}, 0},
		"another attribute":     {due, item{"due": {N: "1"}, "state": {S: "s"}}, 0},
		"a projected attribute": {due, item{"due": {N: "1"}, "lease": {N: "1"}}, 1},
		"a new entry":           {nil, due, 1},
		"an entry that leaves":  {due, nil, 1},
		"a new key":             {due, item{"due": {N: "2"}}, 2},
	} {
		assert.InDelta(t, tc.want, x.writeUnits(tc.before, tc.after), 0, name)
	}
}

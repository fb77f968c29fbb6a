package rewind

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAnEarlierVersionOrGenerationHasGoneBack(t *testing.T) {
	last := Point{Version: "100", Generation: 3}
	for name, tc := range map[string]struct {
		now  Point
		back bool
	}{
		"unchanged":                   {last, false},
		"edited":                      {Point{"1000", 4}, false},
		"restored":                    {Point{"99", 3}, true},
		"restored and then annotated": {Point{"101", 2}, true},
		"a version that is no number": {Point{"x", 3}, false},
	} {
		assert.Equal(t, tc.back, tc.now.Before(last), name)
		assert.False(t, tc.now.Before(Point{}), name)
	}
}

func TestOnlyANumberHasAVersionJustBeforeIt(t *testing.T) {
	for version, want := range map[string]string{"100": "99", "2": "1", "1": "", "0": "", "": "", "opaque": ""} {
		assert.Equal(t, want, JustBefore(version), version)
	}
}

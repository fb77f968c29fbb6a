package soak

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWhenAnotherTrialFollows(t *testing.T) {
	past, future := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	for name, tc := range map[string]struct {
		plan  plan
		tried int
		want  bool
	}{
		"the quick part tries its number":       {plan{}, 2, true},
		"the quick part stops at its number":    {plan{}, 3, false},
		"a soak goes past that number":          {plan{until: future}, 300, true},
		"a soak stops when its time is spent":   {plan{until: past}, 1, false},
		"even the shortest soak tries one seed": {plan{until: past}, 0, true},
		"a repeat tries its seed alone":         {plan{until: future, repeat: true}, 1, false},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, tc.plan.wants(tc.tried, 3)) })
	}
}

func TestAPrintedSeedIsTheOneRepeated(t *testing.T) {
	t.Setenv(DurationSetting, "1s")
	t.Setenv(SeedSetting, "4711")
	p := readPlan(t)
	assert.True(t, p.repeat)
	assert.EqualValues(t, 4711, p.seed(0))
}

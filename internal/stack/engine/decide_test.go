package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANodesActionFollowsFromItsFacts(t *testing.T) {
	for name, tc := range map[string]struct {
		facts facts
		want  Action
	}{
		"a new node is created":                    {facts{wanted: true}, Create},
		"a mark outranks diff and flags":           {facts{wanted: true, marked: true, protect: true, diff: Update}, Create},
		"a mark outranks expiry":                   {facts{wanted: true, marked: true, expired: true}, Create},
		"an expired object stays gone":             {facts{wanted: true, expired: true}, Keep},
		"a foreign object blocks even a mark":      {facts{wanted: true, marked: true, foreign: true}, Blocked},
		"a taken name blocks a replacement":        {facts{wanted: true, alive: true, forced: true, foreign: true}, Blocked},
		"a terminating object is waited for":       {facts{wanted: true, alive: true, terminating: true, forced: true}, await},
		"a forced replacement needs no diff":       {facts{wanted: true, alive: true, forced: true}, Replace},
		"a live object is compared":                {facts{wanted: true, alive: true}, compare},
		"a live object follows its diff":           {facts{wanted: true, alive: true, protect: true, diff: Update}, Update},
		"a marked node is never deleted again":     {facts{marked: true, protect: true}, Forget},
		"a vanished object has nothing to protect": {facts{protect: true}, Forget},
		"protect outranks retain":                  {facts{alive: true, protect: true, retain: true}, Blocked},
		"a retained object is released":            {facts{alive: true, retain: true}, Release},
		"a terminating object is not deleted":      {facts{alive: true, terminating: true}, await},
		"an unwanted object is deleted":            {facts{alive: true}, Delete},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, decide(tc.facts)) })
	}
}

func TestOnlyARecordedPathForcesAReplacement(t *testing.T) {
	record := &Record{Identity: identity("A"), Triggers: map[string]string{"a": "1", "b": "1"}}
	assert.Empty(t, whyForced(record, identity("A"), map[string]string{"a": "1", "new": "2"}))
	assert.Equal(t, "a changes, which is in replaceOnChanges", whyForced(record, identity("A"), map[string]string{"a": "2", "b": "2"}))
}

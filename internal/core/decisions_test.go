package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReaderIsWokenOnlyByNews(t *testing.T) {
	topic, object := Topic{Cluster: "east", Name: "Secret"}, Object{Namespace: "team", Name: "a"}
	named := Subject{Topic: topic, Object: object}
	selector := Subject{Topic: topic, Object: Object{Namespace: "team"}, Selector: "x"}
	seen, none := Versions{"team/a": "1"}, Versions{}
	yes := func(string) bool { return true }
	for name, tc := range map[string]struct {
		interest Interest
		change   Change
		want     bool
	}{
		"a new version":                   {Interest{Subject: named, Seen: seen}, Change{Object: object, Version: "2"}, true},
		"the version that was seen":       {Interest{Subject: named, Seen: seen}, Change{Object: object, Version: "1"}, false},
		"another object":                  {Interest{Subject: named}, Change{Object: Object{"team", "b"}}, false},
		"anything before the read":        {Interest{Subject: named}, Change{Object: object, Deleted: true}, true},
		"an arrival":                      {Interest{Subject: named, Seen: none}, Change{Object: object, Version: "1"}, true},
		"a deletion":                      {Interest{Subject: named, Seen: seen}, Change{Object: object, Version: "1", Deleted: true}, true},
		"a deletion that was seen":        {Interest{Subject: named, Seen: none}, Change{Object: object, Deleted: true}, false},
		"a seen deletion with a note":     {Interest{Subject: named, Seen: none}, Change{Object: object, Deleted: true, Note: "n"}, true},
		"a status, to a reader of specs":  {Interest{Subject: named, Seen: seen, SpecOnly: true}, Change{Object: object, Version: "2", SpecVersion: "1"}, false},
		"a spec, to a reader of specs":    {Interest{Subject: named, Seen: seen, SpecOnly: true}, Change{Object: object, Version: "1", SpecVersion: "2"}, true},
		"joining a selection":             {Interest{Subject: selector, Seen: none}, Change{Object: object, Version: "1", Selects: yes}, true},
		"leaving a selection":             {Interest{Subject: selector, Seen: seen}, Change{Object: object, Version: "2"}, true},
		"staying out of a selection":      {Interest{Subject: selector, Seen: none}, Change{Object: object, Version: "2"}, false},
		"a selection that is not on file": {Interest{Subject: selector}, Change{Object: object, Version: "2"}, true},
		"a match in another namespace":    {Interest{Subject: selector}, Change{Object: Object{"other", "a"}, Selects: yes}, false},
	} {
		assert.Equal(t, tc.want, tc.interest.wokenBy(tc.change), name)
	}
}

func TestAnOwnerHearsOfEveryDeletion(t *testing.T) {
	owner := Key{Cluster: "east", Kind: "Thing", Name: "a"}
	self := Subject{Topic: Topic{Cluster: "east", Name: "Thing"}, Object: Object{Name: "a"}}
	for _, stored := range [][]Interest{nil, {{Reader: owner, Subject: self, Seen: Versions{}}}} {
		assert.Len(t, indexReaders(self.Topic, stored).wokenBy(Change{Object: self.Object, Deleted: true, Owner: owner}), 1)
	}
}

func TestARunsOutcomeSetsWhenItIsNextDue(t *testing.T) {
	now := time.Unix(1000, 0)
	for name, tc := range map[string]struct {
		next     Next
		failures int
		due      time.Time
		prompt   bool
	}{
		"success waits for a change":    {},
		"an incurable error waits too":  {next: WaitForChange(), failures: 1},
		"a short delay is waited for":   {After(5 * time.Second), 0, now.Add(5 * time.Second), true},
		"a minute is left to a tick":    {After(Tick), 3, now.Add(Tick), false},
		"a time is never waited for":    {At(now.Add(time.Second)), 0, now.Add(time.Second), false},
		"a retirement has no next time": {next: Retire()},
	} {
		due, prompt := tc.next.schedule(now, tc.failures)
		assert.Equal(t, tc.due, due, name)
		assert.Equal(t, tc.prompt, prompt, name)
	}
	for _, next := range []Next{{}, Retire()} {
		for failures, most := range map[int]time.Duration{1: time.Second, 4: 8 * time.Second, 1000: maxRetry} {
			due, _ := next.schedule(now, failures)
			assert.WithinRange(t, due, now.Add(most*4/5), now.Add(most))
		}
	}
}

func TestOnlyASlowBacklogIsSharedWithCopies(t *testing.T) {
	for name, tc := range map[string]struct{ backlog, done, allowed, copies, share int }{
		"a small backlog is kept":          {150, 0, 4, 0, 0},
		"a backlog that goes fast is kept": {1000, 100, 4, 0, 0},
		"a slow one is split evenly":       {900, 20, 4, 2, 300},
		"copies are capped":                {5000, 1, 4, 4, 1000},
		"a share fits in an event":         {100000, 1, 4, 4, maxShare},
		"no copies may be allowed":         {5000, 1, 0, 0, 0},
	} {
		copies, share := shares(tc.backlog, tc.done, time.Second, tc.allowed)
		assert.Equal(t, []int{tc.copies, tc.share}, []int{copies, share}, name)
	}
}

func TestARecordIsTriedAgainWhenItCanBeLeased(t *testing.T) {
	now := time.Unix(1000, 0)
	later := now.Add(30 * time.Second)
	for name, tc := range map[string]struct {
		candidate Candidate
		want      slot
	}{
		"due now":                   {Candidate{Due: now}, slot{now, true}},
		"due later":                 {Candidate{Due: later}, slot{later, false}},
		"after a short delay":       {Candidate{Due: later, Prompt: true}, slot{later, true}},
		"leased":                    {Candidate{Due: now, LeasedUntil: later}, slot{later.Add(time.Millisecond), false}},
		"leased, with short delays": {Candidate{Due: now, LeasedUntil: later, Prompt: true}, slot{now.Add(contestedRetry), true}},
		"with an expired lease":     {Candidate{Due: now, LeasedUntil: now.Add(-time.Second)}, slot{now, true}},
	} {
		assert.Equal(t, tc.want, retrySlot(now, tc.candidate), name)
	}
}

func TestKeysReadBack(t *testing.T) {
	for _, text := range []string{"east/team/Thing/a", "east//ClusterThing/a"} {
		key, err := ParseKey(text)
		require.NoError(t, err)
		assert.Equal(t, text, key.String())
	}
	for _, text := range []string{"", "east/Thing/a", "/team/Thing/a", "east/team//a", "east/team/Thing/", "east/team/Thing/a/b"} {
		_, err := ParseKey(text)
		assert.ErrorContains(t, err, "is not cluster/namespace/kind/name", text)
	}
}

func TestSubjectsReadBack(t *testing.T) {
	for _, subject := range []Subject{{}, requestCause, {Topic: Topic{"east", "Job?a/b"}, Object: Object{"x|y", "100%7C +"}, Selector: "a in (b)"}} {
		var read Subject
		require.NoError(t, read.UnmarshalText([]byte(subject.String())))
		assert.Equal(t, subject, read)
	}
	assert.Error(t, new(Subject).UnmarshalText([]byte("a|b")))
}

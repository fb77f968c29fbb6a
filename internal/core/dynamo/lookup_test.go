package dynamo_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/proxy"
)

func TestALookupFindsEveryReaderAndSkipsTheGapsBetweenThem(t *testing.T) {
	const objects, crowded, crowd = 1500, 700, 350
	env, store := open(t)
	topic := core.Topic{Cluster: "east", Name: "Secret"}
	object := func(i int) core.Object { return core.Object{Namespace: "team", Name: fmt.Sprintf("s%04d", i)} }
	readers := map[core.Object][]core.Interest{}
	var all []core.Interest
	for i := range objects + crowd {
		read := object(i)
		if i >= objects {
			read = object(crowded)
		}
		reader := core.Key{Cluster: "east", Kind: "Thing", Name: fmt.Sprint(i)}
		all = append(all, core.Interest{Reader: reader, Subject: core.Subject{Topic: topic, Object: read}})
		readers[read] = append(readers[read], all[i])
	}
	_, err := store.WriteInterests(t.Context(), all, nil)
	require.NoError(t, err)

	for name, tc := range map[string]struct {
		changed         []int
		emptyPages      bool
		queries, atMost int
	}{
		"two groups far apart":          {changed: []int{0, 1, 2, 1400, 1401, 1402}, queries: 3, atMost: 103},
		"on both sides of a page's end": {changed: []int{0, 98, 99, 100, 101}, queries: 3, atMost: 102},
		"one with many readers":         {changed: []int{0, 1, 2, crowded, 1499}, queries: 6, atMost: 801},
		"some that nobody reads":        {changed: []int{0, 2000, 2001, 2002, 2003}, queries: 3, atMost: 100},
		"after empty pages":             {changed: []int{0, 1, 2, 1400, 1401}, emptyPages: true, queries: 6, atMost: 202},
	} {
		t.Run(name, func(t *testing.T) {
			query := proxy.Match{Operation: "Query"}
			if tc.emptyPages {
				defer env.Hook(query, proxy.EmptyFirstPage)()
			}
			var changed []core.Object
			var want []core.Interest
			for _, i := range tc.changed {
				changed, want = append(changed, object(i)), append(want, readers[object(i)]...)
			}
			env.ResetCalls()
			found, err := store.Interests(t.Context(), topic, changed)
			require.NoError(t, err)

			times := map[core.Key]int{}
			for _, interest := range found {
				times[interest.Reader]++
			}
			for _, interest := range want {
				require.Equal(t, 1, times[interest.Reader], interest.Subject)
			}
			assert.LessOrEqual(t, len(found), tc.atMost)
			assert.Len(t, env.Calls(query), tc.queries)
		})
	}
}

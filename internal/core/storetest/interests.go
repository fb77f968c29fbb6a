package storetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

func interestsAreKept(t *testing.T, s store) {
	unread := core.Interest{Reader: key, Subject: subject("unread")}
	absent := core.Interest{Reader: key, Subject: subject("absent"), Seen: core.Versions{}}
	read := core.Interest{Reader: key, Subject: subject("read"), Seen: core.Versions{"team/read": "7"}, SpecOnly: true}
	elsewhere := core.Interest{Reader: key, Subject: subject("read")}
	elsewhere.Subject.Topic.Cluster = "west"
	s.writeInterests([]core.Interest{unread, absent, read, elsewhere}, nil)
	assert.ElementsMatch(t, []core.Interest{unread, absent, read}, s.interests())

	read.Seen = core.Versions{"team/read": "8"}
	s.writeInterests([]core.Interest{read}, []core.Interest{unread})
	assert.ElementsMatch(t, []core.Interest{absent, read}, s.interests())
}

func interestsAreFound(t *testing.T, s store) {
	selector := core.Interest{Reader: key, Subject: core.Subject{Topic: topic, Selector: "app in (a, b)"}}
	all := []core.Interest{{Reader: key, Subject: subject(strings.Repeat("long", 300))}}
	for i := range 30 {
		all = append(all, core.Interest{Reader: key, Subject: subject(fmt.Sprint("é ", i))})
	}
	s.writeInterests(append([]core.Interest{selector}, all...), nil)

	for _, count := range []int{1, 3, len(all)} {
		var objects []core.Object
		for _, interest := range all[:count] {
			objects = append(objects, interest.Subject.Object)
		}
		assert.Subset(t, s.interests(objects...), append([]core.Interest{selector}, all[:count]...))
	}
}

func (s store) writeInterests(put, drop []core.Interest) {
	straggles, err := s.WriteInterests(s.t.Context(), put, drop)
	require.NoError(s.t, err)
	assert.False(s.t, straggles)
}

package core

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAQueuedRecordThatIsMarkedAgainOutlivesALaggingIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAgenda(1)
		marked, done := Key{Cluster: "east", Kind: "Thing", Name: "marked"}, Key{Cluster: "east", Kind: "Thing", Name: "done"}
		a.add(marked)
		a.add(done)
		time.Sleep(2 * indexLag)
		a.add(marked)
		a.thin("east", nil, time.Now().Add(-indexLag))
		assert.Equal(t, []Key{marked}, a.lane("east").ready)
	})
}

package engine

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// overtaken lets the runners start just after plan has looked for their claim.
type overtaken struct {
	blob.Store
	w *world
}

func (s overtaken) Get(ctx context.Context, key string, limit int64) (blob.Object, error) {
	if strings.HasSuffix(key, "/"+job.ClaimKey) {
		defer s.w.runners(false)
	}
	return s.Store.Get(ctx, key, limit)
}

func TestARunThatIsClaimedAsItIsGivenUpOnIsNotAbandoned(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.skew = startWindow + time.Second
	s := w.session()
	s.Store = overtaken{s.Store, w}
	ended, err := s.Poll(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1, w.applies)
	require.Nil(t, ended, "the plan would be applied again")
	require.NotNil(t, w.lock)

	require.Equal(t, Succeeded, w.mustStep().Outcome.Verdict)
	require.Equal(t, stateAt(2), w.state)
	require.Nil(t, w.ledger().Plan)
}

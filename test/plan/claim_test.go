package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/runner/blob"
)

func TestOnlyTheFirstClaimInTheBucketWins(t *testing.T) {
	t.Parallel()
	env := stacktest.New(t)
	store := blob.NewS3(env.Stack.AWS, env.Bucket)
	var winners []string
	for _, claimant := range []string{"first", "other", "first"} {
		won, err := blob.Claim(t.Context(), store, "runs/a/claim", []byte(claimant))
		require.NoError(t, err)
		if won {
			winners = append(winners, claimant)
		}
	}
	require.Equal(t, []string{"first", "first"}, winners)
}

package cluster_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/clustertest"
	"github.com/lullops/lull/internal/core"
)

func TestAHolderThatWasOvertakenPutsNothing(t *testing.T) {
	stored := func(value string) *corev1.Secret {
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db", ResourceVersion: "1"},
			Data:       map[string][]byte{"key": []byte(value)},
		}
	}
	for name, tc := range map[string]struct {
		current *corev1.Secret
		want    error
	}{
		"a new object":                       {nil, core.ErrLeaseLost},
		"a changed object":                   {stored("old"), core.ErrLeaseLost},
		"an unchanged object needs no lease": {stored("new"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			put := func(ctx context.Context, v *cluster.Visit) (core.Next, error) {
				wanted := cluster.DraftSecret(v.Ref, tc.current)
				wanted.Data = stored("new").Data
				written, err := cluster.PutAsRead(ctx, v, cluster.Secrets, tc.current, wanted, func(err error) error { return err })
				assert.Nil(t, written)
				return core.Next{}, err
			}
			requests, err := clustertest.Overtaken(t, cluster.Served{Kind: cluster.Secrets, Reconcile: put}, "shop", "db", nil)
			require.ErrorIs(t, err, tc.want)
			assert.Empty(t, requests)
		})
	}
}

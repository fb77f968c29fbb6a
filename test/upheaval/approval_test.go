package upheaval_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestARecreatedConfigurationInheritsNoApprovalFromAFrozenReader(t *testing.T) {
	t.Parallel()
	soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
		w := newWorld(t)
		w.functions = w.functions[1:2]
		w.configuration("c", "one", "")
		w.until(asking("c"))
		first := strings.Fields(w.condition(asking("c")).Message)[1]

		// The reader is frozen while it passes on a change, and the namesake comes with both kinds of approval.
		w.Patch(configuration, "c", "metadata: {finalizers: null}")
		thaw, frozen := w.freeze(w.functions[0], 1+random.IntN(3), newDice(random))
		require.True(t, frozen)
		w.Delete(configuration, "c")
		stacktest.Eventually(t, "it is gone, even if the reader has put the finalizer back", func() bool {
			_, err := w.Resource(configuration).Patch(t.Context(), "c", types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
			return apierrors.IsNotFound(err)
		})
		w.configuration("c", "one", fmt.Sprintf(`%s: "true", lull.dev/approved: %q`, annotationApply, first))
		if random.IntN(2) == 0 {
			w.Hook(proxy.Match{Operation: "watch"}, proxy.ExpireWatch)
		}
		w.tick()
		thaw()

		w.until(asking("c"))
		assert.NotContains(t, w.condition(asking("c")).Message, first)
		assert.Empty(t, w.deeds())
		w.approveConfiguration("c")
		w.until(configured("c"))
		assert.Equal(t, []string{"create c one"}, w.deeds())
	})
}

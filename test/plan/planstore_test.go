package plan_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/memstore"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/terraform/flux/planstore"
)

const planstoreMark = "infra.contrib.fluxcd.io/plan-"

// planstoreNames lists the copies of a kind as tfctl finds them.
func (h *harness) planstoreNames(kind, label string) []string {
	var names []string
	for _, item := range h.List(kind, planstoreMark+"name="+label) {
		names = append(names, item.GetName())
	}
	return names
}

func (h *harness) planstoreUnzip(secrets ...string) string {
	var stream bytes.Buffer
	for _, secret := range secrets {
		stream.WriteString(h.SecretData(secret)["tfplan"])
	}
	unzipped, err := gzip.NewReader(&stream)
	require.NoError(h.t, err)
	content, err := io.ReadAll(unzipped)
	require.NoError(h.t, err)
	return string(content)
}

// planstoreVisit creates the object, and a visit to it for calling one step by itself.
func (h *harness) planstoreVisit(spec ...string) (*cluster.Visit, *tofu.Terraform) {
	h.create(spec...)
	client, err := cluster.NewClient("test", h.Kubernetes, stacktest.Timeout)
	require.NoError(h.t, err)
	ref := cluster.Kind{Group: tofu.Group, Name: tofu.KindTerraform}.Named(h.Name, name)
	object, err := cluster.Get[tofu.Terraform](h.t.Context(), client, ref)
	require.NoError(h.t, err)
	visit := &cluster.Visit{Client: client, Ref: ref}
	key := core.Key{Cluster: h.Cluster.Name, Namespace: h.Name, Kind: tofu.KindTerraform, Name: name}
	require.NoError(h.t, core.NewDetached(memstore.New(), h.Cluster, slog.Default()).Run(h.t.Context(), key, func(_ context.Context, run *core.Run) error {
		visit.Run = run // Its lease is never released.
		return nil
	}))
	return visit, object
}

func (h *harness) planstoreWarnings() string {
	var messages []string
	for _, event := range h.List("Event") {
		if stacktest.Field(&event, "reason") == planstore.ReasonPlanNotStored {
			messages = append(messages, stacktest.Field(&event, "message"))
		}
	}
	return strings.Join(messages, "\n")
}

func TestPlanOnlyStoresEachRevisionsPlanAndAppliesNothing(t *testing.T) {
	h := byHand(t)
	h.publish(counted)
	h.create("planOnly: true", "force: true", "destroyResourcesOnDeletion: true", "storeReadablePlan: human", "workspace: custom")
	require.Equal(t, "Plan generated: This object is in the plan only mode.", h.until("TerraformPlannedWithChanges").Message)
	first := h.status("plan", "pending")
	text := h.Get("ConfigMap", "tfplan-custom-db")
	require.Contains(t, stacktest.Field(text, "data", "tfplan"), "terraform_data.counted will be created")
	require.Equal(t, first, text.GetAnnotations()["savedPlan"])
	require.Equal(t, map[string]string{planstoreMark + "name": "db", planstoreMark + "workspace": "custom"}, text.GetLabels())

	h.Patch("Terraform", name, "spec: {storeReadablePlan: json}")
	h.publish(counted + `resource "terraform_data" "more" {}`)
	h.invokeUntil("the new revision is planned", func() bool {
		return h.status("plan", "pending") != first && h.condition("Ready").Reason == "TerraformPlannedWithChanges"
	})
	require.Contains(t, h.planstoreUnzip("tfplan-custom-db.json"), `"address":"terraform_data.more"`)
	require.Equal(t, h.status("plan", "pending"), h.Get("Secret", "tfplan-custom-db").GetAnnotations()["savedPlan"])
	require.Nil(t, h.Find("ConfigMap", "tfplan-custom-db"))

	h.Delete("Terraform", name)
	h.invokeUntil("the object is gone", func() bool { return h.Find("Terraform", name) == nil })
	require.Empty(t, h.List("Secret", planstoreMark+"name"))
	require.Empty(t, h.applies())
}

func TestPlanSecretOutlivesTheApplyAndPlanOnlyDestroysNothing(t *testing.T) {
	h := byHand(t)
	h.publish(counted)
	h.create("destroyResourcesOnDeletion: true")
	h.until(applied)
	secret, binary := h.Get("Secret", "tfplan-default-db"), h.planstoreUnzip("tfplan-default-db")
	require.True(t, strings.HasPrefix(binary, "PK"), "a saved plan is a zip file")
	require.Equal(t, map[string]string{
		"encoding": "gzip", "savedPlan": h.status("plan", "lastApplied"), planstoreMark + "full-name": "db",
		planstoreMark + "full-workspace": "default", planstoreMark + "hash": fmt.Sprintf("%x", sha256.Sum256([]byte(binary))),
	}, secret.GetAnnotations())
	require.Equal(t, h.Get("Terraform", name).GetUID(), secret.GetOwnerReferences()[0].UID)
	require.Nil(t, secret.GetOwnerReferences()[0].Controller)
	require.Empty(t, h.List("ConfigMap", planstoreMark+"name"))

	h.Patch("Terraform", name, "spec: {planOnly: true}")
	h.Delete("Terraform", name)
	h.invokeUntil("the object is gone", func() bool { return h.Find("Terraform", name) == nil })
	require.Contains(t, h.state(), `"counted"`)
}

func TestPlanCopiesGrowShrinkAndAreNotRewritten(t *testing.T) {
	h := newHarness(t, nil)
	visit, object := h.planstoreVisit("storeReadablePlan: human")
	big := planstore.Plan{ID: "big", Binary: make([]byte, 1<<20+1), Text: bytes.Repeat([]byte("+ line\n"), 200_000)}
	_, _ = rand.Read(big.Binary)
	chunks := []string{"tfplan-default-db-0", "tfplan-default-db-1"}

	require.NoError(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "small", Text: []byte("text")}))
	require.Equal(t, "dummy plan", h.planstoreUnzip("tfplan-default-db"))
	require.NoError(t, planstore.Publish(t.Context(), visit, object, big))
	require.Equal(t, chunks, h.planstoreNames("Secret", "db"))
	require.Equal(t, chunks, h.planstoreNames("ConfigMap", "db"))
	require.Equal(t, sha256.Sum256(big.Binary), sha256.Sum256([]byte(h.planstoreUnzip(chunks...))))

	h.ResetCalls()
	require.NoError(t, planstore.Publish(t.Context(), visit, object, big))
	require.Empty(t, h.Calls(proxy.Match{Writes: true}))

	object.Spec.Workspace = "other"
	require.NoError(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "huge", Text: make([]byte, 9<<20)}))
	require.Equal(t, []string{"tfplan-other-db"}, h.planstoreNames("Secret", "db"))
	require.Empty(t, h.planstoreNames("ConfigMap", "db"))
	require.Contains(t, h.planstoreWarnings(), "Plan huge is not copied to ConfigMap tfplan-other-db: it would take more than 8 MiB")
}

func TestPlanCopiesReplaceTofuControllersAndNobodyElses(t *testing.T) {
	h := newHarness(t, nil)
	visit, object := h.planstoreVisit("storeReadablePlan: human")
	h.Apply(fmt.Sprintf(`
{apiVersion: v1, kind: ConfigMap, metadata: {name: tfplan-default-db, labels: {%sname: db}}, data: {tfplan: mine}}
---
apiVersion: v1
kind: Secret
metadata:
  name: tfplan-default-db
  ownerReferences: [{apiVersion: infra.contrib.fluxcd.io/v1alpha1, kind: Terraform, name: db, uid: %q}]
stringData: {tfplan: old}`, planstoreMark, object.UID))

	require.NoError(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "new", Binary: []byte("new"), Text: []byte("text")}))
	require.Equal(t, "new", h.planstoreUnzip(h.planstoreNames("Secret", "db")...))
	require.Contains(t, h.planstoreWarnings(), "tfplan-default-db exists and is not a plan of this object")
	require.NoError(t, planstore.Remove(t.Context(), visit, object))
	require.Nil(t, h.Find("Secret", "tfplan-default-db"))
	require.Equal(t, "mine", stacktest.Field(h.Get("ConfigMap", "tfplan-default-db"), "data", "tfplan"))
}

func TestARefusedPlanCopyLeavesNoOlderOneInItsPlace(t *testing.T) {
	h := newHarness(t, nil)
	visit, object := h.planstoreVisit()
	require.NoError(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "old"}))
	updates := proxy.Match{Resource: "secrets", Operation: "update"}
	h.Hook(updates, proxy.Once(proxy.Fail(http.StatusInternalServerError, "InternalError")))
	require.Error(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "new"}), "an outage is worth a retry")

	h.Hook(updates, proxy.Fail(http.StatusForbidden, "Forbidden"))
	require.NoError(t, planstore.Publish(t.Context(), visit, object, planstore.Plan{ID: "new"}))
	require.Empty(t, h.planstoreNames("Secret", "db"))
	require.Contains(t, h.planstoreWarnings(), "Plan new is not copied")
}

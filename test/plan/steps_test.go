package plan_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/stacktest"
)

const (
	planned     = "TerraformPlannedWithChanges"
	requestedAt = "reconcile.fluxcd.io/requestedAt"
)

// step is a named part of a test that goes on from the one before, since runs are costly.
func (h *harness) step(behaviour string, do func(t *testing.T)) {
	whole := h.t
	passed := whole.Run(behaviour, func(t *testing.T) {
		h.t, h.Namespace = t, h.For(t)
		do(t)
	})
	if h.t, h.Namespace = whole, h.For(whole); !passed {
		whole.FailNow()
	}
}

func (h *harness) edit(spec string) { h.Patch("Terraform", name, "spec: "+spec) }

func (h *harness) setWord(word string) {
	h.edit(fmt.Sprintf("{vars: [{name: scratch, value: %q}, {name: word, value: %s}]}", h.scratch, word))
}

// createWith creates the usual object and edits it before plan has seen it.
func (h *harness) createWith(spec string) {
	h.create()
	h.edit(spec)
}

// request asks for a run, and returns once plan has taken that up.
func (h *harness) request() {
	at := rand.Text()
	h.annotate(requestedAt, at)
	h.invokeUntil("the request is echoed", func() bool { return h.status("lastHandledReconcileAt") == at })
}

// untilPending waits for the prompt of the current generation, and returns its id.
func (h *harness) untilPending() string {
	h.t.Helper()
	h.invokeUntil("a plan waits", func() bool {
		ready := h.condition("Ready")
		return strings.Contains(ready.Message, "set approvePlan") && ready.ObservedGeneration == h.Get("Terraform", name).GetGeneration() &&
			h.status("lastPlannedRevision") == h.revision()
	})
	return h.status("plan", "pending")
}

func (h *harness) untilGone() {
	h.t.Helper()
	h.invokeUntil("the object is gone", func() bool { return h.Find("Terraform", name) == nil })
}

func (h *harness) revision() string {
	return stacktest.Field(h.Get("GitRepository", name), "status", "artifact", "revision")
}

// firstID is the id of the first plan of the source's revision.
func (h *harness) firstID() string {
	_, hash, _ := strings.Cut(h.revision(), ":")
	return "plan-main-" + hash[:10]
}

func (h *harness) writeScratch(file, content string) {
	draft := filepath.Join(h.scratch, "draft") // A run that is under way must not read half a file.
	require.NoError(h.t, os.WriteFile(draft, []byte(content), 0o600))
	require.NoError(h.t, os.Rename(draft, filepath.Join(h.scratch, file)))
}

// eventKinds lists the namespace's events as "Type Reason".
func (h *harness) eventKinds() (kinds []string) {
	for _, event := range h.List("events") {
		kinds = append(kinds, stacktest.Field(&event, "type")+" "+stacktest.Field(&event, "reason"))
	}
	return kinds
}

func (h *harness) storedKeys(prefix string) (keys []string) {
	listed, err := h.S3.ListObjectsV2(h.t.Context(), &s3.ListObjectsV2Input{Bucket: &h.Bucket, Prefix: &prefix})
	require.NoError(h.t, err)
	for _, object := range listed.Contents {
		keys = append(keys, *object.Key)
	}
	return keys
}

// expireRuns does what the bucket's lifecycle rule does.
func (h *harness) expireRuns() {
	for _, key := range h.storedKeys("runs/") {
		_, err := h.S3.DeleteObject(h.t.Context(), &s3.DeleteObjectInput{Bucket: &h.Bucket, Key: &key})
		require.NoError(h.t, err)
	}
}

// loseRecord deletes the object's record from the table.
func (h *harness) loseRecord() {
	table, lost := h.Getenv("LULL_TABLE"), 0
	scanned, err := h.DynamoDB.Scan(h.t.Context(), &dynamodb.ScanInput{TableName: &table})
	require.NoError(h.t, err)
	for _, item := range scanned.Items {
		if sort, ok := item["sk"].(*types.AttributeValueMemberS); ok && sort.Value == h.Name+"/Terraform/"+name {
			key := map[string]types.AttributeValue{"pk": item["pk"], "sk": item["sk"]}
			_, err := h.DynamoDB.DeleteItem(h.t.Context(), &dynamodb.DeleteItemInput{TableName: &table, Key: key})
			require.NoError(h.t, err)
			lost++
		}
	}
	require.NotZero(h.t, lost)
}

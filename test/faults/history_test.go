package faults_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

const deleted = "(deleted)"

// history has every version that lull has given an object, however briefly it lasted.
type history struct {
	admin *http.Client
	host  string

	// mu is held during each write, so that the order here is the API server's.
	mu       sync.Mutex
	versions []version
}

type version struct {
	operation, resource, namespace, name string
	// object is nil after a delete.
	object *unstructured.Unstructured
}

func newHistory(t *testing.T, stack *devstack.Stack) *history {
	admin, err := rest.HTTPClientFor(stack.Admin)
	require.NoError(t, err)
	return &history{admin: admin, host: stack.Admin.Host}
}

// record is a hook that notes the writes which the API server accepts.
func (h *history) record(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	if call.Service != proxy.Kubernetes || !call.Writes {
		return forward()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	response, err := forward()
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	v := version{operation: call.Operation, resource: strings.TrimSuffix(call.Resource, "/status"), namespace: call.Namespace, name: call.Name}
	if call.Operation != "delete" {
		if v.object = decode(response); v.object.GetKind() == "PartialObjectMetadata" {
			v.object = h.get(call.Request.URL.Path)
		}
		if v.object.GetUID() == "" { // Its last finalizer has gone, and it with it.
			return response, nil
		}
		v.name = v.object.GetName()
	}
	h.versions = append(h.versions, v)
	return response, nil
}

func (h *history) get(path string) *unstructured.Unstructured {
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodGet, h.host+path, nil)
	response, err := h.admin.Do(request)
	if err != nil {
		return &unstructured.Unstructured{}
	}
	defer response.Body.Close()
	return decode(response)
}

// decode leaves the body to be read again.
func decode(response *http.Response) *unstructured.Unstructured {
	body, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	object := &unstructured.Unstructured{}
	_ = object.UnmarshalJSON(body)
	return object
}

func (h *history) all() []version {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.versions)
}

// values lists what an object has held in turn, leaving out the versions in which that was empty.
func (h *history) values(resource, name string, read func(*unstructured.Unstructured) string) (values []string) {
	for _, v := range h.all() {
		switch {
		case v.resource != resource || v.name != name:
		case v.object == nil:
			values = append(values, deleted)
		case read(v.object) != "":
			values = append(values, read(v.object))
		}
	}
	return slices.Compact(values)
}

// created lists something of each object of a resource that lull has created.
func (h *history) created(resource string, read func(*unstructured.Unstructured) string) (values []string) {
	for _, v := range h.all() {
		if v.resource == resource && v.operation == "create" {
			values = append(values, read(v.object))
		}
	}
	return values
}

func field(path ...string) func(*unstructured.Unstructured) string {
	return func(object *unstructured.Unstructured) string { return stacktest.Field(object, path...) }
}

func secretValue(key string) func(*unstructured.Unstructured) string {
	return func(secret *unstructured.Unstructured) string {
		value, _ := base64.StdEncoding.DecodeString(stacktest.Field(secret, "data", key))
		return string(value)
	}
}

// checkNothingWentBack holds for all stories: no object returns to content that it has left, and no
// status describes an older spec than the one before it did.
func (h *history) checkNothingWentBack(t *testing.T) {
	contents, observed := map[string][]string{}, map[string]int64{}
	for _, v := range h.all() {
		if v.object == nil || v.resource == "events" || v.resource == "leases" {
			continue
		}
		id := v.resource + " " + v.namespace + "/" + v.name
		before := contents[id]
		if contents[id] = slices.Compact(append(before, content(v.object))); len(contents[id]) > len(before) {
			assert.NotContains(t, before, content(v.object), "%s went back", id)
		}
		generation, _, _ := unstructured.NestedInt64(v.object.Object, "status", "observedGeneration")
		if last, seen := observed[id]; seen {
			assert.GreaterOrEqual(t, generation, last, "the status of %s went back", id)
		}
		if generation > 0 {
			observed[id] = generation
		}
	}
}

func content(object *unstructured.Unstructured) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, object.Object["data"], object.Object["spec"])))
}

func (h *history) String() string {
	var text strings.Builder
	for _, v := range h.all() {
		if v.resource == "events" {
			continue
		}
		fmt.Fprint(&text, v.operation, " ", v.resource, " ", v.name)
		if v.object != nil {
			ready := stacktest.Condition(v.object, "Ready")
			fmt.Fprintf(&text, " %s %s %.120s", content(v.object), ready.Reason, ready.Message)
		}
		text.WriteString("\n")
	}
	return text.String()
}

package kubestate

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var errKilled = errors.New("killed")

// objects are the Secrets and Leases of one namespace, by name, with an API server's versions.
type objects struct {
	stored  map[string]*unstructured.Unstructured
	version int
}

// port is one client's way to the objects. before is called ahead of each call, and may fail it.
type port struct {
	*objects
	before func() error
}

func (p port) RoundTrip(request *http.Request) (*http.Response, error) {
	var code, body = http.StatusOK, any(metav1.APIResourceList{APIResources: []metav1.APIResource{
		{Name: "secrets", Kind: "Secret", Namespaced: true}, {Name: "leases", Kind: "Lease", Namespaced: true},
	}})
	if strings.Contains(request.URL.Path, "/namespaces/") {
		if err := p.before(); err != nil {
			return nil, err
		}
		code, body = p.serve(request)
	}
	response := httptest.NewRecorder()
	response.Header().Set("Content-Type", "application/json")
	response.WriteHeader(code)
	err := json.NewEncoder(response).Encode(body)
	return response.Result(), err
}

func (o *objects) serve(request *http.Request) (int, any) {
	sent := &unstructured.Unstructured{}
	if request.Body != nil {
		data, _ := io.ReadAll(request.Body)
		_ = json.Unmarshal(data, &sent.Object)
	}
	name := path.Base(request.URL.Path)
	if request.Method == http.MethodPost {
		name = sent.GetName()
	}
	present := o.stored[name]
	refuse := func(code int32, reason metav1.StatusReason) (int, any) {
		return int(code), metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
			Code: code, Reason: reason, Message: string(reason), Details: &metav1.StatusDetails{Name: name},
		}
	}
	switch required, _, _ := unstructured.NestedString(sent.Object, "preconditions", "resourceVersion"); {
	case request.Method == http.MethodPost && present != nil:
		return refuse(http.StatusConflict, metav1.StatusReasonAlreadyExists)
	case request.Method == http.MethodPost:
	case present == nil:
		return refuse(http.StatusNotFound, metav1.StatusReasonNotFound)
	case request.Method == http.MethodGet:
		return http.StatusOK, present.Object
	case required != "" && required != present.GetResourceVersion(),
		request.Method == http.MethodPut && sent.GetResourceVersion() != present.GetResourceVersion():
		return refuse(http.StatusConflict, metav1.StatusReasonConflict)
	case request.Method == http.MethodDelete:
		delete(o.stored, name)
		return http.StatusOK, present.Object
	case reflect.DeepEqual(sent.Object, present.Object):
		return http.StatusOK, present.Object // A write that changes nothing keeps the version.
	}
	o.version++
	sent.SetResourceVersion(strconv.Itoa(o.version))
	o.stored[name] = sent
	return http.StatusOK, sent.Object
}

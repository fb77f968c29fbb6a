package proxy

import (
	"context"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACallToTheClusterIsNamedByItsVerbAndResource(t *testing.T) {
	for line, want := range map[string]Call{
		"GET /apis/batch/v1":                                {Operation: "get"},
		"GET /api/v1/secrets?watch=true":                    {Operation: "watch", Resource: "secrets"},
		"GET /apis/batch/v1/namespaces/a/jobs":              {Operation: "list", Resource: "jobs", Namespace: "a"},
		"GET /api/v1/namespaces/a":                          {Operation: "get", Resource: "namespaces", Name: "a"},
		"PUT /api/v1/namespaces/a/finalize":                 {Operation: "update", Resource: "namespaces/finalize", Name: "a", Writes: true},
		"PATCH /apis/batch/v1/namespaces/a/jobs/b/status":   {Operation: "patch", Resource: "jobs/status", Namespace: "a", Name: "b", Writes: true},
		"POST /api/v1/namespaces/a/secrets?dryRun=All":      {Operation: "create", Resource: "secrets", Namespace: "a"},
		"POST /api/v1/namespaces/a/serviceaccounts/b/token": {Operation: "create", Resource: "serviceaccounts/token", Namespace: "a", Name: "b"},
		"DELETE /api/v1/namespaces/a/pods":                  {Operation: "deletecollection", Resource: "pods", Namespace: "a", Writes: true},
	} {
		method, target, _ := strings.Cut(line, " ")
		want.Service = Kubernetes
		assert.Equal(t, want, describeKubernetes(httptest.NewRequestWithContext(t.Context(), method, target, nil), nil), line)
	}
}

func TestDescribeAWS(t *testing.T) {
	for _, tc := range []struct {
		line, signedFor, target, body string
		want                          Call
	}{
		{"POST /", "dynamodb", "DynamoDB_20120810.Query", `{"TableName":"t"}`, Call{Service: DynamoDB, Operation: "Query", Resource: "t"}},
		{"POST /", "dynamodb", "DynamoDB_20120810.BatchWriteItem", `{}`, Call{Service: DynamoDB, Operation: "BatchWriteItem", Writes: true}},
		{"POST /", "secretsmanager", "secretsmanager.GetSecretValue", `{"SecretId":"s"}`, Call{Service: SecretsManager, Operation: "GetSecretValue", Name: "s"}},
		{"POST /", "", "", "Action=AssumeRoleWithWebIdentity&RoleArn=r", Call{Service: STS, Operation: "AssumeRoleWithWebIdentity", Resource: "r"}},
		{"PUT /b/runs/a%20b", "s3", "", "", Call{Service: S3, Operation: "PutObject", Resource: "b", Name: "runs/a b", Writes: true}},
		{"PUT /b/k?uploadId=1", "s3", "", "", Call{Service: S3, Operation: "UploadPart", Resource: "b", Name: "k", Writes: true}},
		{"GET /b/k?X-Amz-Signature=1", "", "", "", Call{Service: S3, Operation: "GetObject", Resource: "b", Name: "k"}},
		{"GET /b?list-type=2", "s3", "", "", Call{Service: S3, Operation: "ListObjectsV2", Resource: "b"}},
		{"POST /2015-03-31/functions/f/invocations", "lambda", "", "", Call{Service: Lambda, Operation: "Invoke", Resource: "f", Writes: true}},
	} {
		method, target, _ := strings.Cut(tc.line, " ")
		request := httptest.NewRequestWithContext(t.Context(), method, target, nil)
		sign(request, tc.signedFor, tc.target)
		assert.Equal(t, tc.want, describeAWS(request, []byte(tc.body)))
	}
}

func sign(request *http.Request, service, target string) {
	if service != "" {
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=key/20260101/us-east-1/"+service+"/aws4_request")
	}
	request.Header.Set("X-Amz-Target", target)
}

// fixture is a proxy in front of a server that counts with a race, as moto would.
type fixture struct {
	Proxy

	moto     *Moto
	endpoint string
	writes   atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := new(fixture)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		seen := f.writes.Load()
		for range 1000 {
			runtime.Gosched()
		}
		f.writes.Store(seen + 1)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(f.Close)
	f.moto = NewMoto(server.Listener.Addr().String())
	var err error
	f.endpoint, err = f.ServeAWS(f.moto, http.NotFoundHandler())
	require.NoError(t, err)
	return f
}

// put returns the reply's status, or 0 if there was none.
func (f *fixture) put(ctx context.Context) int {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.endpoint, strings.NewReader("{}"))
	sign(request, "dynamodb", "DynamoDB_20120810.PutItem")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestWritesReachTheServerOneAtATime(t *testing.T) {
	f := newFixture(t)
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() { f.put(t.Context()) })
	}
	writers.Wait()

	assert.EqualValues(t, 50, f.writes.Load())
}

func TestAFailedCallIsRecordedButNotForwarded(t *testing.T) {
	f := newFixture(t)
	var recorder Recorder
	f.Hook(recorder.Record)
	remove := f.Hook(On(Match{Operation: "PutItem"}, Fail(http.StatusBadRequest, "ThrottlingException")))

	assert.Equal(t, http.StatusBadRequest, f.put(t.Context()))
	remove()
	assert.Equal(t, http.StatusOK, f.put(t.Context()))

	assert.EqualValues(t, 1, f.writes.Load())
	assert.Len(t, recorder.Calls(Match{Service: DynamoDB}), 2)
	assert.Empty(t, recorder.Calls(Match{Service: S3}))
}

func TestAHeldWriteBlocksNoOtherAndLandsAfterItsClientIsGone(t *testing.T) {
	f := newFixture(t)
	gate, landed := NewGate(), make(chan Call, 2)
	f.Hook(Once(gate.HoldCall))
	f.moto.Observe(func(call Call, _ Answer) { landed <- call })
	ctx, giveUp := context.WithCancel(t.Context())
	status := make(chan int)
	go func() { status <- f.put(ctx) }()
	<-gate.Reached()

	assert.Equal(t, http.StatusOK, f.put(t.Context()))
	<-landed
	giveUp()
	assert.Zero(t, <-status)
	assert.EqualValues(t, 1, f.writes.Load())

	gate.Open()
	<-landed
	assert.EqualValues(t, 2, f.writes.Load())
}

package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/kube"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/doorbell"
	"github.com/lullops/lull/internal/runner"
	runjob "github.com/lullops/lull/internal/runner/job"
)

func TestClustersAreAddedProbedAndRemoved(t *testing.T) { runScripts(t, "clusters", clusterCommands) }

// site is what a script of this file has besides its world.
type site struct {
	*world
	far      *kube.Client
	bell     *httptest.Server
	throttle atomic.Bool
	// entries maps the role of each access entry to its groups.
	entries sync.Map
}

var sites sync.Map

func onSite(run func(s *site, args []string)) command {
	return func(w *world, _ bool, args []string) {
		s, _ := sites.LoadOrStore(w, &site{world: w})
		run(s.(*site), args)
	}
}

var clusterCommands = map[string]command{
	// deploy makes the deployment a stack that is found by name, whose functions run in this process.
	"deploy": onSite(func(s *site, _ []string) { s.serveDoorbell(); s.describeStack(); s.serveFunctions() }),
	// far starts a second cluster as the context, and far-delete KIND NAME deletes something there.
	"far":        onSite(func(s *site, _ []string) { s.startFar() }),
	"far-delete": onSite(func(s *site, args []string) { s.deleteFar(args[0], args[1]) }),
	"far-source": onSite(func(s *site, _ []string) { s.publishFar() }),
	// trust has the far cluster trust the doorbell, and throttle has Lambda refuse its calls.
	"trust":    onSite(func(s *site, _ []string) { s.trustDoorbell() }),
	"throttle": onSite(func(s *site, _ []string) { s.throttle.Store(true) }),
	// eks describes the shared cluster as EKS would, and entry ROLE GROUP gives it an access entry.
	"eks":   onSite(func(s *site, _ []string) { s.serveEKS() }),
	"entry": onSite(func(s *site, args []string) { s.entries.Store(args[0], args[1:]) }),
	// fail-once SERVICE OPERATION refuses the next such call.
	"fail-once": func(w *world, _ bool, args []string) {
		w.Hook(proxy.Match{Service: proxy.Service(args[0]), Operation: args[1]}, proxy.Once(proxy.Fail(http.StatusBadRequest, "AccessDeniedException")))
	},
	// converge FILE ARGS... runs lull until it prints the file, since the API server learns of roles and webhooks late.
	"converge": func(w *world, _ bool, args []string) {
		var last string
		stacktest.Eventually(w.t, "lull prints "+args[0], func() bool {
			var out strings.Builder
			w.code = cli.Run(w.t.Context(), cli.Process{Args: args[1:], Getenv: w.TestScript.Getenv, Out: &out, Err: &out})
			if printed := w.scrub(out.String()); printed != last {
				last = printed
				w.t.Log(printed)
			}
			return last == w.ReadFile(args[0])
		})
	},
	// kubeconfigs NAME prints how many a cluster has in Secrets Manager.
	"kubeconfigs": func(w *world, _ bool, args []string) {
		n := 0
		for _, function := range []string{"stamp", "plan", "sync"} {
			name := "lull/" + function + "/clusters/" + w.Env.Name + "-" + args[0]
			if _, err := w.SecretsManager.DescribeSecret(w.t.Context(), &secretsmanager.DescribeSecretInput{SecretId: &name}); err == nil {
				n++
			}
		}
		_, _ = fmt.Fprintln(w.Stdout(), n)
	},
	// open-run KEY gives a record of plan a run that has not ended.
	"open-run": func(w *world, _ bool, args []string) {
		key, err := core.ParseKey(args[0])
		w.Check(err)
		store, now := dynamo.New(w.DynamoDB, w.Table).Function("plan"), time.Now()
		record, err := store.Acquire(w.t.Context(), key, core.Claim{Token: "test", Now: now, Until: now.Add(time.Hour), EvenIfIdle: true})
		w.Check(err)
		w.Check(store.Save(w.t.Context(), key, record.Lease, core.StoredState{Owner: "uid", Data: []byte(`{"format":1,"ledger":{"open":{"id":"run"}}}`)}))
	},
	// no-writes fails if anything but a question has been sent to AWS since reset-calls.
	"reset-calls": func(w *world, _ bool, _ []string) { w.ResetCalls() },
	"no-writes": func(w *world, _ bool, _ []string) {
		for _, call := range w.Calls(proxy.Match{Writes: true}) {
			if call.Service != proxy.Lambda {
				w.Fatalf("it wrote: %s", call)
			}
		}
	},
}

func (s *site) describeStack() {
	outputs := map[string]string{"Table": s.Table, "Bucket": s.Bucket, "DoorbellUrl": s.bell.URL + "/"}
	for _, function := range []string{"Stamp", "Plan", "Sync"} {
		outputs[function+"Function"] = s.Env.Name + "-" + strings.ToLower(function)
		outputs[function+"RoleArn"] = "arn:aws:iam::123456789012:role/" + function
	}
	s.Hook(proxy.Match{Operation: "DescribeStacks"}, func(call proxy.Call, _ proxy.Forward) (*http.Response, error) {
		var members strings.Builder
		switch {
		case strings.Contains(string(call.Body), "StackName="+s.Env.Name+"&"):
			for key, value := range outputs {
				fmt.Fprintf(&members, "<member><OutputKey>%s</OutputKey><OutputValue>%s</OutputValue></member>", key, value)
			}
		case !strings.Contains(string(call.Body), "StackName=network&"):
			return proxy.Reply(http.StatusBadRequest, "text/xml", "<ErrorResponse><Error><Code>ValidationError</Code><Message>It does not exist</Message></Error></ErrorResponse>"), nil
		}
		return proxy.Reply(http.StatusOK, "text/xml", "<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs>"+
			members.String()+"</Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>"), nil
	})
	s.Setenv("LULL_STACK", s.Env.Name)
}

func (s *site) serveFunctions() {
	for _, name := range []string{"stamp", "plan", "sync"} {
		function := s.function(name)
		s.answer(name, func(call proxy.Call) (json.RawMessage, error) {
			return function.Respond(call.Request.Context(), call.Body)
		})
	}
	// Unlike moto, S3 calls a missing key forbidden to a run, which may not list the bucket.
	s.Hook(proxy.Match{Service: proxy.S3, Name: "runs/-/probe/" + runjob.InputDir + runjob.JobKey}, proxy.Fail(http.StatusForbidden, "AccessDenied"))
	s.answer("runner", func(call proxy.Call) (json.RawMessage, error) {
		var event runjob.Event
		_ = json.Unmarshal(call.Body, &event)
		return nil, (&runner.Runner{Endpoint: s.Env.Getenv("AWS_ENDPOINT_URL")}).Handle(call.Request.Context(), event)
	})
}

func (s *site) answer(function string, handle func(proxy.Call) (json.RawMessage, error)) {
	s.Hook(proxy.Match{Service: proxy.Lambda, Resource: s.Env.Name + "-" + function}, func(call proxy.Call, _ proxy.Forward) (*http.Response, error) {
		reply, failure := handle(call)
		if failure == nil {
			return proxy.ReplyJSON(http.StatusOK, reply)
		}
		response, err := proxy.ReplyJSON(http.StatusOK, map[string]string{"errorMessage": failure.Error()})
		response.Header.Set("X-Amz-Function-Error", "Unhandled")
		return response, err
	})
}

// serveDoorbell starts the doorbell anew for each call, so that it has read the record as it is.
func (s *site) serveDoorbell() {
	table := dynamo.New(dynamodb.NewFromConfig(s.Stack.AWS), s.Table)
	s.bell = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.throttle.Load() {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		body, _ := io.ReadAll(r.Body)
		event, _ := json.Marshal(map[string]any{"rawPath": r.URL.Path, "body": string(body), "requestContext": map[string]any{"http": map[string]string{"method": r.Method}}})
		response, _ := doorbell.New(table.Clusters, nil, slog.New(slog.DiscardHandler)).Handle(r.Context(), event)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(response.StatusCode)
		_, _ = io.WriteString(w, response.Body)
	}))
	s.bell.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.bell.StartTLS()
	s.t.Cleanup(s.bell.Close)
}

func (s *site) trustDoorbell() {
	bundle := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.bell.Certificate().Raw}))
	webhooks, err := s.far.Resource(s.t.Context(), "ValidatingWebhookConfiguration", "")
	s.Check(err)
	patch := fmt.Appendf(nil, `[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":%q}]`, bundle)
	_, err = webhooks.Patch(s.t.Context(), s.Env.Name+"-lull-doorbell", types.JSONPatchType, patch, metav1.PatchOptions{})
	s.Check(err)
}

func (s *site) startFar() {
	dir, err := os.MkdirTemp("", "far")
	s.Check(err)
	s.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	far, err := devstack.Start(s.t.Context(), devstack.Options{Dir: dir, ClusterOnly: true})
	s.Check(err)
	s.t.Cleanup(far.Stop)
	s.far, err = kube.New(far.Admin)
	s.Check(err)
	_, err = s.far.Apply(s.t.Context(), "", []byte("{apiVersion: v1, kind: Namespace, metadata: {name: team}}"))
	s.Check(err)
	s.Setenv("KUBECONFIG", far.Kubeconfig)
}

func (s *site) deleteFar(kind, name string) {
	objects, err := s.far.Resource(s.t.Context(), kind, "")
	s.Check(err)
	s.Check(objects.Delete(s.t.Context(), name, metav1.DeleteOptions{}))
	stacktest.Eventually(s.t, name+" is gone", func() bool {
		_, err := objects.Get(s.t.Context(), name, metav1.GetOptions{})
		return err != nil
	})
}

func (s *site) publishFar() {
	server := fluxsource.Start()
	s.t.Cleanup(server.Close)
	sources, err := s.far.Resource(s.t.Context(), "GitRepository", "team")
	s.Check(err)
	_, err = s.far.Apply(s.t.Context(), "team", []byte("{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: modules}}"))
	s.Check(err)
	_, err = server.Publish(s.t.Context(), sources, "modules", fstest.MapFS{"main.tf": {}})
	s.Check(err)
}

func (s *site) serveEKS() {
	admin := rest.CopyConfig(s.Stack.Admin)
	require.NoError(s.t, rest.LoadTLSFiles(admin))
	s.Proxy.Hook(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		name, isEKS := strings.CutPrefix(call.Request.URL.Path, "/clusters/")
		if !isEKS {
			return forward()
		}
		_, role, isEntry := strings.Cut(name, "/access-entries")
		var entry struct {
			Role   string   `json:"principalArn"`
			Groups []string `json:"kubernetesGroups"`
		}
		entry.Role = strings.TrimPrefix(role, "/")
		switch {
		case !isEntry && name == "prod":
			return proxy.ReplyJSON(http.StatusOK, map[string]any{"cluster": map[string]any{"endpoint": admin.Host, "certificateAuthority": map[string]any{"data": admin.CAData}}})
		case !isEntry:
			return proxy.ReplyJSON(http.StatusOK, map[string]any{"cluster": map[string]any{"endpoint": "https://other.example", "certificateAuthority": map[string]any{"data": "b3RoZXI="}}})
		case call.Request.Method == http.MethodPost:
			if _ = json.Unmarshal(call.Body, &entry); path.Base(entry.Role) == "Sync" {
				return proxy.ReplyJSON(http.StatusForbidden, map[string]string{"__type": "AccessDeniedException"})
			}
			s.entries.Store(entry.Role, entry.Groups)
		}
		groups, exists := s.entries.Load(entry.Role)
		if !exists {
			return proxy.ReplyJSON(http.StatusNotFound, map[string]string{"__type": "ResourceNotFoundException"})
		}
		return proxy.ReplyJSON(http.StatusOK, map[string]any{"accessEntry": map[string]any{"kubernetesGroups": groups}})
	})
}

package upheaval_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// story is one world, taken through two edits and then back to points on the way.
type story struct {
	*world
	dice *dice
	// done is all that should have been stamped, applied or destroyed so far.
	done []string
	// kept has the UID of the protected object, and the generated password.
	kept []string
}

// The snapshots, oldest first.
const (
	beforeEdits    = "before-edits"
	beforeStamps   = "before-stamps"
	beforeSpending = "before-spending"
)

// ending is what befalls the cluster and the table once the story has been told.
type ending struct {
	// first is a later snapshot to restore on the way to beforeEdits.
	first string
	// climbs has the resourceVersion pass the feed's cursors before the next tick.
	climbs bool
	// emptied says when the table is emptied: "with" the restore, "after" it or "instead".
	emptied string
}

func (e ending) String() string {
	return fmt.Sprintf("first=%s,climbs=%t,emptied=%s", e.first, e.climbs, e.emptied)
}

func endings() []ending {
	if !soak.Long() {
		return []ending{{climbs: true, emptied: "after"}}
	}
	all := []ending{{emptied: "instead"}}
	for _, first := range []string{"", beforeStamps, beforeSpending} {
		for _, emptied := range []string{"with", "after"} {
			all = append(all, ending{first, false, emptied}, ending{first, true, emptied})
		}
	}
	return all
}

// It is not parallel, since it stops the cluster.
func TestNothingIsRepeatedOrUnapprovedThroughOutagesRestoresAndALostTable(t *testing.T) {
	soak.Cases(t, 1, endings(), func(t *testing.T, e ending, random *rand.Rand) {
		s := &story{world: newWorld(t), dice: newDice(random)}
		s.populate()
		s.editThroughOutages()
		s.approveAndDelete()
		s.invariant = func() { require.ElementsMatch(t, s.done, s.deeds()) }
		switch {
		case e.emptied == "instead":
			s.emptyTable()
			s.expectRebuilt()
			return
		case e.first != "":
			s.restore(e.first, false)
			s.expectStatesDistrusted()
		}
		s.restore(beforeEdits, e.climbs)
		kept := stamped[0]
		if e.emptied == "after" {
			s.expectThePastHeldBack()
			s.applyTheLatestAgain()
			kept.reason = "OutcomeUnknown" // Its last run went with the restore, and the memory of it with the table.
		}
		s.emptyTable()
		s.expectAmnesiaStalled(kept)
	})
}

var (
	stamped = []showing{{"Runnable", "kept", "Ready", "Ready"}, {"Runnable", "expired", "Ready", "Ready"}, {"Stack", "s", "Ready", "Ready"}}
	synced  = showing{"ExternalSecret", "password", "Ready", "SecretSynced"}
	lost    = showing{"Stack", "s", "Stalled", "JournalLost"}
	// The state of "outside" is in a backend that no restore reaches.
	outsideWaits = showing{"Terraform", "outside", "Ready", "ApprovalRequired"}
	distrusted   = []showing{
		{"Terraform", "manual", "Ready", "StateUntrusted"}, {"Terraform", "auto", "Ready", "StateUntrusted"}, {configuration, "config", "Ready", "ActionRequired"},
	}
)

func (s *story) askForStamps(word string) {
	s.runnable("kept", "kept", word)
	s.runnable("expired", "expired", word)
	s.stack("s", word, fmt.Sprintf("{name: data, protect: true, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: data}, data: {word: %s}}}", word))
}

func (s *story) askForAll(word string) {
	s.askForStamps(word)
	s.terraform("manual", word)
	s.terraform("outside", word, "approvePlan: auto", fmt.Sprintf(`backendConfig: {customConfiguration: 'backend "local" { path = "%s/state" }'}`, s.scratch))
	s.configuration("config", word, "")
}

func (s *story) snapshot(name string) { require.NoError(s.t, s.Stack.Snapshot(name)) }

func (s *story) expect(deeds ...string) {
	s.t.Helper()
	s.done = append(s.done, deeds...)
	require.ElementsMatch(s.t, s.done, s.deeds())
	now := []string{string(s.Get("ConfigMap", "data").GetUID()), s.SecretData("password")["password"]}
	if s.kept == nil {
		s.kept = now
	}
	require.NotContains(s.t, now, "")
	require.Equal(s.t, s.kept, now)
}

func (s *story) populate() {
	s.countRuns()
	s.template("kept", "batch/v1", "Job", jobSpec("", "x"))
	s.template("expired", "batch/v1", "Job", jobSpec(ttlZero, "x"))
	s.askForAll("one")
	s.terraform("auto", "one", "approvePlan: auto", "destroyResourcesOnDeletion: true")
	s.Apply(`{apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, metadata: {name: pw}, spec: {length: 32, noUpper: false, allowRepeat: true}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: password}, spec: {dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: pw}}}]}}`)
	s.until(planned("manual"), asking("config"))
	s.approveTerraform("manual")
	s.approveConfiguration("config")
	s.until(append([]showing{applied("manual"), applied("auto"), applied("outside"), configured("config"), synced}, stamped...)...)
	s.awaitJobs()
	s.expect("kept one", "expired one", "s one", "create manual one", "create auto one", "create outside one", "create config one")

	// The snapshot has this one as it was before lull first asked for its approval.
	s.configuration("late", "one", "")
	s.snapshot(beforeEdits)
}

func (s *story) editThroughOutages() {
	s.askForAll("two")
	s.snapshot(beforeStamps)
	s.hangEveryCall()

	var throttled atomic.Int64
	relent := s.Hook(kubernetes, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if !s.dice.oneIn(3) {
			return forward()
		}
		response, err := proxy.Fail(http.StatusTooManyRequests, "TooManyRequests")(call, forward)
		// Any longer only costs time. Without the header, the client does not try again by itself.
		if n := throttled.Add(1); n%4 != 0 {
			response.Header.Set("Retry-After", map[bool]string{true: "1", false: "0"}[n == 1])
		}
		return response, err
	})
	s.until(stamped...)
	s.awaitJobs()
	relent()
	require.Positive(s.t, throttled.Load())

	s.outage(func() {})
	s.until(append([]showing{planned("manual"), applied("outside"), asking("config"), asking("late")}, stamped...)...)
	s.expect("kept two", "expired two", "s two", "destroy outside one", "create outside two")
}

// hangEveryCall has each function meet an API server that takes calls and answers none.
func (s *story) hangEveryCall() {
	var hung atomic.Int64
	defer s.Hook(kubernetes, func(call proxy.Call, _ proxy.Forward) (*http.Response, error) {
		hung.Add(1)
		<-call.Request.Context().Done()
		return nil, context.Canceled
	})()
	var invocations sync.WaitGroup
	for _, j := range s.jobs {
		impatient, err := app.New(s.t.Context(), j, func(name string) string {
			if name == "LULL_LEASE" {
				return "4s"
			}
			return s.GetenvOf(j.Name)(name)
		}, io.Discard)
		require.NoError(s.t, err)
		impatient.Settings.Stay = 0
		invocations.Go(func() {
			summary, err := impatient.Handle(s.t.Context(), []byte(app.ScheduledEvent))
			assert.True(s.t, err != nil || len(summary.Problems) > 0, "%s reports the hang", j.Name)
		})
	}
	invocations.Wait()
	if hung.Load() == 0 { // On a busy machine the calls to the table can time out first.
		s.t.Log("no call reached the API server in time")
		s.EndLeases()
		s.hangEveryCall()
	}
}

func (s *story) approveAndDelete() {
	s.approveTerraform("manual")
	s.approveConfiguration("config")
	s.snapshot(beforeSpending)
	s.Delete("Terraform", "auto")
	s.until(applied("manual"), configured("config"))
	s.terraform("manual", "three")
	s.until(planned("manual"))
	stacktest.Eventually(s.t, "the deleted Terraform is gone", func() bool { s.tick(); return s.Find("Terraform", "auto") == nil })
	s.expect("destroy manual one", "create manual two", "destroy config one", "create config two", "destroy auto one")
}

// outage kills the API server, has a tick find it gone, and starts it again.
func (s *story) outage(meanwhile func()) {
	s.Stack.StopCluster()
	defer func() { require.NoError(s.t, s.Stack.ResumeCluster(context.WithoutCancel(s.t.Context()))) }()
	s.EndLeases()
	for _, f := range s.functions {
		require.NotEmpty(s.t, f.Tick().Problems)
	}
	meanwhile()
}

// touch writes an object that nobody reads, and returns the cluster's resourceVersion.
func (s *story) touch(value int) int {
	written := s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: LimitRange, metadata: {name: clock, labels: {tick: "%d"}}}`, value))
	version, err := strconv.Atoi(written[0].GetResourceVersion())
	require.NoError(s.t, err)
	return version
}

func (s *story) restore(snapshot string, climb bool) {
	head := s.touch(0)
	s.outage(func() { require.NoError(s.t, s.Stack.Restore(s.t.Context(), snapshot)) })
	now := s.touch(1)
	require.Less(s.t, now, head, "the cluster has gone back")
	for climb && now <= head+10 {
		now = s.touch(now)
	}
	s.WaitForAccess("worker", stacktest.Access{Verb: "create", Resource: "jobs.batch", Namespace: s.Name}, true)
}

func (s *story) expectStatesDistrusted() {
	s.until(slices.Concat(distrusted, stamped, []showing{asking("late")})...)
	for _, stalled := range distrusted {
		assert.Contains(s.t, s.condition(stalled).Message, "lull.dev/accept-state")
	}
	s.expect()
}

func (s *story) expectThePastHeldBack() {
	held := []showing{{"Runnable", "kept", "Ready", "WentBack"}, {"Runnable", "expired", "Ready", "WentBack"}, {"Stack", "s", "Stalled", "WentBack"}}
	s.until(slices.Concat(held, distrusted, []showing{outsideWaits, asking("late")})...)
	for _, stalled := range held {
		assert.Contains(s.t, s.condition(stalled).Message, "apply the latest")
	}
	assert.Contains(s.t, s.condition(outsideWaits).Message, "gone back")
	s.expect()
}

func (s *story) applyTheLatestAgain() {
	s.askForStamps("two")
	s.until(stamped...)
	assert.Equal(s.t, "two", stacktest.Field(s.Get("ConfigMap", "data"), "data", "word"))
	s.expect()
}

// awaitRecords ticks until every object is on record again, and no run is open.
func (s *story) awaitRecords(wanted ...showing) {
	table := dynamo.New(s.DynamoDB, s.Table)
	functions := map[string]string{"Runnable": "stamp", "Stack": "stamp", "Terraform": "plan", configuration: "plan", "ExternalSecret": "sync"}
	stacktest.Eventually(s.t, "the records are rebuilt", func() bool {
		s.until(wanted...)
		return !slices.ContainsFunc(wanted, func(w showing) bool {
			kind, _, _ := strings.Cut(w.kind, ".")
			record, err := table.Function(functions[w.kind]).Get(s.t.Context(), core.Key{Cluster: s.Cluster.Name, Namespace: s.Name, Kind: kind, Name: w.name})
			return err != nil || len(record.Interests) == 0 || bytes.Contains(record.State.Data, []byte(`"open":`))
		})
	})
}

func (s *story) expectRebuilt() {
	s.awaitRecords(stamped[0], stamped[1], lost, synced, planned("manual"), configured("config"), asking("late"))
	s.expect()
}

func (s *story) expectAmnesiaStalled(kept showing) {
	s.awaitRecords(append([]showing{kept, stamped[1], lost, synced, outsideWaits, asking("late")}, distrusted...)...)
	assert.Contains(s.t, s.condition(lost).Message, "rename the node")
	s.expect()

	// What is asked for anew is still done.
	s.invariant = nil
	s.runnable("expired", "expired", "four")
	s.approveConfiguration("late")
	s.until(stamped[1], configured("late"))
	s.expect("expired four", "create late one")
}

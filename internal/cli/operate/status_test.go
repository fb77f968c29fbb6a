package operate

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
)

var now = time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

func registered(name string, pauses ...core.Pause) core.Cluster {
	return core.Cluster{Name: name, Mode: core.ModeSchedule, KubeconfigSecret: name, Pauses: pauses}
}

func stored(key string, report core.Report, edits ...func(*core.Record)) core.Record {
	parsed, _ := core.ParseKey(key)
	record := core.Record{Key: parsed, Standing: core.Standing{Report: report, Since: ago(20), LastSuccess: ago(1)}}
	for _, edit := range edits {
		edit(&record)
	}
	return record
}

func printed(show func(*term.Printer)) string {
	var out strings.Builder
	show(term.NewPrinter(&out, func(string) string { return "" }))
	return "\n" + out.String()
}

var (
	fine    = core.Report{Phase: core.Ready}
	broken  = core.Report{Phase: core.Failing, Reason: "Broken", Message: "it \x1b[2J broke"}
	pending = core.Report{Phase: core.Waiting, Reason: "Planned", Plan: "plan-$(x)'s-1"}
	late    = func(r *core.Record) { r.Due = ago(30) }
	stuck   = func(r *core.Record) { r.Standing.Alarms = map[core.Alarm]time.Time{core.RunStuck: ago(6)} }
	teamB   = core.Pause{Scope: core.Scope{Cluster: "east", Namespace: "b"}, By: "ann", Reason: "failover", Since: ago(15)}
)

func shelves() []shelf {
	east := registered("east", teamB)
	east.Except = []string{"released"}
	return []shelf{
		{cluster: east, function: "plan", records: []core.Record{
			stored("east//Feed/changes", fine),
			stored("east/a/Terraform/late", fine, late),
			stored("east/a/Terraform/ok", fine),
			stored("east/a/Terraform/pending", pending),
			stored("east/a/Configuration/red", broken),
			stored("east/b/Terraform/late", broken, late),
			stored("east/b/Terraform/stuck", core.Report{Phase: core.Working}, stuck),
			stored("east/released/Terraform/red", broken),
		}},
		{cluster: registered("north"), function: "plan", err: errors.New("throttled")},
		{cluster: registered("south"), function: "plan", records: []core.Record{
			stored("south//Feed/changes", fine, func(r *core.Record) { r.Standing.LastSuccess = ago(40) }),
		}},
		{cluster: registered("west"), function: "plan", records: []core.Record{stored("west//Feed/changes", broken), stored("west/a/Terraform/late", fine, late)}},
		{cluster: registered("west"), function: "sync", records: []core.Record{stored("west//Feed/changes", broken)}},
	}
}

func TestTheFleetShowsItsProblemsFirstAndCountsTheRest(t *testing.T) {
	f := judgeFleet(shelves(), view{}, now)
	assert.True(t, f.needsPerson())
	assert.Equal(t, `
TROUBLE       CLUSTER   FUNCTIONS   SINCE     MESSAGE
unusable      north     plan                  throttled
silent        south     plan        40m ago   no tick has read it since
unreachable   west      plan,sync   20m ago   it \u001b[2J broke

STATE     CLUSTER   NAMESPACE   OBJECT              SINCE     REASON
failing   east      a           configuration/red   20m ago   Broken: it \u001b[2J broke
failing   east      b           terraform/stuck     6m ago    RunStuck
waiting   east      a           terraform/pending   20m ago   Planned
overdue   east      a           terraform/late      30m ago   WorkOverdue

PAUSED                       SINCE     BY    REASON
namespace/b --cluster east   15m ago   ann   failover

7 objects in 4 clusters: 2 failing, 1 waiting, 2 overdue, 1 paused, 1 ready

Next:
  lull doctor --cluster north
`, printed(func(p *term.Printer) { printFleet(p, f, now) }))
}

func TestAClusterIsNotSilentWhileItsFirstPassIsUnderWay(t *testing.T) {
	for name, tc := range map[string]struct {
		feed   core.Record
		silent bool
	}{
		"no pass has begun":        {silent: true},
		"the first is under way":   {feed: core.Record{Lease: core.Lease{Until: ago(-1)}, Unsettled: 1}},
		"its holder has died":      {feed: core.Record{Lease: core.Lease{Until: ago(1)}, Unsettled: 1}, silent: true},
		"each holder dies in turn": {feed: core.Record{Lease: core.Lease{Until: ago(-1)}, Unsettled: 3}, silent: true},
	} {
		s := shelves()[0]
		tc.feed.Key = core.FeedKey(s.cluster.Name)
		s.records = []core.Record{tc.feed}
		assert.Equal(t, tc.silent, s.problem(now) != nil, name)
	}
}

func TestAViewNarrowsObjectsAndPauses(t *testing.T) {
	f := judgeFleet(shelves()[:1], view{namespace: "a", kind: "Terraform", all: true}, now)
	assert.Equal(t, map[state]int{waiting: 1, overdue: 1, ready: 1}, f.Counts)
	assert.Len(t, f.Objects, 3)
	assert.Empty(t, f.Pauses)
}

func TestAnObjectShowsItsBlockerAndACommandThatIsSafeToPaste(t *testing.T) {
	d := judgeDetail(shelves()[0], stored("east/a/Terraform/db", pending, func(r *core.Record) { r.Due, r.Lease.Until = ago(-60), ago(12) }), now)
	assert.Equal(t, `
Terraform a/db in cluster east is waiting

Blocked by     the approval of plan plan-$(x)'s-1
Since          20m ago
Reason         Planned
Last success   60s ago
Next attempt   in 60m
Lease          ran out 12m ago, since its holder was cut short

Next:
  lull plan terraform/db -n a --cluster east
  lull approve terraform/db -n a --cluster east 'plan-$(x)'\''s-1'
`, printed(func(p *term.Printer) { printDetail(p, d, now) }))

	d = judgeDetail(shelves()[3], stored("west/a/Terraform/db", fine), now)
	assert.True(t, d.needsPerson(), "ready is old news while the cluster is down")
	assert.Equal(t, []string{"lull doctor --cluster west"}, d.Next)
}

func TestOnlyARunThatBeganAfterTheRequestGivesTheOutcome(t *testing.T) {
	before := core.Record{Lease: core.Lease{Fence: 4}, Unsettled: 1}
	for name, tc := range map[string]struct {
		record core.Record
		want   bool
	}{
		"the run that was under way has ended": {core.Record{Lease: core.Lease{Fence: 4}}, false},
		"a later run is under way":             {core.Record{Lease: core.Lease{Fence: 5}, Unsettled: 1}, false},
		"a later run was cut short":            {core.Record{Lease: core.Lease{Fence: 6}, Unsettled: 2}, false},
		"a later run has ended":                {core.Record{Lease: core.Lease{Fence: 5}}, true},
		"and yet another has begun":            {core.Record{Lease: core.Lease{Fence: 6}, Unsettled: 1}, true},
		"it has only started the work":         {core.Record{Lease: core.Lease{Fence: 5}, Standing: core.Standing{Report: core.Report{Phase: core.Working}}}, false},
		"it is suspended":                      {core.Record{Lease: core.Lease{Fence: 5}, Standing: core.Standing{Report: core.Report{Phase: core.Working, Reason: "Suspended"}}}, true},
		"it met one conflict":                  {core.Record{Lease: core.Lease{Fence: 5}, Attempts: 1, Prompt: true}, false},
		"it failed again":                      {core.Record{Lease: core.Lease{Fence: 6}, Attempts: 2, Prompt: true}, true},
	} {
		assert.Equal(t, tc.want, hasOutcome(before, tc.record), name)
	}
}

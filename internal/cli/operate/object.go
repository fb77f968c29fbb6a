package operate

import (
	"cmp"
	"slices"
	"time"

	"github.com/lullops/lull/internal/core"
)

// state is how an object stands, in one word.
type state string

const (
	failing state = "failing"
	waiting state = "waiting"
	overdue state = "overdue"
	paused  state = "paused"
	working state = "working"
	// idle is the state of a record whose runs say nothing of their object.
	idle  state = "idle"
	ready state = "ready"
)

// states has the worst first.
var states = []state{failing, waiting, overdue, paused, working, idle, ready}

func (s state) needsPerson() bool { return s == failing || s == waiting || s == overdue }

// objectStatus is what the table knows of one object.
type objectStatus struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`

	State   state     `json:"state"`
	Since   time.Time `json:"since,omitzero"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Plan    string    `json:"plan,omitempty"`

	LastSuccess time.Time `json:"lastSuccess,omitzero"`
	// NextAttempt is absent while the object waits for a change or a resume.
	NextAttempt time.Time `json:"nextAttempt,omitzero"`
	// LeasedUntil is in the past if the holder was cut short.
	LeasedUntil time.Time    `json:"leasedUntil,omitzero"`
	Failures    int          `json:"failures,omitempty"`
	LastError   string       `json:"lastError,omitempty"`
	Alarms      []core.Alarm `json:"alarms,omitempty"`
}

func (o objectStatus) key() core.Key {
	return core.Key{Cluster: o.Cluster, Namespace: o.Namespace, Kind: o.Kind, Name: o.Name}
}

func judgeObject(cluster core.Cluster, record core.Record, now time.Time) objectStatus {
	key, standing, halted := record.Key, record.Standing, cluster.Halts(record.Key)
	o := objectStatus{
		Cluster: key.Cluster, Namespace: key.Namespace, Kind: key.Kind, Name: key.Name,
		Since: standing.Since, Reason: standing.Reason, Message: standing.Message, Plan: standing.Plan,
		LastSuccess: standing.LastSuccess, NextAttempt: record.Due.UTC(), LeasedUntil: record.Lease.Until.UTC(),
		Failures: record.Attempts, LastError: record.LastError,
	}
	for _, trouble := range standing.Troubles(key, now, halted) {
		o.Alarms = append(o.Alarms, trouble.Alarm)
	}
	slices.Sort(o.Alarms)
	if record.Parked() {
		if o.NextAttempt = now.UTC(); halted {
			o.NextAttempt = time.Time{}
		}
	}

	switch {
	case len(o.Alarms) > 0 && standing.Phase != core.Failing:
		o.State, o.Reason, o.Since = failing, string(o.Alarms[0]), standing.Alarms[o.Alarms[0]]
	case len(o.Alarms) > 0:
		o.State = failing
	case halted:
		o.State, o.Since = paused, time.Time{}
		if pauses := cluster.PausesOf(key); len(pauses) > 0 {
			o.Since = pauses[0].Since
		}
	case standing.Phase == core.Failing:
		o.State = failing
	case standing.Phase == core.Waiting:
		o.State = waiting
	case !o.NextAttempt.IsZero() && now.Sub(o.NextAttempt) > core.OverdueAfter:
		o.State, o.Since, o.Reason, o.Message = overdue, o.NextAttempt, string(core.WorkOverdue), record.LastError
	case record.Attempts > 0 && standing.Phase != core.Working:
		o.State, o.Since, o.Reason, o.Message = working, time.Time{}, "Retrying", record.LastError
	case standing.Phase == core.Ready:
		o.State = ready
	case standing.Phase == core.Working || !record.Due.IsZero() && !record.AwaitsRecheck():
		o.State = working
	default:
		o.State = idle
	}
	return o
}

func worstFirst(a, b objectStatus) int {
	return cmp.Or(
		cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State)),
		cmp.Compare(a.key().String(), b.key().String()),
	)
}

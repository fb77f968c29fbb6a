package core

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

// Scope is a cluster, a namespace in it or, with a Kind, one object.
type Scope Key

// Covers reports whether a record lies in the scope. A feed lies in none: it goes on noting what
// changes.
func (s Scope) Covers(key Key) bool {
	if s.Kind != "" {
		return Key(s) == key
	}
	return !key.isFeed() && s.Cluster == key.Cluster && (s.Namespace == "" || s.Namespace == key.Namespace)
}

func (s Scope) String() string {
	switch {
	case s.Kind != "":
		return s.Kind + " " + strings.TrimPrefix(s.Namespace+"/"+s.Name, "/") + " in cluster " + s.Cluster
	case s.Namespace != "":
		return "namespace " + s.Namespace + " in cluster " + s.Cluster
	}
	return "cluster " + s.Cluster
}

// Pause is a person's order to start nothing new in a scope.
type Pause struct {
	Scope  Scope     `json:"-"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

// PausesOf lists the pauses that cover a record.
func (c Cluster) PausesOf(key Key) []Pause {
	return slices.DeleteFunc(slices.Clone(c.Pauses), func(p Pause) bool { return !p.Scope.Covers(key) })
}

// Halts reports whether a record is to start nothing new: it is paused, or its namespace is being
// released.
func (c Cluster) Halts(key Key) bool {
	return c.Drains(key.Namespace) || slices.ContainsFunc(c.Pauses, func(p Pause) bool { return p.Scope.Covers(key) })
}

// Settler is a Reconciler that can have work open between runs.
type Settler interface {
	// Settle takes the place of Reconcile while the record is halted. It sees through what is open
	// and starts nothing. It returns WaitForChange once nothing is left. The record keeps its causes,
	// its interests and, unless Settle makes a report, its standing; Reconcile follows at the resume.
	Settle(ctx context.Context, run *Run) (Next, error)
}

// parked is the due time of a halted record that has nothing open. It is in the past, so each
// tick's one query still sees the record, and takes it up once it is no longer halted. A resume
// thus has no wake-up to deliver, and cannot lose one.
var parked = time.UnixMicro(1)

// Parked reports whether the record has come to rest under a pause, and is owed a run.
func (r Record) Parked() bool { return r.Due.Equal(parked) }

// halt gives the reconciler for a run of a halted record, and reports whether it does any work.
func (r *Run) halt(usual Reconciler) (_ Reconciler, works bool) {
	r.Halted = true
	r.KeepInterests()
	if settler, ok := usual.(Settler); ok {
		return ReconcilerFunc(settler.Settle), true
	}
	for alarm := range r.record.Standing.Alarms {
		r.Raise(alarm)
	}
	return ReconcilerFunc(func(context.Context, *Run) (Next, error) { return WaitForChange(), nil }), false
}

// owedCauses are those that a halted run passes on to the first run after the resume.
func (r *Run) owedCauses() Causes {
	owed := Causes{}
	maps.Copy(owed, r.record.Causes)
	if r.Recovered {
		owed[repairCause] = ""
	}
	return owed
}

package operate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lullops/lull/internal/core"
)

// trouble is what keeps lull from serving a whole cluster.
type trouble string

const (
	unreachable trouble = "unreachable"
	// silent means that no tick has read the cluster lately, though none has failed to.
	silent trouble = "silent"
	// unusable means that the cluster's items in the table cannot be read or are invalid.
	unusable trouble = "unusable"
)

// silentAfter is well over the longest pass of a feed, which is a lingering one of two ticks.
const silentAfter = 5 * core.Tick

// clusterProblem is one trouble of one cluster, and the functions that have it.
type clusterProblem struct {
	Cluster   string    `json:"cluster"`
	Trouble   trouble   `json:"trouble"`
	Functions []string  `json:"functions"`
	Since     time.Time `json:"since,omitzero"`
	Message   string    `json:"message"`
}

// pauseStatus is a pause, or a release that is under way.
type pauseStatus struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name,omitempty"`
	core.Pause
	Releasing bool `json:"releasing,omitempty"`
}

// haltsOf lists a cluster's pauses and releases.
func haltsOf(cluster core.Cluster) (halts []pauseStatus) {
	for _, p := range cluster.Pauses {
		halts = append(halts, pauseStatus{Cluster: cluster.Name, Namespace: p.Scope.Namespace, Kind: p.Scope.Kind, Name: p.Scope.Name, Pause: p})
	}
	for _, namespace := range cluster.Draining {
		pause := core.Pause{Scope: core.Scope{Cluster: cluster.Name, Namespace: namespace}, Reason: "it is being released"}
		halts = append(halts, pauseStatus{Cluster: cluster.Name, Namespace: namespace, Pause: pause, Releasing: true})
	}
	return halts
}

// shelf is what one function keeps of one cluster.
type shelf struct {
	cluster  core.Cluster
	function string
	records  []core.Record
	err      error
}

// problem judges the cluster by the function's feed. It returns nil if all is well.
func (s shelf) problem(now time.Time) *clusterProblem {
	var record core.Record
	if i := slices.IndexFunc(s.records, func(r core.Record) bool { return r.Key == core.FeedKey(s.cluster.Name) }); i >= 0 {
		record = s.records[i]
	}
	feed := record.Standing
	p := &clusterProblem{Cluster: s.cluster.Name, Functions: []string{s.function}}
	switch err := cmp.Or(s.cluster.Validate(), s.err); {
	case err != nil:
		p.Trouble, p.Message = unusable, err.Error()
	case feed.Phase == core.Failing:
		p.Trouble, p.Since, p.Message = unreachable, feed.Since, feed.Message
	case feed.LastSuccess.IsZero() && record.Lease.Until.After(now) && record.Unsettled == 1:
		return nil // Its first pass is under way, and one that lingers lasts a minute.
	case feed.LastSuccess.IsZero():
		p.Trouble, p.Message = silent, "no tick has read it yet"
	case now.Sub(feed.LastSuccess) > silentAfter:
		p.Trouble, p.Since, p.Message = silent, feed.LastSuccess, "no tick has read it since"
	default:
		return nil
	}
	return p
}

// view narrows the fleet. An empty namespace or kind means all.
type view struct {
	namespace, kind string
	// all lists every object, where otherwise most are only counted.
	all bool
}

func (v view) shows(namespace, kind string) bool {
	return (v.namespace == "" || v.namespace == namespace) && (v.kind == "" || v.kind == kind)
}

// touches reports whether a scope can hold anything that the view shows.
func (v view) touches(scope core.Scope) bool {
	if scope.Kind != "" {
		return v.shows(scope.Namespace, scope.Kind)
	}
	return scope.Namespace == "" || v.shows(scope.Namespace, v.kind)
}

// fleet is how all the clusters stand.
type fleet struct {
	Clusters []string         `json:"clusters"`
	Problems []clusterProblem `json:"clusterProblems"`
	Objects  []objectStatus   `json:"objects"`
	Pauses   []pauseStatus    `json:"pauses"`
	// Counts includes the objects that are not listed.
	Counts map[state]int `json:"counts"`
}

func judgeFleet(shelves []shelf, v view, now time.Time) fleet {
	f := fleet{Clusters: []string{}, Problems: []clusterProblem{}, Objects: []objectStatus{}, Pauses: []pauseStatus{}, Counts: map[state]int{}}
	for _, s := range shelves {
		if !slices.Contains(f.Clusters, s.cluster.Name) {
			f.Clusters = append(f.Clusters, s.cluster.Name)
			f.Pauses = append(f.Pauses, slices.DeleteFunc(haltsOf(s.cluster), func(p pauseStatus) bool { return !v.touches(p.Scope) })...)
		}
		problem := s.problem(now)
		if problem != nil {
			f.addProblem(*problem)
		}
		for _, o := range s.objects(v, now) {
			f.Counts[o.State]++
			// All the work of a cluster that is down becomes overdue, and would bury the rest.
			if v.all || o.State.needsPerson() && (o.State != overdue || problem == nil) {
				f.Objects = append(f.Objects, o)
			}
		}
	}
	slices.SortFunc(f.Objects, worstFirst)
	return f
}

func (s shelf) objects(v view, now time.Time) (objects []objectStatus) {
	for _, record := range s.records {
		if key := record.Key; key != core.FeedKey(key.Cluster) && s.cluster.Serves(key) && v.shows(key.Namespace, key.Kind) {
			objects = append(objects, judgeObject(s.cluster, record, now))
		}
	}
	return objects
}

// addProblem tells once of a trouble that several functions have.
func (f *fleet) addProblem(p clusterProblem) {
	i := slices.IndexFunc(f.Problems, func(other clusterProblem) bool { return other.Cluster == p.Cluster && other.Trouble == p.Trouble })
	if i < 0 {
		f.Problems = append(f.Problems, p)
		return
	}
	f.Problems[i].Functions = append(f.Problems[i].Functions, p.Functions...)
}

func (f fleet) needsPerson() bool {
	return len(f.Problems) > 0 || slices.ContainsFunc(states, func(s state) bool { return s.needsPerson() && f.Counts[s] > 0 })
}

func (p clusterProblem) String() string {
	return "cluster " + p.Cluster + " is " + string(p.Trouble) + " for " + strings.Join(p.Functions, ", ") + ": " + p.Message
}

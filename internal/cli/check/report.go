package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lullops/lull/internal/cost"
	"github.com/lullops/lull/internal/inspect"
	"github.com/lullops/lull/internal/manifest"
)

// maxFindings is the most that are shown of one object.
const maxFindings = 50

// report is the result, as -o json gives it.
type report struct {
	Objects    []objectReport     `json:"objects"`
	Unreadable []manifest.Problem `json:"unreadable"`
	// Others counts the objects of kinds that are no concern of lull's.
	Others   int       `json:"others"`
	Estimate cost.Bill `json:"estimate"`
}

type objectReport struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	manifest.Place
	Verdict  inspect.Verdict `json:"verdict"`
	Findings []findingReport `json:"findings,omitempty"`
}

type findingReport struct {
	Verdict inspect.Verdict `json:"verdict"`
	Field   string          `json:"field,omitempty"`
	Line    int             `json:"line,omitempty"`
	Message string          `json:"message"`
}

func newReport(entries []*entry, others int, in source) report {
	r := report{Objects: []objectReport{}, Unreadable: append([]manifest.Problem{}, in.Problems...), Others: others}
	for _, e := range entries {
		object := objectReport{Kind: e.Ref.Kind.Name, Namespace: e.Ref.Namespace, Name: e.Ref.Name, Place: e.document.At(""), Verdict: e.verdict()}
		for _, f := range e.Findings[:min(len(e.Findings), maxFindings)] {
			object.Findings = append(object.Findings, findingReport{Verdict: f.Verdict, Field: f.Field, Line: e.document.At(f.Field).Line, Message: f.Message})
		}
		slices.SortStableFunc(object.Findings, func(a, b findingReport) int { return cmp.Compare(a.Line, b.Line) })
		if more := len(e.Findings) - maxFindings; more > 0 {
			object.Findings = append(object.Findings, findingReport{Verdict: object.Verdict, Message: fmt.Sprintf("and %d more: mend these first", more)})
		}
		r.Objects = append(r.Objects, object)
	}
	r.Estimate = cost.Estimate(usageOf(entries, in.live))
	return r
}

// usageOf adds up the work of the objects that lull would serve.
func usageOf(entries []*entry, live bool) cost.Usage {
	usage := cost.Usage{Clusters: 1}
	for _, e := range entries {
		times := cost.Times(e.Load.Every) * max(e.Load.Copies, 1)
		switch {
		case e.verdict().Fails(), live && e.Load.Copies > 0: // A cluster has the copies themselves.
		case e.Load.Plans:
			usage.Plans += times
		default:
			usage.Refreshes += times
			usage.SecretReads += times * e.Load.PaidReads
		}
	}
	return usage
}

func (r report) fails() bool {
	return len(r.Unreadable) > 0 || slices.ContainsFunc(r.Objects, func(o objectReport) bool { return o.Verdict.Fails() })
}

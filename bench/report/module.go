package report

// Module is a small module, from a new object to Ready.
const Module Work = "module"

// BareSeconds is the figure for the same module under tofu init, plan and apply.
const BareSeconds = "bareSeconds"

func overhead(s Sample) float64 { return s.Seconds - s.Figures[BareSeconds] }

func (r Results) moduleVerdict() Verdict {
	return atMost("A small module, from a new object to Ready", "at most 2 s more than bare tofu", r.Of(Module, Lull).Each(overhead).Median(), 2, "%s s more")
}

func (r Results) moduleTable() Table {
	table := Table{Name: "module", Header: []string{"Runs", "Through lull, s", "Bare tofu, s", "Difference, s", "Calls"}}
	if s := r.Of(Module, Lull); len(s) > 0 {
		table.Lines = [][]string{{thousands(len(s)), spread(s.Seconds()), spread(s.Figure(BareSeconds)), spread(s.Each(overhead)), spread(s.Each(allCalls))}}
	}
	return table
}

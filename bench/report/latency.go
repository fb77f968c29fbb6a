package report

// The works that are a series of events, each timed until a Secret has the right content.
const (
	Rotation              Work = "rotation"
	RotationDelayed       Work = "rotation-delayed"
	ApplyLingering        Work = "linger"
	ApplyLingeringDelayed Work = "linger-delayed"
	ApplyRung             Work = "doorbell"
	ApplyRungAgain        Work = "doorbell-again"
)

const (
	rotated = "A secret rotated, until its Secret follows"
	applied = "A manifest applied, until its Secret exists"
)

func (r Results) latencyVerdicts() []Verdict {
	p95 := func(work Work) float64 { return r.Of(work, Lull).Latencies().Percentile(95) }
	return []Verdict{
		atMost(rotated, "p95 under 0.5 s", p95(Rotation), 0.5, "%s s"),
		atMost(applied, "p95 under 0.3 s, lingering", p95(ApplyLingering), 0.3, "%s s"),
		atMost(applied, "p95 under 1 s, by doorbell", p95(ApplyRung), 1, "%s s"),
	}
}

// cpuForEach is the CPU seconds for one event of a series.
func cpuForEach(s Sample) float64 { return s.CPUSeconds() / float64(len(s.Latencies)) }

func (r Results) latencyTable() Table {
	table := Table{Name: "latency", Header: []string{"Work", "Case", "Samples", "Median, s", "p95, s", "Worst, s", "CPU for each, ms"}}
	for _, line := range []struct {
		work        Work
		title, when string
	}{
		{Rotation, rotated, "by its event"},
		{RotationDelayed, rotated, "the same, 10 ms added to each call"},
		{ApplyLingering, applied, "lingering"},
		{ApplyLingeringDelayed, applied, "the same, 10 ms added to each call"},
		{ApplyRung, applied, "by a cold doorbell, with sync not running"},
		{ApplyRungAgain, applied, "by doorbell, with sync still on the feed"},
	} {
		samples := r.Of(line.work, Lull)
		if latencies := samples.Latencies(); len(latencies) > 0 {
			table.Lines = append(table.Lines, []string{
				line.title, line.when, thousands(len(latencies)),
				number(latencies.Median()), number(latencies.Percentile(95)), number(latencies.Max()), number(samples.Each(cpuForEach).Median() * 1000),
			})
		}
	}
	return table
}

package report

import (
	"math"

	"github.com/lullops/lull/internal/cost"
)

// memoryTable computes what sync would take in Lambda, whose share of a core follows its memory. Each
// time is the measured one, with 10 ms added to each call, plus what its CPU time would grow by.
func (r Results) memoryTable() Table {
	table := Table{Name: "memory", Header: []string{
		"Memory, MB", "Share of a core", "A rotation, p95, s", "A manifest, lingering, p95, s", "1,000 secrets without copies, s", "Lingering, a month",
	}}
	if len(r.Of(ApplyLingeringDelayed, Lull)) == 0 {
		return table
	}
	for _, memory := range []int{128, 256, 512, 1024, cost.FullCPUMemoryMB} {
		slowdown := cost.Slowdown(memory)
		p95 := func(work Work) float64 {
			samples := r.Of(work, Lull)
			return samples.Latencies().Percentile(95) + samples.Each(cpuForEach).Median()*(slowdown-1)
		}
		// A backlog's runs overlap, so it takes the longer of its waiting and its computing.
		backlog := r.Of(SecretsDelayed, Lull)
		cleared := max(backlog.Seconds().Median(), backlog.CPUSeconds().Median()*slowdown)
		table.Lines = append(table.Lines, []string{
			thousands(memory), number(1 / slowdown), ifMeasured(p95(RotationDelayed)), ifMeasured(p95(ApplyLingeringDelayed)),
			ifMeasured(cleared), dollars(cost.Lingering(memory)),
		})
	}
	return table
}

func ifMeasured(figure float64) string {
	if math.IsNaN(figure) {
		return ""
	}
	return number(figure)
}

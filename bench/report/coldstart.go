package report

// ColdStart is the work of starting a function under the runtime emulator.
func ColdStart(function string) Work { return Work("cold-start-" + function) }

// BinaryBytes is the figure for the size of its stripped binary.
const BinaryBytes = "binaryBytes"

var functions = []string{"stamp", "plan", "sync", "runner", "doorbell"}

func megabytes(s Sample) float64 { return s.Figures[BinaryBytes] / 1e6 }

func medianMillis(s Sample) float64 { return Values(s.Latencies).Median() * 1000 }

func (r Results) coldStartVerdicts() []Verdict {
	const title = "A cold start under the runtime emulator"
	var all []Work
	for _, function := range functions {
		all = append(all, ColdStart(function))
	}
	return []Verdict{
		atMost(title, "under 100 ms to the handler", r.worst(medianMillis, all...), 100, "%s ms for the slowest function"),
		atMost(title, "stamp and sync each under 35 MB", r.worst(megabytes, ColdStart("stamp"), ColdStart("sync")), 35, "%s MB for the larger"),
	}
}

func (r Results) coldStartTable() Table {
	table := Table{Name: "cold-start", Header: []string{"Function", "Starts", "To the handler, ms", "Stripped, MB"}}
	for _, function := range functions {
		samples := r.Of(ColdStart(function), Lull)
		var millis Values
		for _, latency := range samples.Latencies() {
			millis = append(millis, latency*1000)
		}
		if len(millis) > 0 {
			table.Lines = append(table.Lines, []string{function, thousands(len(millis)), spread(millis), spread(samples.Each(megabytes))})
		}
	}
	return table
}

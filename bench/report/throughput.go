package report

import (
	"iter"
	"math"
)

// The works in which a contender starts with a backlog of new objects.
const (
	Secrets        Work = "secrets"
	SecretsDelayed Work = "secrets-delayed"
	ManySecrets    Work = "secrets-10k"
	Runnables      Work = "runnables"
)

var backlogs = []struct {
	work  Work
	title string
}{
	{Secrets, "ExternalSecrets"},
	{SecretsDelayed, "ExternalSecrets, 10 ms added to each call"},
	{ManySecrets, "ExternalSecrets"},
	{Runnables, "Runnables"},
}

func (r Results) throughputVerdicts() []Verdict {
	const (
		secrets   = "1,000 new ExternalSecrets"
		delayed   = "The same, 10 ms added to each call"
		many      = "10,000 new ExternalSecrets"
		runnables = "1,000 new Runnables"
	)
	lull := r.Of(Secrets, Lull)
	growth := r.compare(ManySecrets, Secrets, func(many, few Samples) float64 { return many.Seconds().Median() / few.Seconds().Median() })
	return []Verdict{
		asFast(secrets, "1.5 times as fast as ESO with 16 workers", r.speedup(Secrets, ESOTuned), 1.5),
		asFast(secrets, "3 times as fast as ESO's defaults", r.speedup(Secrets, ESO), 3),
		atMost(secrets, "a third of ESO's CPU", lull.CPUSeconds().Median()/r.leastCPU(Secrets, ESO, ESOTuned), 1.0/3, "%s of it"),
		atMost(secrets, "64 MiB per process", lull.PeakMiB().Max(), 64, "%s MiB"),
		asFast(delayed, "1.5 times as fast as ESO with 16 workers", r.speedup(SecretsDelayed, ESOTuned), 1.5),
		asFast(delayed, "3 times as fast as ESO's defaults", r.speedup(SecretsDelayed, ESO), 3),
		atMost(many, "at most 11 times as long as 1,000", growth, 11, "%s times as long"),
		atMost(many, "96 MiB per process", r.Of(ManySecrets, Lull).PeakMiB().Max(), 96, "%s MiB"),
		asFast(runnables, "8 times as fast as Cartographer's defaults", r.speedup(Runnables, Cartographer), 8),
	}
}

func (r Results) speedup(work Work, peer Contender) float64 {
	return r.Of(work, peer).Seconds().Median() / r.Of(work, Lull).Seconds().Median()
}

// leastCPU is that of the thriftiest of the peers that were measured, which is the hardest to beat.
func (r Results) leastCPU(work Work, peers ...Contender) float64 {
	var medians Values
	for _, peer := range peers {
		if median := r.Of(work, peer).CPUSeconds().Median(); !math.IsNaN(median) {
			medians = append(medians, median)
		}
	}
	return medians.Min()
}

// backlogs yields the title and the samples of each contender at each of those works.
func (r Results) backlogs() iter.Seq2[string, Samples] {
	return func(yield func(string, Samples) bool) {
		for _, backlog := range backlogs {
			for _, contender := range []Contender{Lull, ESOTuned, ESO, Cartographer} {
				samples := r.Of(backlog.work, contender)
				if len(samples) > 0 && !yield(thousands(samples[0].Objects)+" "+backlog.title, samples) {
					return
				}
			}
		}
	}
}

// backlogTable has a line for each contender at each work.
func (r Results) backlogTable(name string, columns ...column) Table {
	table := Table{Name: name, Header: []string{"Work", "Contender"}}
	for _, column := range columns {
		table.Header = append(table.Header, column.title)
	}
	for title, samples := range r.backlogs() {
		line := []string{title, string(samples[0].Contender)}
		for _, column := range columns {
			line = append(line, column.cell(samples))
		}
		table.Lines = append(table.Lines, line)
	}
	return table
}

type column struct {
	title string
	cell  func(Samples) string
}

func medianColumn(title string, figure func(Sample) float64) column {
	return column{title, func(s Samples) string { return number(s.Each(figure).Median()) }}
}

func countColumn(title string, count func(Calls) int) column {
	return medianColumn(title, func(s Sample) float64 { return float64(count(s.Calls)) })
}

func serverColumn(title, server string) column {
	return medianColumn(title, func(s Sample) float64 { return s.Servers[server] })
}

// Harness is the name among Usage.Servers of the benchmark's own process, which holds the proxies.
const Harness = "harness"

func (r Results) throughputTables() []Table {
	return []Table{
		r.backlogTable("throughput",
			column{"Rounds", func(s Samples) string { return thousands(len(s)) }},
			column{"Time, s", func(s Samples) string { return spread(s.Seconds()) }},
			column{"CPU, s", func(s Samples) string { return spread(s.CPUSeconds()) }},
			column{"Processes", func(s Samples) string {
				return spread(s.Each(func(s Sample) float64 { return float64(len(s.Processes)) }))
			}},
			column{"Largest, MiB", func(s Samples) string { return spread(s.PeakMiB()) }},
		),
		r.backlogTable("calls",
			countColumn("Cluster writes", func(c Calls) int { return c.ClusterWrites }),
			countColumn("Cluster reads", func(c Calls) int { return c.ClusterReads }),
			countColumn("Secrets Manager", func(c Calls) int { return c.SecretsManager }),
			countColumn("DynamoDB", func(c Calls) int { return c.DynamoDB }),
		),
		r.backlogTable("servers",
			medianColumn("Its own CPU, s", Sample.CPUSeconds),
			serverColumn("moto", "moto"),
			serverColumn("API server", "kube-apiserver"),
			serverColumn("etcd", "etcd"),
			serverColumn("Controller manager", "kube-controller-manager"),
			serverColumn("Harness", Harness),
		),
	}
}

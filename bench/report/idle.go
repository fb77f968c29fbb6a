package report

import "math"

// The works in which nothing is due. Few and Many are sync's, with 100 and 10,000 ExternalSecrets.
const (
	IdleStamp     Work = "idle-stamp"
	IdlePlan      Work = "idle-plan"
	IdleFew       Work = "idle-sync"
	IdleMany      Work = "idle-sync-10k"
	LingeringFew  Work = "idle-lingering"
	LingeringMany Work = "idle-lingering-10k"
)

func allCalls(s Sample) float64      { return float64(s.Calls.Total()) }
func tableCalls(s Sample) float64    { return float64(s.Calls.DynamoDB) }
func clusterReads(s Sample) float64  { return float64(s.Calls.ClusterReads) }
func clusterWrites(s Sample) float64 { return float64(s.Calls.ClusterWrites) }
func cpuMillis(s Sample) float64     { return s.CPUSeconds() * 1000 }

// untimedCalls leaves out the calls for the feed's own record, whose number follows the length of a handover.
func untimedCalls(s Sample) float64 {
	return allCalls(s) - float64(s.Calls.ByOperation["dynamodb GetItem"]+s.Calls.ByOperation["dynamodb UpdateItem"])
}

func more(figure func(Sample) float64) func(many, few Samples) float64 {
	return func(many, few Samples) float64 { return many.Each(figure).Median() - few.Each(figure).Median() }
}

func (r Results) idleVerdicts() []Verdict {
	const idle = "An idle minute, with 100 objects and with 10,000"
	ticks := []Work{IdleStamp, IdlePlan, IdleFew, IdleMany}
	return []Verdict{
		atMost(idle, "the same calls in sync's median tick", r.compare(IdleMany, IdleFew, more(allCalls)), 0, "%s more"),
		atMost(idle, "the same when lingering, timed polls and saves aside", r.compare(LingeringMany, LingeringFew, more(untimedCalls)), 0, "%s more"),
		atMost(idle, "no cluster write", r.worst(clusterWrites, append(ticks, LingeringFew, LingeringMany)...), 0, "%s"),
		atMost(idle, "at most 6 DynamoDB calls, not lingering", r.worst(tableCalls, ticks...), 6, "%s"),
		atMost(idle, "under 50 ms of CPU, not lingering", r.worst(cpuMillis, ticks...), 50, "%s ms"),
	}
}

// worst is the greatest figure of any sample of the works, or NaN if one of them was not measured.
func (r Results) worst(figure func(Sample) float64, works ...Work) float64 {
	worst := math.Inf(-1)
	for _, work := range works {
		worst = max(worst, r.Of(work, Lull).Each(figure).Max())
	}
	return worst
}

func (r Results) idleTable() Table {
	table := Table{Name: "idle", Header: []string{"Function", "Objects", "Minutes", "DynamoDB calls", "Cluster reads", "Cluster writes", "Other calls", "CPU, ms"}}
	other := func(s Sample) float64 { return float64(s.Calls.SecretsManager + s.Calls.Other) }
	for _, line := range []struct {
		work            Work
		function, kinds string
	}{
		{IdleStamp, "stamp", "Runnables"},
		{IdlePlan, "plan", "Terraform objects, suspended"},
		{IdleFew, "sync", "ExternalSecrets"},
		{IdleMany, "sync", "ExternalSecrets"},
		{LingeringFew, "sync, lingering", "ExternalSecrets"},
		{LingeringMany, "sync, lingering", "ExternalSecrets"},
	} {
		if s := r.Of(line.work, Lull); len(s) > 0 {
			table.Lines = append(table.Lines, []string{
				line.function, thousands(s[0].Objects) + " " + line.kinds, thousands(len(s)),
				spread(s.Each(tableCalls)), spread(s.Each(clusterReads)), spread(s.Each(clusterWrites)), spread(s.Each(other)), spread(s.Each(cpuMillis)),
			})
		}
	}
	return table
}

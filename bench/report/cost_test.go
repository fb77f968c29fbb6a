package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnHourIsPricedAsAMonthOfThem(t *testing.T) {
	for name, tc := range map[string]struct {
		hour Sample
		want float64
	}{
		"a thousand secrets read":  {Sample{Figures: map[string]float64{SecretReads: 1000}}, 3.60},
		"index writes are writes":  {Sample{Figures: map[string]float64{WriteUnits: 1000, IndexWriteUnits: 1000}}, 0.90},
		"CloudWatch is kept apart": {Sample{Figures: map[string]float64{Metrics: 10, Alarms: 10}}, 0},
		"an hour of waiting":       {Sample{Usage: Usage{Invocations: []Invocation{{"sync", 3600, 128}}}}, 4.32},
		"an hour of computing is paid at a whole CPU": {
			Sample{Usage: Usage{Invocations: []Invocation{{"sync", 3600, 128}}, Processes: []Process{{Name: "sync", CPUSeconds: 3600}}}}, 4.32 * 1769 / 128,
		},
	} {
		assert.InDelta(t, tc.want, monthly(tc.hour), 0.01, name)
	}
}

func TestAnIdleTargetIsJudgedByTheWorstMinuteOfEveryWork(t *testing.T) {
	minute := func(work Work, tableCalls int) Sample {
		return Sample{Work: work, Contender: Lull, Usage: Usage{Calls: Calls{DynamoDB: tableCalls}}}
	}
	few := []Sample{minute(IdleStamp, 5), minute(IdlePlan, 5), minute(IdleFew, 5)}
	for want, many := range map[Outcome][]Sample{
		NotMeasured: nil,
		Met:         {minute(IdleMany, 5)},
		Missed:      {minute(IdleMany, 5), minute(IdleMany, 5), minute(IdleMany, 7)},
	} {
		verdicts := Results{Rows: []Row{{Samples: few}, {Samples: many}}}.idleVerdicts()
		assert.Equal(t, want, verdicts[3].Outcome, verdicts[3].Target)
	}
}

func TestOneCostlyTickHidesNoGrowthOfTheIdleCalls(t *testing.T) {
	ticks := func(work Work, reads ...int) (row Row) {
		for _, n := range reads {
			row.Samples = append(row.Samples, Sample{Work: work, Contender: Lull, Usage: Usage{Calls: Calls{ClusterReads: n}}})
		}
		return row
	}
	for want, many := range map[string]Row{"met: 0 more": ticks(IdleMany, 6, 6, 6), "missed: 2 more": ticks(IdleMany, 8, 8, 8)} {
		assert.Equal(t, want, verdictOn(t, Results{Rows: []Row{ticks(IdleFew, 6, 6, 11), many}}, "the same calls in sync's median tick"))
	}
}

func TestLessMemoryStretchesOnlyTheTimeSpentComputing(t *testing.T) {
	applied := Sample{Work: ApplyLingeringDelayed, Contender: Lull, Latencies: []float64{0.2, 0.2}, Usage: Usage{Processes: []Process{{CPUSeconds: 0.04}}}}
	lines := Results{Rows: []Row{{Samples: []Sample{applied}}}}.memoryTable().Lines
	assert.Equal(t, []string{"256", "0.145", "", "0.318", "", "$8.64"}, lines[1])
	assert.Equal(t, "0.200", lines[len(lines)-1][3])
}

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
		assert.Equal(t, want, verdicts[0].Outcome, verdicts[0].Target)
		assert.Equal(t, want, verdicts[2].Outcome, verdicts[2].Target)
	}
}

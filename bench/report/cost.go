package report

import (
	"fmt"
	"time"

	"github.com/lullops/lull/internal/cost"
)

// Hour is one hour of a deployment by doorbell, in which each ExternalSecret is refreshed once.
const Hour Work = "hour"

// The figures that are billed. SecretReads counts each secret of a batch.
const (
	ReadUnits         = "readUnits"
	WriteUnits        = "writeUnits"
	IndexWriteUnits   = "indexWriteUnits"
	LargestWriteBytes = "largestWriteBytes"
	SecretReads       = "secretReads"
	LogBytes          = "logBytes"
	Metrics           = "metrics"
	Alarms            = "alarms"
	Dashboards        = "dashboards"
)

const (
	hoursInMonth   = float64(cost.Month / time.Hour)
	minutesInMonth = float64(cost.Month / time.Minute)
)

// recordWrites are those of a refresh that are billed by the size of its record: the lease and the release.
const recordWrites = 2

// charge is one line of a month's bill.
type charge struct {
	name         string
	count, price float64
}

func total(charges []charge) (dollars float64) {
	for _, c := range charges {
		dollars += c.count * c.price
	}
	return dollars
}

func tableCharges(s Sample, times float64) []charge {
	return []charge{
		{"DynamoDB write units, in the table", s.Figures[WriteUnits] * times, cost.PerWriteUnit},
		{"DynamoDB write units, in its indexes", s.Figures[IndexWriteUnits] * times, cost.PerWriteUnit},
		{"DynamoDB read units", s.Figures[ReadUnits] * times, cost.PerReadUnit},
	}
}

func charges(hour Sample) []charge {
	return append(tableCharges(hour, hoursInMonth),
		charge{"Secrets read", hour.Figures[SecretReads] * hoursInMonth, cost.PerSecretsCall},
		charge{"Lambda invocations", float64(len(hour.Invocations)) * hoursInMonth, cost.PerInvocation},
		charge{"Lambda GB-seconds", gbSeconds(hour.Usage) * hoursInMonth, cost.PerGBSecond},
	)
}

func monitoringCharges(hour Sample) []charge {
	return []charge{
		{"CloudWatch metrics", hour.Figures[Metrics], cost.PerMetric},
		{"CloudWatch alarms", hour.Figures[Alarms], cost.PerAlarm},
		{"CloudWatch dashboards", hour.Figures[Dashboards], cost.PerDashboard},
		{"CloudWatch logs, GB", hour.Figures[LogBytes] * hoursInMonth / (1 << 30), cost.PerLogGB},
	}
}

// gbSeconds adds to the invocations' time what their processes would have waited for their share of a CPU.
func gbSeconds(u Usage) (sum float64) {
	memoryMB := map[string]int{}
	for _, invocation := range u.Invocations {
		memoryMB[invocation.Function] = invocation.MemoryMB
		sum += cost.GBSeconds(invocation.Seconds, 0, invocation.MemoryMB)
	}
	for _, process := range u.Processes {
		if memory, invoked := memoryMB[process.Name]; invoked {
			sum += cost.GBSeconds(0, process.CPUSeconds, memory)
		}
	}
	return sum
}

func monthly(hour Sample) float64 { return total(charges(hour)) }

func (r Results) costVerdict() Verdict {
	return atMost("1,000 secrets, hourly, by doorbell", "under $8 a month, CloudWatch aside", r.Of(Hour, Lull).Each(monthly).Max(), 8, "$%s")
}

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

func (r Results) costTables() []Table {
	bill := Table{Name: "bill", Header: []string{"Item", "In a month", "Price"}}
	comparison := Table{Name: "cost", Header: []string{"Freshness", "lull", "With CloudWatch", "A controller, besides its pod"}}
	if hours := r.Of(Hour, Lull); len(hours) > 0 {
		hour := hours[len(hours)-1]
		bill.Lines = append(billLines("All but CloudWatch", charges(hour)), billLines("CloudWatch", monitoringCharges(hour))...)
		comparison.Lines = comparisonLines(hour, r.Of(LingeringFew, Lull))
	}
	return []Table{bill, comparison}
}

func billLines(sum string, charges []charge) (lines [][]string) {
	for _, c := range charges {
		lines = append(lines, []string{c.name, number(c.count), dollars(c.count * c.price)})
	}
	return append(lines, []string{"**" + sum + "**", "", "**" + dollars(total(charges)) + "**"})
}

// comparisonLines prices the same freshness both ways. A controller only polls, and pays for each read.
func comparisonLines(hour Sample, lingering Samples) [][]string {
	base, reads := monthly(hour), float64(hour.Objects)*cost.PerSecretsCall
	line := func(freshness string, lull, controller float64) []string {
		return []string{freshness, dollars(lull), dollars(lull + total(monitoringCharges(hour))), dollars(controller)}
	}
	lines := [][]string{
		line("A rotation within the hour: both poll", base, reads*hoursInMonth),
		line("A rotation within a minute: lull by its event, a controller by polling", base, reads*minutesInMonth),
		line("Hourly, with names so long that each record is over 1 KB", base+float64(hour.Objects)*hoursInMonth*recordWrites*cost.PerWriteUnit, reads*hoursInMonth),
	}
	if len(lingering) > 0 && len(lingering[0].Invocations) > 0 {
		extra := cost.Lingering(lingering[0].Invocations[0].MemoryMB) + total(tableCharges(lingering[0], minutesInMonth))
		lines = append(lines,
			line("Hourly, and a deleted Secret back at once: lingering, with only sync deployed", base+extra, reads*hoursInMonth),
			line("The same, with all three jobs lingering", base+3*extra, reads*hoursInMonth),
		)
	}
	return append(lines, line("Hourly, in a private cluster with no NAT yet", base+cost.PerNAT, reads*hoursInMonth))
}

package report

import (
	"fmt"
	"math"
	"slices"
)

// Outcome is whether a target holds.
type Outcome string

// The outcomes.
const (
	Met         Outcome = "met"
	Missed      Outcome = "missed"
	NotMeasured Outcome = "not measured"
	// Trial is the outcome of every target that was measured at another size than it names.
	Trial Outcome = "trial"
)

// Verdict is one line of the table of targets.
type Verdict struct {
	Work, Target, Measured string
	Outcome                Outcome
}

// judge makes a verdict on a figure, which is NaN if it was not measured. The layout has one %s for it.
func judge(work, target string, figure float64, layout string, holds bool) Verdict {
	verdict := Verdict{Work: work, Target: target, Measured: fmt.Sprintf(layout, number(figure)), Outcome: Missed}
	switch {
	case math.IsNaN(figure):
		verdict.Measured, verdict.Outcome = "", NotMeasured
	case holds:
		verdict.Outcome = Met
	}
	return verdict
}

func asFast(work, target string, speedup, least float64) Verdict {
	return judge(work, target, speedup, "%s times as fast", speedup >= least)
}

func atMost(work, target string, figure, most float64, layout string) Verdict {
	return judge(work, target, figure, layout, figure <= most)
}

// Verdicts judges every target.
func (r Results) Verdicts() []Verdict {
	full := Results{Rows: slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Trial })}
	verdicts := r.allVerdicts()
	for i, verdict := range full.allVerdicts() {
		if verdict != verdicts[i] {
			verdicts[i].Outcome = Trial
		}
	}
	return verdicts
}

// allVerdicts has the same lines whatever was measured.
func (r Results) allVerdicts() []Verdict {
	return slices.Concat(
		r.throughputVerdicts(),
		r.latencyVerdicts(),
		r.idleVerdicts(),
		[]Verdict{r.moduleVerdict()},
		r.coldStartVerdicts(),
		[]Verdict{r.costVerdict()},
	)
}

// number gives a figure three significant digits, or all that come before the point.
func number(figure float64) string {
	switch size := math.Abs(figure); {
	case size >= 1000:
		return thousands(int(math.Round(figure)))
	case size >= 99.95 || figure == math.Trunc(figure):
		return fmt.Sprintf("%.0f", figure)
	case size >= 9.995:
		return fmt.Sprintf("%.1f", figure)
	case size >= 0.9995:
		return fmt.Sprintf("%.2f", figure)
	default:
		return fmt.Sprintf("%.3f", figure)
	}
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

// spread gives the median of some values, and their range if they differ.
func spread(values Values) string {
	if len(values) == 0 {
		return ""
	}
	least, most := number(values.Min()), number(values.Max())
	if least == most {
		return least
	}
	return fmt.Sprintf("%s (%s–%s)", number(values.Median()), least, most)
}

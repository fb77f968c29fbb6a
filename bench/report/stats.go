package report

import (
	"math"
	"slices"
)

// Samples are the rounds of one contender at one work.
type Samples []Sample

// Values are figures of one kind. A statistic of none is NaN, and so is whatever is computed from it.
type Values []float64

// Each returns one figure of every sample.
func (s Samples) Each(figure func(Sample) float64) (values Values) {
	for _, sample := range s {
		values = append(values, figure(sample))
	}
	return values
}

// Seconds returns each round's time.
func (s Samples) Seconds() Values { return s.Each(func(s Sample) float64 { return s.Seconds }) }

// CPUSeconds returns each round's CPU time.
func (s Samples) CPUSeconds() Values { return s.Each(Sample.CPUSeconds) }

// PeakMiB returns each round's largest process.
func (s Samples) PeakMiB() Values { return s.Each(Sample.PeakMiB) }

// Latencies returns those of all rounds together.
func (s Samples) Latencies() (values Values) {
	for _, sample := range s {
		values = append(values, sample.Latencies...)
	}
	return values
}

// Figure returns one of the Figures, from the rounds that have it.
func (s Samples) Figure(name string) (values Values) {
	for _, sample := range s {
		if value, found := sample.Figures[name]; found {
			values = append(values, value)
		}
	}
	return values
}

// Median is the middle value, or the mean of the two in the middle.
func (v Values) Median() float64 {
	if len(v) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(v))
	return (sorted[(len(v)-1)/2] + sorted[len(v)/2]) / 2
}

// Percentile is the least value that p percent of the values do not exceed.
func (v Values) Percentile(p float64) float64 {
	if len(v) == 0 {
		return math.NaN()
	}
	rank := int(math.Ceil(p * float64(len(v)) / 100))
	return slices.Sorted(slices.Values(v))[max(rank, 1)-1]
}

// Min is the least value.
func (v Values) Min() float64 { return v.Percentile(0) }

// Max is the greatest value.
func (v Values) Max() float64 { return v.Percentile(100) }

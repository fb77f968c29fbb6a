// Package report holds the benchmark's results, and turns them into verdicts, tables and a chart.
// It starts nothing, and all but Load and Save are pure functions.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
)

const format = 1

// Results are the latest measurements of each row.
type Results struct {
	Format int   `json:"format"`
	Rows   []Row `json:"rows"`
}

// Row is all rounds of one row, from one run.
type Row struct {
	Name string `json:"name"`
	Origin
	Samples []Sample `json:"samples"`
}

// Origin says what was measured, where and when.
type Origin struct {
	Machine string `json:"machine"`
	Commit  string `json:"commit"`
	Date    string `json:"date"`
	// Trial marks a run with fewer or more objects than the targets name. It gets no verdict.
	Trial bool `json:"trial,omitempty"`
}

// Contender is who does the work.
type Contender string

// The contenders.
const (
	Lull         Contender = "lull"
	ESO          Contender = "ESO, defaults"
	ESOTuned     Contender = "ESO, 16 workers"
	Cartographer Contender = "Cartographer, defaults"
)

// Work names what a sample measures. A row may measure several.
type Work string

// Sample is one contender doing one work, once.
type Sample struct {
	Work      Work      `json:"work"`
	Contender Contender `json:"contender"`
	// Version and Flags are a peer's.
	Version string   `json:"version,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	Objects int      `json:"objects,omitempty"`
	// Seconds is how long the work took.
	Seconds float64 `json:"seconds,omitempty"`
	// Latencies are in seconds, for a work that is a series of events.
	Latencies []float64 `json:"latencies,omitempty"`
	// Figures holds what only this work measures. Each name ends in its unit.
	Figures map[string]float64 `json:"figures,omitempty"`
	// Flaw says what was wrong with a peer's result. A flaw in lull's ends the run instead.
	Flaw string `json:"flaw,omitempty"`
	Usage
}

// Usage is what was spent during a span of time.
type Usage struct {
	// Processes are the contender's.
	Processes []Process `json:"processes,omitempty"`
	// Servers has the CPU seconds of each server, and of the harness with its proxies.
	Servers map[string]float64 `json:"servers,omitempty"`
	Calls   Calls              `json:"calls,omitzero"`
	// Invocations are those that ended.
	Invocations []Invocation `json:"invocations,omitempty"`
}

// Process is one process's share of a Usage. Its peak is that of its whole life so far.
type Process struct {
	Name       string  `json:"name"`
	CPUSeconds float64 `json:"cpuSeconds"`
	PeakMiB    float64 `json:"peakMiB"`
}

// Invocation is one invocation of a function.
type Invocation struct {
	Function string  `json:"function"`
	Seconds  float64 `json:"seconds"`
	MemoryMB int     `json:"memoryMB"`
}

// Calls counts the calls through the proxy.
type Calls struct {
	ClusterReads   int `json:"clusterReads"`
	ClusterWrites  int `json:"clusterWrites"`
	DynamoDB       int `json:"dynamoDB"`
	SecretsManager int `json:"secretsManager"`
	Other          int `json:"other"`
	// ByOperation has keys such as "dynamodb Query" and "kubernetes create secrets".
	ByOperation map[string]int `json:"byOperation,omitempty"`
}

// Total is the number of all calls.
func (c Calls) Total() int {
	return c.ClusterReads + c.ClusterWrites + c.DynamoDB + c.SecretsManager + c.Other
}

// CPUSeconds is the sum over the contender's processes.
func (u Usage) CPUSeconds() (sum float64) {
	for _, process := range u.Processes {
		sum += process.CPUSeconds
	}
	return sum
}

// PeakMiB is the peak of the contender's largest process.
func (u Usage) PeakMiB() (peak float64) {
	for _, process := range u.Processes {
		peak = max(peak, process.PeakMiB)
	}
	return peak
}

// With returns the results with a row added, or put in the place of one of the same name.
func (r Results) With(row Row) Results {
	rows := slices.Clone(r.Rows)
	if i := slices.IndexFunc(rows, func(old Row) bool { return old.Name == row.Name }); i >= 0 {
		rows[i] = row
	} else {
		rows = append(rows, row)
	}
	return Results{Format: format, Rows: rows}
}

// Of returns a contender's samples of a work.
func (r Results) Of(work Work, contender Contender) (samples Samples) {
	for _, row := range r.Rows {
		for _, sample := range row.Samples {
			if sample.Work == work && sample.Contender == contender {
				samples = append(samples, sample)
			}
		}
	}
	return samples
}

// compare relates lull's samples of two works. It gives NaN unless they are from one commit on one machine.
func (r Results) compare(a, b Work, relation func(a, b Samples) float64) float64 {
	origins := map[[2]string]bool{}
	for _, row := range r.Rows {
		if slices.ContainsFunc(row.Samples, func(s Sample) bool { return s.Work == a || s.Work == b }) {
			origins[[2]string{row.Machine, row.Commit}] = true
		}
	}
	if len(origins) != 1 {
		return math.NaN()
	}
	return relation(r.Of(a, Lull), r.Of(b, Lull))
}

// Load reads a file of results. A missing file holds none.
func Load(path string) (Results, error) {
	results := Results{Format: format}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return results, nil
	}
	if err != nil {
		return Results{}, err
	}
	results.Format = 0
	if err := json.Unmarshal(text, &results); err != nil {
		return Results{}, fmt.Errorf("%s is not a file of results: %w", path, err)
	}
	if results.Format != format {
		return Results{}, fmt.Errorf("%s has format %d, and this benchmark reads format %d: choose another file", path, results.Format, format)
	}
	return results, nil
}

// Save writes the results to a file.
func (r Results) Save(path string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o600)
}

package main

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/lullops/lull"
	"github.com/lullops/lull/bench/report"
)

// logs holds the size that each log had when a measurement began.
type logs map[string]int64

func (w *world) followLogs(functions ...string) (logs, error) {
	sizes := logs{}
	for _, function := range functions {
		info, err := os.Stat(w.Log(function))
		if err != nil {
			return nil, err
		}
		sizes[w.Log(function)] = info.Size()
	}
	return sizes, nil
}

// figures counts what CloudWatch would bill: the logs since then, the metrics in them, and what the template declares.
func (l logs) figures() (map[string]float64, error) {
	written, metrics := 0, map[string]bool{}
	for path, from := range l {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		written += len(text[from:])
		for line := range bytes.Lines(text[from:]) {
			for _, metric := range metricsIn(line) {
				metrics[metric] = true
			}
		}
	}
	return map[string]float64{
		report.LogBytes:   float64(written),
		report.Metrics:    float64(len(metrics)),
		report.Alarms:     float64(bytes.Count(lull.Template, []byte("Type: AWS::CloudWatch::Alarm"))),
		report.Dashboards: float64(bytes.Count(lull.Template, []byte("Type: AWS::CloudWatch::Dashboard"))),
	}, nil
}

// metricsIn names the metrics of a line in the embedded metric format. Each combination of dimensions is one.
func metricsIn(line []byte) (names []string) {
	var fields map[string]json.RawMessage
	var embedded struct {
		CloudWatchMetrics []struct {
			Dimensions [][]string
			Metrics    []struct{ Name string }
		}
	}
	if json.Unmarshal(line, &fields) != nil || json.Unmarshal(fields["_aws"], &embedded) != nil {
		return nil
	}
	for _, directive := range embedded.CloudWatchMetrics {
		for _, dimensions := range directive.Dimensions {
			var values []byte
			for _, dimension := range dimensions {
				values = append(values, fields[dimension]...)
			}
			for _, metric := range directive.Metrics {
				names = append(names, metric.Name+string(values))
			}
		}
	}
	return names
}

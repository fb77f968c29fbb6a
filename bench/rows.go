package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lullops/lull/bench/report"
)

// row is a measurement that can be run by itself.
type row struct {
	name string
	// rounds is how often it runs, unless -rounds says otherwise.
	rounds int
	// measure runs one round, counted from 0, and checks the result of the work.
	measure func(ctx context.Context, b *bench, round int) ([]report.Sample, error)
}

var rows = []row{
	{"secrets", 3, measureSecrets},
	{"secrets-delayed", 3, measureDelayedSecrets},
	{"secrets-10k", 1, measureManySecrets},
	{"runnables", 3, measureRunnables},
	{"rotation", 1, measureRotation},
	{"linger", 1, measureLingering},
	{"doorbell", 1, measureDoorbell},
	{"idle", 1, measureIdle},
	{"module", 1, measureModule},
	{"cold-start", 1, measureColdStarts},
	{"cost", 1, measureCost},
}

func rowNames() string {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	return strings.Join(names, ",")
}

// selectRows returns the rows of a comma-separated list.
func selectRows(list string) ([]row, error) {
	var selected []row
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		i := slices.IndexFunc(rows, func(r row) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-rows: there is no row %q; choose from %s", name, rowNames())
		}
		selected = append(selected, rows[i])
	}
	return selected, nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/lullops/lull/bench/report"
)

// bench is one run of the benchmark.
type bench struct {
	options
	// dir takes the logs of every world.
	dir      string
	progress io.Writer
}

// scaled turns a number of objects that a target names into the number for this run.
func (b *bench) scaled(objects int) int { return max(objects*b.size/fullSize, 1) }

func (b *bench) logf(layout string, args ...any) { fmt.Fprintf(b.progress, layout+"\n", args...) }

// run measures the rows and reports on them. A row that fails keeps none of the others from running.
func run(ctx context.Context, o options, out, progress io.Writer) error {
	if len(o.rows) > 0 && runtime.GOOS != "linux" {
		return errors.New("the benchmark needs Linux, for the CPU time and the memory of running processes")
	}
	results, err := report.Load(o.out)
	if err != nil {
		return err
	}
	b := &bench{options: o, progress: progress}
	if b.dir, err = os.MkdirTemp("", "lull-bench-"); err != nil {
		return err
	}
	origin := describeRun(ctx, o.size != fullSize)
	var failures error
	for _, row := range o.rows {
		samples, err := b.measure(ctx, row)
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), os.RemoveAll(b.dir))
		}
		if err == nil {
			results = results.With(report.Row{Name: row.name, Origin: origin, Samples: samples})
			err = b.save(results)
		}
		if err != nil {
			b.logf("%s failed: %v", row.name, err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", row.name, err))
		}
	}
	fmt.Fprint(out, results.Text())
	if failures != nil || o.keep {
		b.logf("The logs are under %s", b.dir)
	} else {
		failures = os.RemoveAll(b.dir)
	}
	return errors.Join(failures, writePage(o.page, results))
}

func (b *bench) measure(ctx context.Context, row row) (all []report.Sample, err error) {
	rounds := cmp.Or(b.rounds, row.rounds)
	for round := range rounds {
		b.logf("%s, round %d of %d", row.name, round+1, rounds)
		began := time.Now()
		samples, err := row.measure(ctx, b, round)
		if err != nil {
			return nil, err
		}
		b.logf("  The round took %s.", time.Since(began).Round(time.Second))
		all = append(all, samples...)
	}
	return all, nil
}

func (b *bench) save(results report.Results) error {
	if b.out == "" {
		return nil
	}
	return results.Save(b.out)
}

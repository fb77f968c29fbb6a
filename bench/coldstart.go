package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/emulator"
)

const coldStarts = 20

// measureColdStarts times the first invocation of each binary, built as `sam build` builds it. The event is
// one that every handler refuses at once, so this is the time to the handler, and the emulator's own.
func measureColdStarts(ctx context.Context, b *bench, _ int) (samples []report.Sample, err error) {
	w, err := b.newWorld(ctx, nil, devstack.DeployOptions{})
	if err != nil {
		return nil, err
	}
	defer w.close()
	var options emulator.Options
	if options.Dir, err = os.MkdirTemp(w.dir, "emulator-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(options.Dir) }()
	for name, value := range w.Settings() {
		options.Environ = append(options.Environ, name+"="+value)
	}
	if options.Emulator, err = emulator.Build(ctx, ".", options.Dir); err != nil {
		return nil, err
	}
	for _, function := range devstack.AllFunctions() {
		sample, err := timeColdStarts(ctx, function, options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", function, err)
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

func timeColdStarts(ctx context.Context, function string, options emulator.Options) (sample report.Sample, err error) {
	if options.Bootstrap, err = emulator.BuildFunction(ctx, ".", options.Dir, function); err != nil {
		return sample, err
	}
	binary, err := os.Stat(options.Bootstrap)
	if err != nil {
		return sample, err
	}
	sample = report.Sample{Work: report.ColdStart(function), Contender: report.Lull, Figures: map[string]float64{report.BinaryBytes: float64(binary.Size())}}
	for range coldStarts {
		took, err := timeColdStart(ctx, options)
		if err != nil {
			return sample, err
		}
		sample.Latencies = append(sample.Latencies, seconds(took))
	}
	return sample, nil
}

func timeColdStart(ctx context.Context, options emulator.Options) (time.Duration, error) {
	function, err := emulator.Start(ctx, options)
	if err != nil {
		return 0, err
	}
	defer function.Stop()
	began := time.Now()
	response, err := function.Invoke(ctx, []byte("{}"))
	took := time.Since(began)
	if err == nil && (len(response) == 0 || strings.Contains(string(response), `"Runtime.`)) {
		err = flawf("the answer is not the handler's: %q", response)
	}
	return took, err
}

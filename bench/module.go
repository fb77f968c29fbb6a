package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/fluxsource"
)

const (
	moduleDir  = "examples/terraform/module"
	moduleRuns = 7
)

const terraform = `
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata: {name: %[1]s}
spec:
  interval: 1h
  approvePlan: auto
  sourceRef: {kind: GitRepository, name: module}
  vars: [{name: prefix, value: p}]
  writeOutputsToSecret: {name: %[1]s}`

// measureModule times the example module through lull and under bare tofu, in turn.
func measureModule(ctx context.Context, b *bench, _ int) (samples []report.Sample, err error) {
	w, err := b.newWorld(ctx, nil, inMode(core.ModeLinger, "plan", "runner"))
	if err != nil {
		return nil, err
	}
	defer w.close()
	sources := fluxsource.Start()
	defer sources.Close()
	if err := w.publishModule(ctx, sources); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.schedule(ctx)
	for i := range moduleRuns {
		sample, err := w.timeModule(ctx, itemName(i))
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

func (w *world) publishModule(ctx context.Context, sources *fluxsource.Server) error {
	if err := w.applying(ctx, "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: module}}")(); err != nil {
		return err
	}
	repositories, err := w.kube.Resource(ctx, "GitRepository", namespace)
	if err == nil {
		_, err = sources.Publish(ctx, repositories, "module", os.DirFS(moduleDir))
	}
	return err
}

func (w *world) timeModule(ctx context.Context, name string) (sample report.Sample, err error) {
	bare, err := w.timeBareTofu(ctx)
	if err != nil {
		return sample, err
	}
	before := w.read()
	took, err := w.timeUntil(ctx, "Terraform", name, w.applying(ctx, fmt.Sprintf(terraform, name)), isReady)
	if err != nil {
		return sample, err
	}
	sample = report.Sample{
		Work: report.Module, Contender: report.Lull, Seconds: seconds(took), Usage: w.since(before),
		Figures: map[string]float64{report.BareSeconds: seconds(bare)},
	}
	outputs, err := w.kube.Resource(ctx, "Secret", namespace)
	if err == nil {
		_, err = outputs.Get(ctx, name, metav1.GetOptions{})
	}
	if err != nil {
		return sample, fmt.Errorf("the outputs of Terraform %s: %w", name, err)
	}
	return sample, breathe(ctx)
}

func isReady(object *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(entry any) bool {
		condition, _ := entry.(map[string]any)
		return condition["type"] == "Ready" && condition["status"] == "True"
	})
}

func (w *world) timeBareTofu(ctx context.Context) (time.Duration, error) {
	dir, err := os.MkdirTemp(w.dir, "bare-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, os.DirFS(moduleDir)); err != nil {
		return 0, err
	}
	tools, began := w.stack.Tools, time.Now()
	for _, args := range [][]string{{"init", "-plugin-dir=" + tools.ProviderMirror()}, {"plan", "-var=prefix=p", "-out=plan"}, {"apply", "plan"}} {
		cmd := exec.CommandContext(ctx, tools.Path("tofu"), args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
		if output, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("tofu %s: %w\n%s", args[0], err, output)
		}
	}
	return time.Since(began), nil
}

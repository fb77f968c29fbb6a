package main

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lullops/lull/bench/report"
)

// taskCRD is a kind of run that no controller serves, so that only the stamping is measured.
const taskCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tasks.bench.lull.dev}
spec:
  group: bench.lull.dev
  scope: Namespaced
  names: {kind: Task, plural: tasks}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`

const runTemplate = `
apiVersion: carto.run/v1alpha1
kind: ClusterRunTemplate
metadata: {name: task}
spec:
  template:
    apiVersion: bench.lull.dev/v1
    kind: Task
    metadata: {generateName: $(runnable.metadata.name)$-}
    spec: {word: $(runnable.spec.inputs.word)$}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: stamper}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: stamper}
rules: [{apiGroups: [bench.lull.dev], resources: [tasks], verbs: [get, list, watch, create, patch, delete]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: stamper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: stamper}
subjects: [{kind: ServiceAccount, name: stamper, namespace: default}]`

const runnable = `
apiVersion: carto.run/v1alpha1
kind: Runnable
metadata: {name: $NAME}
spec:
  serviceAccountName: stamper
  runTemplateRef: {name: task}
  inputs: {word: word-$NAME}`

func measureRunnables(ctx context.Context, b *bench, round int) ([]report.Sample, error) {
	return b.race(ctx, backlog{
		work: report.Runnables, objects: b.scaled(1000), function: "stamp",
		crds: append(slices.Clone(b.cartographerCRDs), []byte(taskCRD)),
		made: schema.GroupVersionResource{Group: "bench.lull.dev", Version: "v1", Resource: "tasks"},
		seed: seedRunnables, verify: verifyRuns,
	}, round, b.cartographer)
}

func seedRunnables(ctx context.Context, w *world, objects int) error {
	if _, err := w.kube.Apply(ctx, namespace, []byte(runTemplate)); err != nil {
		return err
	}
	return w.createItems(ctx, "Runnable", runnable, objects)
}

func verifyRuns(ctx context.Context, w *world, objects int) error {
	type task struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Word string `json:"word"`
		} `json:"spec"`
	}
	runs, err := list[task](ctx, w, "Task.bench.lull.dev")
	if err != nil {
		return err
	}
	served := map[string]bool{}
	for _, run := range runs {
		if owners := run.Metadata.OwnerReferences; len(owners) == 1 && run.Spec.Word == "word-"+owners[0].Name {
			served[owners[0].Name] = true
		}
	}
	if len(runs) != objects || len(served) != objects {
		return flawf("%d Runnables have %d runs, and %d of them a right one", objects, len(runs), len(served))
	}
	return verifyCondition(ctx, w, "Runnable", "RunTemplateReady")
}

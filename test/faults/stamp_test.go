package faults_test

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

var runnables = scenario{name: "Runnable", job: stamp.Job, kinds: []string{"Runnable"}, tell: func(w *world) story {
	const task = "Task.test.run"
	w.Apply(stacktest.StandIn("test.run", "v1", "Task", "Namespaced"))
	w.LetStampWatch("tasks.test.run")
	w.Empower("default")
	w.applyShared("ClusterRunTemplate", `{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $NAMESPACE},
  spec: {outputs: {result: status.result},
    template: {apiVersion: test.run/v1, kind: Task, metadata: {generateName: task-}, spec: {word: "$(runnable.spec.inputs.word)$"}}}}`)
	result := field("status", "outputs", "result")
	ask := func(word string) step {
		return step{name: "ask for " + word, act: func() {
			w.Apply(`{apiVersion: carto.run/v1alpha1, kind: Runnable, metadata: {name: r}, spec: {runTemplateRef: {name: $NAMESPACE}, inputs: {word: ` + word + `}}}`)
		}, done: func() bool { return result(w.Get("Runnable", "r")) == word }}
	}
	return story{
		steps: []step{
			ask("one"), ask("two"),
			{name: "delete", removes: true, act: func() { w.Delete("Runnable", "r") }, done: w.isGone("Runnable", "r")},
		},
		// Each run succeeds and is removed at once, so a successor cannot tell by looking that it was there.
		meanwhile: func() {
			for _, run := range w.List(task) {
				if stacktest.Field(&run, "status") != "" {
					continue
				}
				w.PatchStatus(task, run.GetName(), `status: {result: `+stacktest.Field(&run, "spec", "word")+`, conditions: [{type: Succeeded, status: "True"}]}`)
				if !w.freezes {
					w.Delete(task, run.GetName())
				}
			}
		},
		check: func() {
			assert.Equal(w.t, []string{"one", "two"}, w.created("tasks", field("spec", "word")))
			assert.Equal(w.t, []string{"one", "two"}, w.values("runnables", "r", result))
		},
	}
}}

var stacks = scenario{name: "Stack", job: stamp.Job, kinds: []string{"Stack"}, tell: func(w *world) story {
	w.Empower("default")
	node := func(name, options, body string) string {
		return fmt.Sprintf("{name: %s, %s template: {apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}, %[3]s}}", name, options, body)
	}
	fixed := func(value string) string {
		return node("fixed", "replace: OnImmutableChange,", "immutable: true, data: {v: "+value+"}")
	}
	reader := func(suffix string) string {
		return node("reader", "", `data: {v: "$(resources.fixed.data.v)$`+suffix+`"}`)
	}
	extra := func(value string) string { return node("extra", "dependsOn: [reader],", "data: {v: "+value+"}") }
	declare := func(name string, removes bool, nodes ...string) step {
		return step{name: name, removes: removes, act: func() {
			w.Apply("{apiVersion: lull.dev/v1alpha1, kind: Stack, metadata: {name: s}, spec: {resources: [" + strings.Join(nodes, ", ") + "]}}")
		}, done: func() bool {
			stack := w.Get("Stack", "s")
			ready := stacktest.Condition(stack, "Ready")
			return ready.Status == "True" && ready.ObservedGeneration == stack.GetGeneration()
		}}
	}
	return story{
		steps: []step{
			declare("create", false, fixed("one"), reader(""), extra("one")),
			declare("replace", false, fixed("two"), reader(""), extra("one")),
			declare("update", false, fixed("two"), reader("!"), extra("one")),
			declare("prune", true, fixed("two"), reader("!")),
			declare("restore", false, fixed("two"), reader("!"), extra("two")),
			{name: "delete", removes: true, act: func() { w.Delete("Stack", "s") }, done: w.isGone("Stack", "s")},
		},
		check: func() {
			value := field("data", "v")
			assert.Equal(w.t, []string{"fixed", "reader", "extra", "fixed", "extra"}, w.created("configmaps", field("metadata", "name")))
			assert.Equal(w.t, []string{"one", deleted, "two", deleted}, w.values("configmaps", "fixed", value))
			assert.Equal(w.t, []string{"one", "two", "two!", deleted}, w.values("configmaps", "reader", value))
			assert.Equal(w.t, []string{"one", deleted, "two", deleted}, w.values("configmaps", "extra", value))
			assert.Empty(w.t, w.List("ConfigMap", "lull.dev/stack-uid"))
		},
	}
}}

package inputs

import (
	"context"
	"errors"
	"maps"
	"slices"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/inspect"
	"github.com/lullops/lull/internal/terraform/flux/fault"
)

// Inspect builds an object's inputs with all that it names left out, and notes the faults that
// only an edit or a setting can cure.
func Inspect(ctx context.Context, s *inspect.Subject, object *tofu.Terraform) {
	if field := breaksGlass(object); field != "" {
		s.NoteAt(field, inspect.Unsupported, "lull runs no pod to open a shell in: remove it")
	}
	alone := *object
	if len(alone.Spec.ReadInputsFromSecrets) > 0 { // The values are a template over those Secrets.
		alone.Spec.Values = nil
	}
	b := newBuilder(&alone, Settings{}, func(context.Context, cluster.Ref) (*data, error) { return nil, nil })
	b.offline, b.hasAccount = true, true
	for _, step := range b.steps() {
		switch problem, _ := errors.AsType[*fault.Error](step(ctx)); {
		case problem == nil || !problem.Stalled:
		case problem.Reason == tofu.ReasonAccessDenied:
			s.Note(inspect.Differs, "%v", problem)
		default:
			s.Refuse(problem)
		}
	}
	for _, field := range slices.Concat(b.Ignored, ignoredPodFields(b.spec.RunnerPodTemplate.Spec)) {
		s.Note(inspect.Differs, "%s has no effect, since lull runs no pod: see that the module works without it", field)
	}
	if b.spec.BranchPlanner != nil {
		s.Note(inspect.Differs, "spec.branchPlanner has no effect, since lull plans no pull requests: plan them in your CI")
	}
	for _, field := range harmlessFields(b.spec) {
		s.Note(inspect.Differs, "%s has no effect in lull, and can stay", field)
	}
}

// defaultGrace is the CRD's default for runnerTerminationGracePeriodSeconds.
const defaultGrace = 30

// harmlessFields are those that are set, have no effect, and could not change a result.
func harmlessFields(spec *tofu.TerraformSpec) []string {
	pod, metadata := spec.RunnerPodTemplate.Spec, spec.RunnerPodTemplate.Metadata
	set := map[string]bool{
		"spec.alwaysCleanupRunnerPod":              spec.AlwaysCleanupRunnerPod != nil && !*spec.AlwaysCleanupRunnerPod,
		"spec.enterprise":                          len(spec.Enterprise) > 0,
		"spec.runnerTerminationGracePeriodSeconds": spec.RunnerTerminationGracePeriodSeconds != nil && *spec.RunnerTerminationGracePeriodSeconds != defaultGrace,
		"spec.runnerPodTemplate.metadata":          len(metadata.Labels)+len(metadata.Annotations) > 0,
		podSpec + ".affinity":                      len(pod.Affinity) > 0,
		podSpec + ".nodeSelector":                  len(pod.NodeSelector) > 0,
		podSpec + ".priorityClassName":             pod.PriorityClassName != "",
		podSpec + ".resources":                     len(pod.Resources) > 0,
		podSpec + ".securityContext":               len(pod.SecurityContext) > 0,
		podSpec + ".tolerations":                   len(pod.Tolerations) > 0,
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(field string) bool { return !set[field] })
}

package inputs

import (
	"context"
	"slices"
	"strings"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// AnnotationToolVersion asks for a release of the operator's tool, such as 1.9.0.
const AnnotationToolVersion = "lull.dev/tool-version"

func (b *builder) options(context.Context) error {
	asked := ptr.OrZero(b.spec.TFState).LockTimeout
	timeout, err := asked.ParseOr(0)
	if err != nil || timeout < 0 {
		return fault.Stall(ReasonInvalidSpec, "spec.tfstate.lockTimeout is %.64q: give a duration, such as 30s", asked)
	}
	lock := ptr.OrZero(b.spec.Plan).Lock
	b.Module.Options = job.Options{
		Destroy:            b.spec.Destroy,
		NoLock:             lock != nil && !*lock,
		RefreshBeforeApply: b.spec.RefreshBeforeApply,
		Targets:            b.spec.Targets,
		Parallelism:        int(max(b.spec.Parallelism, 0)),
	}
	if timeout > 0 {
		b.Module.Options.LockTimeout = timeout.String()
	}
	return nil
}

func (b *builder) tool(context.Context) error {
	b.Module.Tool = b.settings.Tool
	if asked, ok := b.object.Annotations[AnnotationToolVersion]; ok {
		b.Module.Tool.Version = strings.TrimPrefix(asked, "v")
		if err := b.Module.Tool.Check(); err != nil {
			return fault.Stall(tofu.ReasonTFExecNewFailed, "annotation %s: %v", AnnotationToolVersion, err)
		}
	}
	b.used.Note(b.Module.Tool.Name, b.Module.Tool.Version)
	return nil
}

// ignoredPodFields leaves out those that only place or label a pod.
func ignoredPodFields(pod tofu.RunnerPodSpec) []string {
	var fields []string
	for field, value := range map[string]string{
		"hostAliases":    string(pod.HostAliases),
		"image":          pod.Image,
		"initContainers": string(pod.InitContainers),
		"volumeMounts":   string(pod.VolumeMounts),
		"volumes":        string(pod.Volumes),
	} {
		if value != "" && value != "[]" {
			fields = append(fields, podSpec+"."+field)
		}
	}
	slices.Sort(fields)
	return fields
}

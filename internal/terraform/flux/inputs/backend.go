package inputs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/hcltext"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// podHome is $HOME in tofu-controller's pod. Each run of lull's has its own.
const podHome = "/home/runner/"

var inClusterConfig = regexp.MustCompile(`(?m)^\s*in_cluster_config\s*=\s*true\b`)

// StateRef says where the kubernetes backend keeps an object's state.
func StateRef(object *tofu.Terraform) engine.StateRef {
	backend := ptr.OrZero(object.Spec.BackendConfig)
	return engine.StateRef{
		Namespace: object.Namespace,
		Workspace: cmp.Or(object.Spec.Workspace, tofu.DefaultWorkspace),
		Suffix:    cmp.Or(backend.SecretSuffix, object.Name),
		Labels:    backend.Labels,
	}
}

func (b *builder) backend(ctx context.Context) error {
	config := ptr.OrZero(b.spec.BackendConfig)
	b.State = StateRef(b.object)
	switch {
	case b.spec.Cloud != nil:
		b.mask(b.spec.Cloud.Token)
		b.Module.Backend = &job.Backend{Override: cloudBlock(b.spec.Cloud), NoPlanFile: true}
	case config.Disable:
		b.Module.Backend = &job.Backend{}
	case config.CustomConfiguration != "":
		b.Module.Backend = &job.Backend{Override: block("terraform", config.CustomConfiguration)}
	default:
		if err := b.kubernetesBackend(config); err != nil || b.Module.Backend == nil {
			return err
		}
	}
	return b.backendConfigs(ctx)
}

// kubernetesBackend leaves Module.Backend nil if the state is in the object's own cluster and
// the spec alone says where.
func (b *builder) kubernetesBackend(config tofu.BackendConfig) error {
	if err := kubestate.Validate(b.State); err != nil {
		return fault.Stall(ReasonInvalidSpec, "spec.workspace and spec.backendConfig do not name a state: %v", err)
	}
	// As in the backend itself, in-cluster wins over a path, and is the fallback without one.
	path := config.ConfigPath
	if config.InClusterConfig && path != "" {
		b.Ignored, path = append(b.Ignored, "spec.backendConfig.configPath"), ""
	}
	if path == "" && len(b.spec.BackendConfigsFrom) == 0 {
		return nil
	}
	if path == "" && !b.hasAccount {
		return fault.Stall(tofu.ReasonAccessDenied,
			"spec.backendConfigsFrom has tofu itself reach the kubernetes backend, which needs a ServiceAccount; create %s, or give spec.backendConfig.configPath", tofu.DefaultServiceAccountName)
	}
	if inHome, ok := strings.CutPrefix(path, podHome); ok {
		path = "~/" + inHome
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(b.State.Labels)) {
		labels = append(labels, hcltext.Quote(key)+" = "+hcltext.Quote(b.State.Labels[key]))
	}
	b.Module.Backend = &job.Backend{Kubeconfig: path, Override: block("terraform", block(`backend "kubernetes"`,
		attribute("secret_suffix", b.State.Suffix), attribute("namespace", b.State.Namespace),
		attribute("config_path", path), block("labels =", labels...),
	))}
	return nil
}

func (b *builder) backendConfigs(ctx context.Context) error {
	settings := map[string]string{}
	// There is no pod to be in. The account's kubeconfig, from Credentials, takes its place.
	if b.hasAccount && inClusterConfig.MatchString(b.Module.Backend.Override) {
		settings["in_cluster_config"] = "false"
	}
	for i, from := range b.spec.BackendConfigsFrom {
		r := reference{field: fmt.Sprintf("spec.backendConfigsFrom[%d]", i), reason: tofu.ReasonTFExecInitFailed, kind: from.Kind, name: from.Name, optional: from.Optional}
		texts, err := b.texts(ctx, r, from.Keys)
		if err != nil {
			return err
		}
		maps.Copy(settings, texts)
	}
	if len(settings) > 0 {
		b.Module.Backend.Config = settings
	}
	return nil
}

func cloudBlock(cloud *tofu.Cloud) string {
	var tags string
	if len(cloud.Workspaces.Tags) > 0 {
		quoted := make([]string, len(cloud.Workspaces.Tags))
		for i, tag := range cloud.Workspaces.Tags {
			quoted[i] = hcltext.Quote(tag)
		}
		tags = "tags = [" + strings.Join(quoted, ", ") + "]"
	}
	return block("terraform", block("cloud",
		attribute("organization", cloud.Organization), attribute("hostname", cloud.Hostname), attribute("token", cloud.Token),
		block("workspaces", attribute("name", cloud.Workspaces.Name), tags),
	))
}

// block leaves out empty lines, and indents nothing, since a line may be part of a heredoc.
func block(header string, lines ...string) string {
	lines = slices.DeleteFunc(slices.Concat([]string{header + " {"}, lines, []string{"}"}), func(line string) bool { return line == "" })
	return strings.Join(lines, "\n")
}

func attribute(name, text string) string {
	if text == "" {
		return ""
	}
	return name + " = " + hcltext.Quote(text)
}

package inputs

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/ptr"
)

const (
	podSpec = "spec.runnerPodTemplate.spec"
	// maxEnv is Linux's limit for one variable, and here for all together.
	maxEnv = 128 << 10
)

var (
	// runnersOwn are the variables that the runner sets, whatever a job says.
	runnersOwn = []string{"HOME", "TF_CLI_CONFIG_FILE", "TF_DATA_DIR", "TF_WORKSPACE", "TMPDIR"}
	expansion  = regexp.MustCompile(`\$\$|\$\([^)]*\)`)
)

// environment follows a Pod: envFrom in order, and then env.
func (b *builder) environment(ctx context.Context) error {
	pod := b.spec.RunnerPodTemplate.Spec
	b.Env = map[string]string{}
	for i, from := range pod.EnvFrom {
		if err := b.envFrom(ctx, fmt.Sprintf("%s.envFrom[%d]", podSpec, i), from); err != nil {
			return err
		}
	}
	for i, variable := range pod.Env {
		if err := b.env(ctx, fmt.Sprintf("%s.env[%d]", podSpec, i), variable); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(b.Env[name], "\x00") {
			return fault.Stall(tofu.ReasonTFExecInitFailed, `%s: variable %.100q needs a name without "=", and text without a NUL`, podSpec, name)
		}
		if slices.Contains(runnersOwn, name) {
			b.Ignored = append(b.Ignored, fmt.Sprintf("%s.env (%s)", podSpec, name))
			delete(b.Env, name)
		}
	}
	return nil
}

func (b *builder) envFrom(ctx context.Context, field string, from corev1.EnvFromSource) error {
	r := reference{field: field, reason: tofu.ReasonTFExecInitFailed}
	switch secret, config := from.SecretRef, from.ConfigMapRef; {
	case secret != nil:
		r.kind, r.name, r.optional = tofu.DataSecret, secret.Name, ptr.OrZero(secret.Optional)
	case config != nil:
		r.kind, r.name, r.optional = tofu.DataConfigMap, config.Name, ptr.OrZero(config.Optional)
	default:
		return fault.Stall(r.reason, "%s names nothing: give secretRef or configMapRef", field)
	}
	texts, err := b.texts(ctx, r, nil)
	if err != nil {
		return err
	}
	for key, text := range texts {
		b.Env[from.Prefix+key] = text
	}
	return b.checkEnvSize(field)
}

func (b *builder) env(ctx context.Context, field string, variable corev1.EnvVar) (err error) {
	text, found := expand(variable.Value, b.Env), true
	if variable.Value == "" && variable.ValueFrom != nil {
		if text, found, err = b.valueFrom(ctx, field+".valueFrom", tofu.ReasonTFExecInitFailed, variable.ValueFrom); err != nil {
			return err
		}
	}
	if found {
		b.Env[variable.Name] = text
	}
	return b.checkEnvSize(field)
}

func (b *builder) checkEnvSize(field string) error {
	size := 0
	for name, text := range b.Env {
		size += len(name) + len("=") + len(text)
	}
	if size >= maxEnv {
		return fault.New(tofu.ReasonTFExecInitFailed, "%s: the environment is over %d KiB; pass large values as variables or files", field, maxEnv>>10)
	}
	return nil
}

// expand replaces $(NAME) if NAME is set, and $$ by $. It stops growing once it is past maxEnv.
func expand(text string, env map[string]string) string {
	size := 0
	return expansion.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		value, set := env[match[len("$("):len(match)-len(")")]]
		if !set || size > maxEnv {
			return match
		}
		size += len(value)
		return value
	})
}

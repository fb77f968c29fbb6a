package terranetes

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/terranetes/blocker"
)

const maxText = 16 << 10

// conditions are the five of every Configuration, in their order.
var conditions = []api.Condition{
	{Type: api.ConditionProviderReady, Name: api.NameProviderReady},
	{Type: api.ConditionTerraformPlan, Name: api.NameTerraformPlan},
	{Type: api.ConditionSecurityPolicy, Name: api.NameSecurityPolicy},
	{Type: api.ConditionTerraformApply, Name: api.NameTerraformApply},
	{Type: api.ConditionReady, Name: api.NameReady},
}

// verdict is what one condition says. It is true with the reason Ready.
type verdict struct {
	Condition string `json:"condition"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
	Detail    string `json:"detail,omitempty"`
}

func yes(condition, message string) verdict {
	return verdict{Condition: condition, Reason: api.ReasonReady, Message: message}
}

func no(condition, reason, format string, args ...any) verdict {
	return verdict{Condition: condition, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (v verdict) because(detail string) verdict {
	v.Detail = detail
	return v
}

// blocks ends the pass. With a retry of zero, the next waits for a change.
func (v verdict) blocks(retry time.Duration) error {
	return &blocker.Error{Condition: v.Condition, Reason: v.Reason, Message: v.Message, Detail: v.Detail, Retry: retry}
}

func verdictOf(b *blocker.Error) verdict { return verdict{b.Condition, b.Reason, b.Message, b.Detail} }

// showProblem sets a condition, and keeps Ready from claiming otherwise.
func (p *pass) showProblem(problem verdict) {
	p.set(problem)
	if problem.Condition != api.ConditionReady {
		// Only the condition that needs action asks for it, and so has the one event.
		if problem.Condition = api.ConditionReady; problem.Reason == api.ReasonActionRequired {
			problem.Reason = api.ReasonWarning
		}
		p.set(problem)
	}
}

func (p *pass) set(v verdict) { p.setFor(p.object.Generation, v) }

// setFor states a verdict about one generation.
func (p *pass) setFor(generation int64, v verdict) {
	for i := range p.status.Conditions {
		if c := &p.status.Conditions[i]; c.Type == v.Condition {
			c.Reason, c.Message, c.Detail, c.ObservedGeneration = v.Reason, displayed(v.Message), displayed(v.Detail), generation
			if c.Status = metav1.ConditionFalse; v.Reason == api.ReasonReady {
				c.Status = metav1.ConditionTrue
			}
		}
	}
}

func displayed(text string) string { return engine.Printable(cluster.Truncate(text, maxText)) }

// withAllConditions returns a copy of a status with exactly the five conditions.
func withAllConditions(status api.ConfigurationStatus, generation int64) api.ConfigurationStatus {
	all := slices.Clone(conditions)
	for i := range all {
		if c, shown := &all[i], find(status, all[i].Type); shown.Type != "" {
			*c = shown
		} else {
			c.Status, c.Reason, c.ObservedGeneration = metav1.ConditionFalse, api.ReasonNotDetermined, generation
		}
	}
	if status.Conditions = all; status.ResourceStatus == "" {
		status.ResourceStatus = api.ResourcesOutOfSync
	}
	return status
}

func find(status api.ConfigurationStatus, conditionType string) api.Condition {
	for _, c := range status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return api.Condition{}
}

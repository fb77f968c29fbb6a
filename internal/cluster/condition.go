package cluster

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/core"
)

// maxMessage is within what every served CRD accepts.
const maxMessage = 20000

// Transition says which changes move a condition's lastTransitionTime. The peers differ.
type Transition int

const (
	// OnStatus moves it only when the status flips.
	OnStatus Transition = iota
	// OnAnyChange also moves it for a new reason or message.
	OnAnyChange
)

// SetCondition returns a copy of the conditions with one added or replaced. It cuts the message
// to length and sets the transition time, so that an unchanged condition causes no write.
func SetCondition(conditions []metav1.Condition, c metav1.Condition, rule Transition) []metav1.Condition {
	c.Message, c.LastTransitionTime = Truncate(c.Message, maxMessage), metav1.Now()
	conditions = slices.Clone(conditions)
	i := slices.IndexFunc(conditions, func(old metav1.Condition) bool { return old.Type == c.Type })
	if i < 0 {
		return append(conditions, c)
	}
	old := conditions[i]
	if old.Status == c.Status && (rule == OnStatus || old.Reason == c.Reason && old.Message == c.Message) {
		c.LastTransitionTime = old.LastTransitionTime
	}
	conditions[i] = c
	return conditions
}

// Truncate cuts a message to so many bytes, between characters, and marks the cut with "...".
// The result is valid UTF-8, so it reads back from the API server as it was written.
func Truncate(message string, limit int) string {
	if len(message) > limit {
		message = message[:limit] + "..."
	}
	return strings.ToValidUTF8(message, "")
}

// ReportOf reads a Ready condition the usual way, in which False is a failure.
func ReportOf(ready metav1.Condition) core.Report {
	report := core.Report{Reason: ready.Reason, Message: ready.Message}
	switch ready.Status {
	case metav1.ConditionTrue:
		report.Phase = core.Ready
	case metav1.ConditionFalse:
		report.Phase = core.Failing
	default:
		report.Phase = core.Working
	}
	return report
}

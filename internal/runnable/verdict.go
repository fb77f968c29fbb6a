package runnable

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
)

// maxRunMessage keeps a record small.
const maxRunMessage = 4096

// verdict is what a run says of itself.
type verdict struct {
	// Succeeded is its condition of that name, or what stands for one in a Job or a Pod.
	Succeeded finding `json:"succeeded,omitzero"`
	Ready     finding `json:"ready,omitzero"`
	// ByReady is set when the run has only Ready to go by, which can flip back.
	ByReady bool `json:"byReady,omitempty"`
}

// finding is one condition of a run. It is zero if the run lacks that condition.
type finding struct {
	Status  metav1.ConditionStatus `json:"status"`
	Message string                 `json:"message,omitempty"`
}

func (v verdict) outcome() metav1.ConditionStatus {
	if v.ByReady {
		return v.Ready.Status
	}
	return v.Succeeded.Status
}

func (v verdict) succeeded() bool { return v.outcome() == metav1.ConditionTrue }
func (v verdict) failed() bool    { return v.outcome() == metav1.ConditionFalse }
func (v verdict) pending() bool   { return !v.succeeded() && !v.failed() }
func (v verdict) final() bool     { return !v.pending() && !v.ByReady }

func judge(object *unstructured.Unstructured) verdict {
	v := verdict{Succeeded: find(object, "Succeeded"), Ready: find(object, "Ready")}
	switch kind := kindOf(object); {
	case v.Succeeded.Status != "":
	case kind == runKind{"batch/v1", "Job"}:
		v.Succeeded = judgeJob(object)
	case kind == runKind{"v1", "Pod"}:
		v.Succeeded = judgePod(object)
	default:
		v.ByReady = v.Ready.Status != ""
	}
	if isSensitive(object) {
		v.Succeeded, v.Ready = v.Succeeded.withheld(), v.Ready.withheld()
	}
	return v
}

func judgeJob(job *unstructured.Unstructured) finding {
	if complete := find(job, "Complete"); complete.Status == metav1.ConditionTrue {
		return complete
	}
	if failed := find(job, "Failed"); failed.Status == metav1.ConditionTrue {
		return finding{Status: metav1.ConditionFalse, Message: failed.Message}
	}
	return finding{}
}

func judgePod(pod *unstructured.Unstructured) finding {
	status, _ := pod.Object["status"].(map[string]any)
	switch status["phase"] {
	case string(corev1.PodSucceeded):
		return finding{Status: metav1.ConditionTrue, Message: messageOf(status)}
	case string(corev1.PodFailed):
		return finding{Status: metav1.ConditionFalse, Message: messageOf(status)}
	default:
		return finding{}
	}
}

// find reads a condition from an object of any shape.
func find(object *unstructured.Unstructured, conditionType string) finding {
	status, _ := object.Object["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		if condition["type"] != conditionType {
			continue
		}
		found := finding{Status: metav1.ConditionUnknown, Message: messageOf(condition)}
		if said, _ := condition["status"].(string); said == "True" || said == "False" {
			found.Status = metav1.ConditionStatus(said)
		}
		return found
	}
	return finding{}
}

func messageOf(fields map[string]any) string {
	message, _ := fields["message"].(string)
	return cluster.Truncate(message, maxRunMessage)
}

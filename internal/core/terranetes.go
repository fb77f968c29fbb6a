package core

import (
	"fmt"

	"github.com/lullops/lull/api/value"
)

// TerranetesSettings stand in for the flags of terranetes' controller. Every zero value is the
// flag's default. The Secrets and the ConfigMap are in the cluster's TerranetesNamespace.
type TerranetesSettings struct {
	// CostSecret holds infracost's environment. Naming one turns cost estimates on.
	CostSecret string `json:"costSecret,omitempty"`
	// BackendTemplate names a Secret whose key backend.tf is a template of the backend.
	BackendTemplate string `json:"backendTemplate,omitempty"`
	// JobTemplate names a ConfigMap with the key job.yaml. Its pod is never run.
	JobTemplate string `json:"jobTemplate,omitempty"`
	// ExecutorSecrets, where they exist, become environment of every run.
	ExecutorSecrets []string `json:"executorSecrets,omitempty"`
	// JobLabels are recorded with every run.
	JobLabels map[string]string `json:"jobLabels,omitempty"`
	// NoTerraformVersions refuses Configurations that set spec.terraformVersion.
	NoTerraformVersions bool `json:"noTerraformVersions,omitempty"`
	// ContextInjection adds the variable "terranetes", with the Configuration's name and namespace.
	ContextInjection bool `json:"contextInjection,omitempty"`
	// NoWatchers keeps the output of runs out of the Configuration's namespace.
	NoWatchers bool `json:"noWatchers,omitempty"`
	// DriftInterval is the time between drift plans. Unset, it is 3h.
	DriftInterval value.Duration `json:"driftInterval,omitempty"`
	// DriftThreshold is the share of Configurations that may plan for drift at once. Unset, it is 0.1.
	DriftThreshold float64 `json:"driftThreshold,omitempty"`
	// ConfigurationsThreshold is the share of Configurations that may run at once. Unset, all may.
	ConfigurationsThreshold float64 `json:"configurationsThreshold,omitempty"`
	// BackoffLimit is how often a failed run is tried again. Unset, it is 1.
	BackoffLimit *int `json:"backoffLimit,omitempty"`
	// ResyncPeriod is the longest time between two looks at an object. Unset, it is 5h.
	ResyncPeriod value.Duration `json:"resyncPeriod,omitempty"`
	// Roles maps the name of a Provider's ServiceAccount to the ARN of an IAM role.
	Roles map[string]string `json:"roles,omitempty"`
}

func (s TerranetesSettings) validate() error {
	switch {
	case !positiveOrUnset(s.DriftInterval):
		return fmt.Errorf("driftInterval is %.64q: give a duration above zero, such as 3h", s.DriftInterval)
	case !positiveOrUnset(s.ResyncPeriod):
		return fmt.Errorf("resyncPeriod is %.64q: give a duration above zero, such as 5h", s.ResyncPeriod)
	case s.DriftThreshold < 0 || s.DriftThreshold > 1:
		return fmt.Errorf("driftThreshold is %v: give a share from 0 to 1", s.DriftThreshold)
	case s.ConfigurationsThreshold < 0 || s.ConfigurationsThreshold > 1:
		return fmt.Errorf("configurationsThreshold is %v: give a share from 0 to 1", s.ConfigurationsThreshold)
	case s.BackoffLimit != nil && *s.BackoffLimit < 0:
		return fmt.Errorf("backoffLimit is %d: give 0 or more", *s.BackoffLimit)
	}
	return nil
}

func positiveOrUnset(d value.Duration) bool {
	parsed, err := d.ParseOr(1)
	return err == nil && parsed > 0
}

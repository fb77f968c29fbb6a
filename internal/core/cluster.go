package core

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Mode is how soon lull sees a change in a cluster.
type Mode string

const (
	// ModeSchedule reads the change feed once a minute.
	ModeSchedule Mode = "schedule"
	// ModeDoorbell also reads it whenever the cluster's admission webhook rings.
	ModeDoorbell Mode = "doorbell"
	// ModeLinger keeps the change feed open until the next tick takes over.
	ModeLinger Mode = "linger"
)

// Cluster is the operator's record of one cluster that lull serves.
type Cluster struct {
	Name string `json:"name"`
	Mode Mode   `json:"mode"`
	// DoorbellDigest is the SHA-256, in hex, of the secret part of the doorbell's path.
	DoorbellDigest string `json:"doorbellDigest,omitempty"`
	// KubeconfigSecret names the Secrets Manager secret that holds lull's kubeconfig. A record has
	// either that or EKS.
	KubeconfigSecret string `json:"kubeconfigSecret,omitempty"`
	EKS              EKS    `json:"eks,omitzero"`
	// Namespaces and Kinds narrow what lull serves, so that it can run beside the old
	// controllers during a move. An empty list means all.
	Namespaces []string `json:"namespaces,omitempty"`
	Kinds      []string `json:"kinds,omitempty"`
	// OnlyListed makes an empty Namespaces mean none, so that a cluster can be registered before
	// anything is adopted.
	OnlyListed bool `json:"onlyListed,omitempty"`
	// Except holds the namespaces that were released while lull served all.
	Except []string `json:"except,omitempty"`
	// Draining holds the namespaces that are being released. Open runs there are settled, and
	// nothing new is started.
	Draining []string `json:"draining,omitempty"`
	// Rescopings counts the edits of the five fields above. See Coverage.
	Rescopings int `json:"rescopings,omitempty"`
	// TerranetesNamespace is where terranetes keeps state and provider credentials.
	TerranetesNamespace string             `json:"terranetesNamespace,omitempty"`
	Terranetes          TerranetesSettings `json:"terranetes,omitzero"`
	// GateFlux makes terranetes' checkov Policies gate tofu-controller's Terraform objects too.
	GateFlux bool `json:"gateFlux,omitempty"`
	// AmbientRole is the AWS role for manifests that name no credentials, in AmbientNamespaces
	// only. "*" there means all, and an empty list none.
	AmbientRole       string   `json:"ambientRole,omitempty"`
	AmbientNamespaces []string `json:"ambientNamespaces,omitempty"`
	// Pauses are stored apart from the record, so that writing the record leaves them alone.
	Pauses []Pause `json:"-"`
}

// The name becomes part of keys, S3 prefixes and IAM policies.
var clusterName = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9_.]{0,99}$`)

// Validate reports the first thing that makes the record unusable.
func (c Cluster) Validate() error {
	switch {
	case !clusterName.MatchString(c.Name):
		return fmt.Errorf("cluster name %q: use up to 100 letters, digits, '-', '_' and '.'", c.Name)
	case c.Mode != ModeSchedule && c.Mode != ModeDoorbell && c.Mode != ModeLinger:
		return fmt.Errorf("cluster %s: mode %q is not %s, %s or %s", c.Name, c.Mode, ModeSchedule, ModeDoorbell, ModeLinger)
	case c.Mode == ModeDoorbell && c.DoorbellDigest == "":
		return fmt.Errorf("cluster %s: doorbellDigest is empty: give the SHA-256 of the secret in the webhook's path, or another mode", c.Name)
	}
	if err := c.validateAccess(); err != nil {
		return fmt.Errorf("cluster %s: %w", c.Name, err)
	}
	if err := c.Terranetes.validate(); err != nil {
		return fmt.Errorf("cluster %s: terranetes.%w", c.Name, err)
	}
	return nil
}

// TerranetesHome is TerranetesNamespace or, if that is unset, terraform-system.
func (c Cluster) TerranetesHome() string { return cmp.Or(c.TerranetesNamespace, "terraform-system") }

// Edit changes the record, and fails if that leaves it unusable.
func (c *Cluster) Edit(edit func(*Cluster) error) error {
	before := c.Coverage()
	if err := edit(c); err != nil {
		return err
	}
	if c.Coverage() != before {
		c.Rescopings++
	}
	return c.Validate()
}

// Coverage is a digest of what lull serves. It does not return to an earlier value when an Edit is
// undone, because records may have been dropped in between, with no feed there to see it.
func (c Cluster) Coverage() string {
	text := fmt.Append(nil, c.Kinds, c.Namespaces, c.OnlyListed, c.Except, c.Draining)
	if c.Rescopings > 0 { // Feeds hold digests of records that have no count.
		text = fmt.Append(text, c.Rescopings)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// ServesKind reports whether objects of a kind are lull's in this cluster.
func (c Cluster) ServesKind(kind string) bool {
	return len(c.Kinds) == 0 || slices.Contains(c.Kinds, kind)
}

// Confined reports whether lull serves only the namespaces that are listed.
func (c Cluster) Confined() bool { return c.OnlyListed || len(c.Namespaces) > 0 }

// ServesNamespace reports whether a namespace is lull's. Cluster-scoped objects are, unless the
// cluster is confined to no namespace at all.
func (c Cluster) ServesNamespace(namespace string) bool {
	switch {
	case namespace == "":
		return !c.Confined() || len(c.Namespaces) > 0
	case c.Confined():
		return slices.Contains(c.Namespaces, namespace)
	default:
		return !slices.Contains(c.Except, namespace)
	}
}

// Drains reports whether a namespace is being released.
func (c Cluster) Drains(namespace string) bool { return slices.Contains(c.Draining, namespace) }

// Adopt has lull serve a namespace.
func (c *Cluster) Adopt(namespace string) {
	c.Except, c.Draining = without(c.Except, namespace), without(c.Draining, namespace)
	if c.Confined() {
		c.Namespaces = with(c.Namespaces, namespace)
	}
}

// Drain has lull start nothing new in a namespace that it serves.
func (c *Cluster) Drain(namespace string) {
	if c.ServesNamespace(namespace) {
		c.Draining = with(c.Draining, namespace)
	}
}

// Release has lull leave a namespace alone. Releasing the last one that is listed leaves none.
func (c *Cluster) Release(namespace string) {
	c.Draining = without(c.Draining, namespace)
	if c.Confined() {
		c.OnlyListed, c.Namespaces = true, without(c.Namespaces, namespace)
	} else {
		c.Except = with(c.Except, namespace)
	}
}

func with(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(slices.Clone(names), name)
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

// LendsAmbientRole reports whether a namespace's manifests may use AmbientRole.
func (c Cluster) LendsAmbientRole(namespace string) bool {
	return slices.Contains(c.AmbientNamespaces, "*") || namespace != "" && slices.Contains(c.AmbientNamespaces, namespace)
}

// ErrUnreachable marks a failure of a whole cluster. Core stops offering it that cluster's
// other records, which would each wait for the same timeout.
var ErrUnreachable = errors.New("unreachable")

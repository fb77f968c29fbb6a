package clusters

import (
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
)

// options are the flags of `lull cluster add`.
type options struct {
	// given reports whether a flag is on the command line.
	given func(flag string) bool

	print, install, confine bool
	fluxNamespace           string

	eks                      core.EKS
	eksProfile               string
	server, kubeconfigSecret string

	mode                             string
	namespaces, kinds                []string
	allNamespaces, gateFlux          bool
	ambientRole, terranetesNamespace string
	ambientNamespaces, terranetes    []string
}

func (o *options) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	o.given, flags.SortFlags = flags.Changed, false
	flags.BoolVar(&o.print, "print", false, "print the cluster's manifests, and change nothing")
	flags.BoolVar(&o.install, "install", false, "write the CRDs, roles and way in; =false leaves those to you (default: only for a new cluster)")
	flags.BoolVar(&o.confine, "confine", false, "bind the right to write in the served namespaces only")
	flags.StringVar(&o.fluxNamespace, "flux-namespace", "flux-system", "namespace of Flux's source-controller")

	flags.StringVar(&o.eks.Name, "eks", "", "name or ARN of the cluster in EKS (default: the context, if that is such an ARN)")
	flags.StringVar(&o.eks.Region, "eks-region", "", "its region (default: the ARN's, or the stack's)")
	flags.StringVar(&o.eksProfile, "eks-profile", "", "AWS profile for its account, if that is not the stack's")
	flags.StringVar(&o.eks.Role, "eks-role", "", "role that the functions assume first, in which {function} stands for each")
	flags.StringVar(&o.eks.ExternalID, "eks-external-id", "", "external ID for that role")
	flags.StringVar(&o.server, "server", "", "URL of the API server as the functions reach it (default: the context's)")
	flags.StringVar(&o.kubeconfigSecret, "kubeconfig-secret", "", "secret in Secrets Manager with a kubeconfig of your own")

	flags.StringVar(&o.mode, "mode", "", "how soon a change is seen: schedule, doorbell or linger (default: schedule)")
	flags.StringSliceVar(&o.namespaces, "namespaces", nil, "serve only these namespaces; empty means none")
	flags.BoolVar(&o.allNamespaces, "all-namespaces", false, "serve every namespace (default: only if no other controller's CRDs are there)")
	flags.StringSliceVar(&o.kinds, "kinds", nil, "serve only these kinds; empty means all")
	flags.StringVar(&o.ambientRole, "ambient-role", "", "AWS role for secret stores that name no credentials")
	flags.StringSliceVar(&o.ambientNamespaces, "ambient-namespaces", nil, "namespaces that may use it; * means all")
	flags.BoolVar(&o.gateFlux, "gate-flux", false, "let terranetes' Policies gate Terraform objects too")
	flags.StringVar(&o.terranetesNamespace, "terranetes-namespace", "", "where terranetes keeps state and credentials (default: terraform-system)")
	flags.StringArrayVar(&o.terranetes, "terranetes", nil, "one of terranetes' settings as `NAME=VALUE`; no value unsets it")

	cmd.MarkFlagsMutuallyExclusive("namespaces", "all-namespaces")
	cmd.MarkFlagsMutuallyExclusive("print", "install")
	cmd.MarkFlagsMutuallyExclusive("eks", "server", "kubeconfig-secret")
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"schedule", "doorbell", "linger"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("kinds", cobra.FixedCompletions(kindNames(), cobra.ShellCompDirectiveNoFileComp))
}

func (o *options) givenAny(flags ...string) bool { return slices.ContainsFunc(flags, o.given) }

// edit puts into a record the settings that were given, and no others.
func (o *options) edit(c *core.Cluster) error {
	if o.given("mode") {
		c.Mode = core.Mode(o.mode)
	}
	if c.Mode != core.ModeDoorbell {
		c.DoorbellDigest = ""
	}
	if o.given("namespaces") {
		c.OnlyListed, c.Namespaces, c.Except = true, o.namespaces, nil
	}
	if o.allNamespaces {
		c.OnlyListed, c.Namespaces, c.Except = false, nil, nil
	}
	if o.given("ambient-role") {
		c.AmbientRole = o.ambientRole
	}
	if o.given("ambient-namespaces") {
		c.AmbientNamespaces = o.ambientNamespaces
	}
	if o.given("gate-flux") {
		c.GateFlux = o.gateFlux
	}
	if o.given("terranetes-namespace") {
		c.TerranetesNamespace = o.terranetesNamespace
	}
	return errors.Join(o.checkNames(), o.editKinds(c), setTerranetes(&c.Terranetes, o.terranetes))
}

func (o *options) checkNames() error {
	namespaces := slices.Concat(o.namespaces, slices.DeleteFunc(slices.Clone(o.ambientNamespaces), func(name string) bool { return name == "*" }))
	if o.terranetesNamespace != "" {
		namespaces = append(namespaces, o.terranetesNamespace)
	}
	for _, name := range namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return session.Usagef("%.64q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", name)
		}
	}
	if o.ambientRole != "" && !arn.IsARN(o.ambientRole) {
		return session.Usagef("--ambient-role is %.200q: give the ARN of an IAM role", o.ambientRole)
	}
	return nil
}

func (o *options) editKinds(c *core.Cluster) error {
	if !o.given("kinds") {
		return nil
	}
	c.Kinds = nil
	for _, word := range o.kinds {
		kind, known := session.FindKind(word)
		if !known {
			return session.Usagef("--kinds: lull serves no %.64q: give some of %s", word, strings.Join(kindNames(), ", "))
		}
		if !slices.Contains(c.Kinds, kind.Name) {
			c.Kinds = append(c.Kinds, kind.Name)
		}
	}
	return nil
}

func kindNames() (names []string) {
	for _, kind := range session.Kinds {
		names = append(names, kind.Name)
	}
	return names
}

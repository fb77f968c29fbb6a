// Package clusters registers clusters, and probes them from the functions' side.
package clusters

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/infra/rbac"
	"github.com/lullops/lull/internal/cli/session"
)

// Commands returns the package's commands.
func Commands(s *session.Session) []*cobra.Command {
	parent := &cobra.Command{
		Use:     "cluster",
		Aliases: []string{"clusters"},
		Short:   "Register, list and remove clusters",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	parent.AddCommand(addCommand(s), listCommand(s), removeCommand(s))
	return []*cobra.Command{parent, doctorCommand(s)}
}

// functionsOf lists the jobs that a deployment has, in their usual order.
func functionsOf(d *session.Deployment) []string {
	return slices.DeleteFunc(rbac.Functions(), func(function string) bool { return d.Functions[function] == "" })
}

// qualified keeps two deployments from sharing a name, in an account or in a cluster.
func qualified(d *session.Deployment, name string) string {
	if d.Name == "lull" {
		return name
	}
	return d.Name + "-" + name
}

// completeName completes a command's only argument.
func completeName(s *session.Session) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return s.CompleteCluster(cmd, args, typed)
	}
}

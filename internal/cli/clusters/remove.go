package clusters

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/spf13/cobra"

	"github.com/lullops/lull/infra/rbac"
	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

func removeCommand(s *session.Session) *cobra.Command {
	var abandon bool
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"rm"},
		Short:   "Stop serving a cluster",
		Long: `Delete a cluster's record, and the kubeconfigs that "lull cluster add" stored. It refuses while a
Terraform run is open. It does not contact the cluster, destroys nothing, and lists what is left.

To hand the cluster back to other controllers, run "lull release" first.`,
		Example:           `  lull cluster remove lab`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeName(s),
		RunE:              func(cmd *cobra.Command, args []string) error { return remove(cmd.Context(), s, args[0], abandon) },
	}
	cmd.Flags().BoolVar(&abandon, "abandon-runs", false, "go ahead although runs are open, for a cluster that no longer exists")
	s.AddYesFlag(cmd)
	return cmd
}

func remove(ctx context.Context, s *session.Session, name string, abandon bool) error {
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	registered, known, err := s.ClusterNamed(ctx, name)
	if err != nil {
		return err
	}
	// These are found by name alone, so that a command interrupted after the record can be finished.
	deletions, err := kubeconfigDeletions(ctx, d, name)
	if err != nil {
		return err
	}
	if !known && len(deletions) == 0 {
		return session.Usagef("no cluster %q is registered: see `lull cluster list`", name)
	}
	refuse := func(ctx context.Context) error {
		return refuseOpenRuns(ctx, d, name, func(core.Key) bool { return known && !abandon })
	}
	if err := refuse(ctx); err != nil {
		return err
	}
	unregister := step{"delete the record of " + name + ", so that lull serves nothing there", func(ctx context.Context) error {
		if err := refuse(ctx); err != nil { // The question may have waited for a long time.
			return err
		}
		return d.Table.DeleteCluster(ctx, name)
	}}
	if err := takeSteps(ctx, s, append([]step{unregister}, deletions...)); err != nil {
		return err
	}
	s.Out.Printf("%s The cluster %s is removed. These are left:\n", term.Good.Of("✔"), name)
	for _, line := range leftBehind(d, registered, len(deletions) > 0) {
		s.Out.Block("  ", "- "+strings.ReplaceAll(line, "\n", "\n    "))
	}
	return nil
}

// refuseOpenRuns fails if an object that lull is about to leave has a run open, whose state would
// then never be saved nor its lock freed.
func refuseOpenRuns(ctx context.Context, d *session.Deployment, name string, leaves func(core.Key) bool) error {
	records, err := d.Table.Function("plan").Records(ctx, name)
	if err != nil {
		return err
	}
	var open []string
	for _, stored := range records {
		if stored.Key == core.FeedKey(name) || !leaves(stored.Key) {
			continue
		}
		ledger, err := record.LedgerOf(stored)
		if err != nil {
			return err
		}
		if ledger.Open != nil {
			open = append(open, "  "+session.Words(stored.Key))
		}
	}
	if len(open) == 0 {
		return nil
	}
	return fmt.Errorf("this would abandon %s:\n%s\nWait, or run `lull release -n NAMESPACE --cluster %s`, which lets runs end and starts no more",
		term.Count(len(open), "open run"), strings.Join(open, "\n"), name)
}

func kubeconfigDeletions(ctx context.Context, d *session.Deployment, name string) (steps []step, err error) {
	made := core.Cluster{KubeconfigSecret: kubeconfigSecret(d, name)}
	for _, function := range rbac.Functions() {
		stored, err := findKubeconfig(ctx, d, made.For(function).KubeconfigSecret)
		if err != nil {
			return nil, err
		}
		if stored.ours {
			steps = append(steps, step{"delete the secret " + stored.name, func(ctx context.Context) error {
				// It can be made anew, which a window for recovery would prevent.
				_, err := stored.client.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: &stored.name, ForceDeleteWithoutRecovery: new(true)})
				return err
			}})
		}
	}
	return steps, nil
}

func leftBehind(d *session.Deployment, c core.Cluster, hadAccounts bool) []string {
	left := []string{
		"Your objects, their Secrets, their states and their infrastructure.",
		"The CRDs. Deleting one deletes its objects, and every Secret that those own.",
		"The objects' records in the table and their runs in the bucket, for when it is added again.",
		"Finalizers, any webhook, and the fences that keep old controllers out:\nlull release --uninstall",
		"The roles and bindings whose names begin with lull-.",
	}
	switch {
	case hadAccounts:
		return append(left, "The functions' ServiceAccounts, whose tokens are valid until you delete them:\nkubectl delete namespace "+accountNamespace)
	case c.KubeconfigSecret != "":
		return append(left, "Your kubeconfig in Secrets Manager, "+c.KubeconfigSecret+".")
	}
	line := "The functions' access entries:"
	entries, _ := wantedEntries(c, d) // Without the roles there is no command to give.
	for _, e := range entries {
		line += "\n" + e.command("delete")
	}
	return append(left, line)
}

package operate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
)

const (
	scopeUsage = "{KIND/NAME | namespace/NAME | cluster/NAME}"
	// maxReason is small because every invocation reads every pause.
	maxReason       = 200
	identityTimeout = 10 * time.Second
)

func pauseCommand(s *session.Session) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "pause " + scopeUsage + " --reason TEXT",
		Short: "Start nothing new for an object, a namespace or a cluster",
		Long: `Start nothing new for an object, a namespace or a cluster, until it is resumed.

The pause is kept in lull's table, so GitOps cannot revert it and the cluster need not answer.
Changes are noted meanwhile, and acted on after the resume. Deletions wait too. A Terraform run that
is open goes on to its end, and its state is saved: lull cancel stops one.`,
		Example: `  lull pause terraform/network -n team-a --reason "INC-412: editing the state by hand"
  lull pause namespace/team-a --cluster prod --reason "database failover"
  lull pause cluster/prod --reason "upgrade" --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScope(s),
		RunE: func(cmd *cobra.Command, args []string) error {
			return pause(cmd.Context(), s, args[0], strings.TrimSpace(reason))
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, for whoever finds the pause")
	s.AddYesFlag(cmd)
	return cmd
}

func pause(ctx context.Context, s *session.Session, arg, reason string) error {
	if reason == "" || len(reason) > maxReason {
		return session.Usagef("say why with --reason, in up to %d bytes", maxReason)
	}
	scope, cluster, err := findScope(ctx, s, arg)
	if err != nil {
		return err
	}
	if err := checkPausable(ctx, s, arg, scope, cluster); err != nil {
		return err
	}
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	steps := []string{"start nothing new for " + scope.String() + " until it is resumed"}
	if old, found := haltAt(cluster, scope); found {
		steps = append(steps, "replace "+old.describe(time.Now()))
	}
	if err := s.Confirm(ctx, steps...); err != nil {
		return err
	}
	if err := d.Table.Pause(ctx, core.Pause{Scope: scope, By: whoAmI(ctx, s, d), Reason: reason, Since: time.Now().UTC()}); err != nil {
		return err
	}
	s.Out.Printf("Paused %s. Runs that are under way will finish.\n", scope)
	printNext(s.Out, "lull resume "+scopeWords(scope))
	return nil
}

// checkPausable keeps a slip of the keyboard from passing for a pause that protects something.
func checkPausable(ctx context.Context, s *session.Session, arg string, scope core.Scope, cluster core.Cluster) error {
	if scope.Kind != "" {
		t, err := findTarget(ctx, s, arg)
		if err == nil {
			_, err = t.record(ctx)
		}
		return err
	}
	d, err := s.Deployment(ctx)
	if err != nil || scope.Namespace == "" {
		return err
	}
	for _, shelf := range readShelves(ctx, d, []core.Cluster{cluster}, "") {
		if shelf.err != nil || len(shelf.objects(view{namespace: scope.Namespace}, time.Now())) > 0 {
			return shelf.err
		}
	}
	s.Err.Printf("lull serves no object in %s at present: check the name.\n", scope)
	return nil
}

// whoAmI is the person's identity in AWS. A pause is too urgent to fail for want of it.
func whoAmI(ctx context.Context, s *session.Session, d *session.Deployment) string {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	identity, err := sts.NewFromConfig(d.AWS).GetCallerIdentity(ctx, nil)
	if err != nil {
		s.Err.Printf("AWS did not say who you are, so your local name is recorded: %v\n", err)
		return cmp.Or(s.Getenv("USER"), "unknown")
	}
	arn := aws.ToString(identity.Arn)
	return arn[strings.LastIndex(arn, ":")+1:]
}

// haltAt finds the pause of exactly this scope.
func haltAt(cluster core.Cluster, scope core.Scope) (pauseStatus, bool) {
	for _, halt := range haltsOf(cluster) {
		if halt.Scope == scope && !halt.Releasing {
			return halt, true
		}
	}
	return pauseStatus{}, false
}

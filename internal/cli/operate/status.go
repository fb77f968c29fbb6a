package operate

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
)

func statusCommand(s *session.Session) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "status [KIND | KIND/NAME]",
		Short: "Show what needs attention in every cluster, or how one object stands",
		Long: `Show the clusters that lull cannot serve, the objects that fail, wait for approval or are overdue,
and the pauses. Other objects are counted. Every cluster and namespace is shown, unless --cluster
or -n is given.

For one object, show its last success, next attempt, lease, what holds it up and what to type next.

Only lull's table is read, so this works while a cluster is down. The exit code is 3 if something
needs a person.`,
		Example: `  lull status
  lull status externalsecrets --cluster prod --all
  lull status terraform/network -n team-a --cluster prod`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.CompleteObject(),
		RunE: func(cmd *cobra.Command, args []string) error {
			arg := strings.Join(args, "")
			if strings.Contains(arg, "/") {
				return showObject(cmd.Context(), s, arg)
			}
			return showFleet(cmd.Context(), s, arg, all)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the healthy and the paused objects too")
	s.AddAllNamespacesFlag(cmd)
	s.AddOutputFlag(cmd)
	return cmd
}

func showFleet(ctx context.Context, s *session.Session, kindWord string, all bool) error {
	kind, known := session.FindKind(kindWord)
	if kindWord != "" && !known {
		return session.Usagef("lull serves no kind %q: give a kind such as terraform or externalsecret, or an object as KIND/NAME", kindWord)
	}
	d, err := s.Deployment(ctx)
	if err == nil && known {
		err = checkDeployed(d, kind)
	}
	if err != nil {
		return err
	}
	clusters, err := chosenClusters(ctx, s)
	if err != nil {
		return err
	}
	v := view{kind: kind.Name, all: all}
	if s.Scope() != "" && !kind.ClusterScoped {
		v.namespace = s.NamespaceFlag()
	}
	done := s.Err.Progress("Reading " + term.Count(len(clusters), "cluster"))
	shelves := readShelves(ctx, d, clusters, kind.Function)
	if done(); ctx.Err() != nil {
		return ctx.Err()
	}
	now := time.Now()
	f := judgeFleet(shelves, v, now)
	return findings(session.Show(s, f, func(p *term.Printer, f fleet) { printFleet(p, f, now) }), f.needsPerson())
}

func chosenClusters(ctx context.Context, s *session.Session) ([]core.Cluster, error) {
	if s.ClusterFlag() == "" {
		return s.Clusters(ctx)
	}
	cluster, err := s.Cluster(ctx)
	return []core.Cluster{cluster}, err
}

func showObject(ctx context.Context, s *session.Session, arg string) error {
	t, err := findTarget(ctx, s, arg)
	if err != nil {
		return err
	}
	record, err := t.record(ctx)
	if err != nil {
		return err
	}
	return showDetail(ctx, s, t, record)
}

func showDetail(ctx context.Context, s *session.Session, t target, record core.Record) error {
	now := time.Now()
	d := judgeDetail(t.feed(ctx), record, now)
	return findings(session.Show(s, d, func(p *term.Printer, d detail) { printDetail(p, d, now) }), d.needsPerson())
}

func findings(err error, found bool) error {
	if err == nil && found {
		return session.ErrFindings
	}
	return err
}

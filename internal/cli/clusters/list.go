package clusters

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
)

func listCommand(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the registered clusters, and whether each answers",
		Long:    "List the registered clusters, and whether each answered the functions when they last asked. It reads only the table.",
		Example: `  lull cluster list
  lull cluster list -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return list(cmd.Context(), s) },
	}
	s.AddOutputFlag(cmd)
	return cmd
}

type state string

const (
	answers     state = "answers"
	unreachable state = "unreachable"
	invalid     state = "invalid"
	// notAsked is the state of a cluster that some function has not read lately, or ever.
	notAsked state = "not asked"
)

const (
	// staleAfter is well above the longest pass of a feed.
	staleAfter  = 10 * core.Tick
	readsAtOnce = 8
)

// listed is a cluster's record, and how the cluster stands with the function that fares worst.
type listed struct {
	core.Cluster
	State      state     `json:"state"`
	LastAnswer time.Time `json:"lastAnswer,omitzero"`
	Problem    string    `json:"problem,omitempty"`
}

func list(ctx context.Context, s *session.Session) error {
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	records, err := s.Clusters(ctx)
	if err != nil {
		return err
	}
	clusters := make([]listed, len(records))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for i, record := range records {
		reads.Go(func() error {
			var feeds []core.Standing
			for _, function := range functionsOf(d) {
				feed, err := d.Table.Function(function).Get(ctx, core.FeedKey(record.Name))
				if err != nil {
					return err
				}
				feeds = append(feeds, feed.Standing)
			}
			clusters[i] = judge(record, feeds, time.Now())
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	return session.Show(s, clusters, printClusters)
}

func judge(record core.Cluster, feeds []core.Standing, now time.Time) listed {
	c := listed{Cluster: record, State: answers}
	for i, feed := range feeds {
		if i == 0 || feed.LastSuccess.Before(c.LastAnswer) {
			c.LastAnswer = feed.LastSuccess
		}
		if feed.Phase == core.Failing {
			c.State, c.Problem = unreachable, feed.Message
		}
	}
	if err := record.Validate(); err != nil {
		c.State, c.Problem = invalid, err.Error()
	}
	if c.State == answers && now.Sub(c.LastAnswer) > staleAfter {
		c.State = notAsked
	}
	return c
}

func printClusters(p *term.Printer, clusters []listed) {
	if len(clusters) == 0 {
		p.Printf("No cluster is registered. Next: lull cluster add NAME\n")
		return
	}
	styles := map[state]term.Style{answers: term.Good, unreachable: term.Bad, invalid: term.Bad, notAsked: term.Warning}
	var rows [][]term.Text
	for _, c := range clusters {
		access := "kubeconfig"
		if c.KubeconfigSecret == "" {
			access = "EKS " + c.EKS.Region
		}
		rows = append(rows, []term.Text{
			{Text: c.Name}, styles[c.State].Of(string(c.State)), {Text: term.Relative(c.LastAnswer, time.Now())},
			{Text: string(c.Mode)}, {Text: access}, {Text: scopeOf(c.Cluster)},
		})
	}
	p.Table([]string{"NAME", "STATE", "LAST ANSWER", "MODE", "ACCESS", "SERVES"}, rows)
	for _, c := range clusters {
		if c.Problem != "" {
			p.Printf("\n%s %s\nNext: lull doctor --cluster %s\n", term.Bad.Of(c.Name+":"), c.Problem, c.Name)
		}
	}
}

package runs

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/terraform"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

// recentRuns is enough to reach past a plan's stages and their retries.
const recentRuns = 8

func stateCommand(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "state",
		Short: "List, pull, restore and unlock an object's Terraform state",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(listCommand(s), pullCommand(s), restoreCommand(s), unlockCommand(s))
	return cmd
}

// listedVersion leaves out the digest, which could confirm a guess at a state's content.
type listedVersion struct {
	Name      string    `json:"name"`
	Kept      time.Time `json:"kept"`
	Lineage   string    `json:"lineage"`
	Serial    uint64    `json:"serial"`
	Resources int       `json:"resources"`
	Source    string    `json:"source"`
	// LastSeen marks the state that lull last read or wrote.
	LastSeen bool `json:"lastSeen"`
}

func listCommand(s *session.Session) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "list OBJECT",
		Short: "List the versions of the state that are kept in the bucket",
		Long: `List the versions of the state that are kept in the bucket, oldest first. They outlive the
object, and this works while the cluster is down.`,
		Example: "  lull state list terraform/network -n team-a",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "how many versions to list")
	s.AddOutputFlag(cmd)
	return onTarget(s, cmd, func(ctx context.Context, t *target, _ []string) error {
		if limit < 1 {
			return session.Usagef("--limit is %d: give 1 or more", limit)
		}
		versions, err := t.runs.Versions(ctx, limit)
		if err != nil {
			return err
		}
		if err := t.known(); err != nil && len(versions) == 0 {
			return err
		}
		listed, seen := []listedVersion{}, t.runs.Ledger.Seen
		for _, v := range versions {
			listed = append(listed, listedVersion{
				Name: v.Name, Kept: v.Kept, Lineage: v.Lineage, Serial: v.Serial, Resources: v.Resources, Source: v.Source(),
				LastSeen: seen != nil && v.Exists() && seen.Version == v.StateVersion,
			})
		}
		return session.Show(s, listed, printVersions)
	})
}

func printVersions(p *term.Printer, versions []listedVersion) {
	if len(versions) == 0 {
		p.Printf("No version is kept. lull keeps one for each apply, if the state is in the default backend.\n")
		return
	}
	var rows [][]term.Text
	for _, v := range versions {
		source := term.Plain.Of(v.Source)
		if v.LastSeen {
			source = term.Good.Of(v.Source + " (lull's latest)")
		}
		rows = append(rows, []term.Text{
			{Text: v.Name}, {Text: term.Relative(v.Kept, time.Now())}, {Text: strconv.FormatUint(v.Serial, 10)}, {Text: strconv.Itoa(v.Resources)}, source,
		})
	}
	p.Table([]string{"VERSION", "KEPT", "SERIAL", "RESOURCES", "SOURCE"}, rows)
}

func completeVersion(s *session.Session) cobra.CompletionFunc {
	return completeSecond(s, func(ctx context.Context, t *target) (names []string) {
		versions, _ := t.runs.Versions(ctx, recentRuns)
		for _, v := range versions {
			names = append(names, v.Name)
		}
		return names
	})
}

func (t *target) readVersion(ctx context.Context, name string) (engine.Version, []byte, error) {
	version, state, err := t.runs.ReadVersion(ctx, name)
	if errors.Is(err, blob.ErrNotFound) {
		err = fmt.Errorf("the state of %s has no version %q: `%s` lists them", t.Object, name, t.line("state list"))
	}
	return version, state, err
}

// backend reaches the state of record as the person. It refuses one that only tofu reaches.
func (t *target) backend(ctx context.Context) (*kubestate.Backend, error) {
	past, err := t.runs.History(ctx, recentRuns)
	if err != nil {
		return nil, err
	}
	external := false
	for _, run := range past {
		if run.UID == t.runs.Owner.UID && !run.Action.IsStage() {
			external = run.State.External
		}
	}
	if external {
		return nil, fmt.Errorf("%s keeps its state in a backend that only tofu reaches: use `tofu state` or `tofu force-unlock` there", t.Object)
	}
	kube, err := t.cli.KubeOf(ctx, t.Key.Cluster)
	if err != nil {
		return nil, err
	}
	backend, err := terraform.Locate(ctx, kube.Client, t.Cluster, t.Key)
	if backend == nil && err == nil {
		err = fmt.Errorf("there is no %s: check -n and --cluster", t.Object)
	}
	return backend, err
}

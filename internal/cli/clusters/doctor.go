package clusters

import (
	"context"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/probe"
)

func doctorCommand(s *session.Session) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Probe a cluster from the functions' side",
		Long: `Have each function try its way to a cluster, its rights and its tokens there, and plan also an
artifact's download, the bucket and the runner. In doorbell mode, have the API server ring.

It changes nothing. The exit code is 3 if a check fails.`,
		Example: `  lull doctor --cluster prod
  lull doctor --all -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return doctor(cmd.Context(), s, all) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "probe every registered cluster")
	s.AddOutputFlag(cmd)
	return cmd
}

// diagnosis is what was found of one cluster.
type diagnosis struct {
	Cluster  string    `json:"cluster"`
	Findings []finding `json:"findings"`
}

type finding struct {
	Function string `json:"function"`
	probe.Finding
}

func (d diagnosis) count(outcome probe.Outcome) (n int) {
	for _, f := range d.Findings {
		if f.Outcome == outcome {
			n++
		}
	}
	return n
}

func doctor(ctx context.Context, s *session.Session, all bool) error {
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	records, err := s.Clusters(ctx)
	if err == nil && (!all || len(records) == 0) {
		records = make([]core.Cluster, 1)
		records[0], err = s.Cluster(ctx)
	}
	if err != nil {
		return err
	}
	var diagnoses []diagnosis
	for _, record := range records {
		done := s.Err.Progress("Probing " + record.Name)
		found := diagnosis{Cluster: record.Name, Findings: probeFunctions(ctx, d, record.Name)}
		if record.Mode == core.ModeDoorbell {
			found.Findings = append(found.Findings, finding{"doorbell", probeDoorbell(ctx, s, d, record)})
		}
		done()
		if err := ctx.Err(); err != nil {
			return err
		}
		diagnoses = append(diagnoses, found)
	}
	if err := session.Show(s, diagnoses, printDiagnoses); err != nil {
		return err
	}
	if slices.ContainsFunc(diagnoses, func(d diagnosis) bool { return d.count(probe.Failed) > 0 }) {
		return session.ErrFindings
	}
	return nil
}

func probeFunctions(ctx context.Context, d *session.Deployment, name string) []finding {
	functions := functionsOf(d)
	replies := make([]probe.Reply, len(functions))
	var calls sync.WaitGroup
	for i, function := range functions {
		calls.Go(func() {
			var err error
			replies[i], err = session.Call[probe.Reply](ctx, d, function, app.Question{Probe: &probe.Request{Cluster: name}})
			if err != nil {
				replies[i].Findings = []probe.Finding{probe.Failed.Of("invocation", "%v", err).
					Mend("see that you may invoke it, that it is of this release, and that its subnets have a route to DynamoDB")}
			}
		})
	}
	calls.Wait()
	return gather(functions, replies)
}

// gather lists the functions' findings, and adds one for each that reaches another cluster than the first.
func gather(functions []string, replies []probe.Reply) (findings []finding) {
	first := slices.IndexFunc(replies, func(r probe.Reply) bool { return r.ClusterUID != "" })
	for i, reply := range replies {
		if reply.ClusterUID != "" && reply.ClusterUID != replies[first].ClusterUID {
			reply.Findings = append(reply.Findings, probe.Failed.Of("identity", "it reaches another cluster than %s does", functions[first]).
				Mend("make their kubeconfigs name the same server"))
		}
		for _, f := range reply.Findings {
			findings = append(findings, finding{functions[i], f})
		}
	}
	return findings
}

var marks = map[probe.Outcome]term.Text{
	probe.Passed: term.Good.Of("✔"), probe.Warned: term.Warning.Of("!"), probe.Failed: term.Bad.Of("✘"), probe.Skipped: term.Faint.Of("-"),
}

func printDiagnoses(p *term.Printer, diagnoses []diagnosis) {
	for i, d := range diagnoses {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s\n", term.Heading.Of("Cluster "+d.Cluster))
		for _, f := range d.Findings {
			p.Printf("%s %-10s %-12s %s\n", marks[f.Outcome], f.Function, f.Check, f.Message)
			if f.Remedy != "" {
				p.Printf("%26s%s %s\n", "", term.Warning.Of("→"), f.Remedy)
			}
		}
		p.Printf("%d passed, %d failed, %d warned, %d skipped\n", d.count(probe.Passed), d.count(probe.Failed), d.count(probe.Warned), d.count(probe.Skipped))
	}
}

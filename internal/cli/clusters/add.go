package clusters

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

func addCommand(s *session.Session) *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Register the context's cluster, or change a cluster's settings",
		Long: `Register the context's cluster under a name: install the CRDs that are missing and lull's roles,
give each function a way in, and store the record. Where another controller's CRDs are found, lull
serves nothing until "lull adopt".

For a cluster that is registered it changes only what is given. It can be run again at any time.`,
		Example: `  lull cluster add prod --eks prod --mode doorbell
  lull cluster add lab --context kind-lab --server https://lab.example.com:6443

  # With the manifests kept in Git:
  lull cluster add prod --eks prod --print > clusters/prod/lull.yaml
  lull cluster add prod --eks prod --install=false

  lull cluster add prod --gate-flux --terranetes driftInterval=1h`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeName(s),
		RunE:              func(cmd *cobra.Command, args []string) error { return add(cmd.Context(), s, o, args[0]) },
	}
	o.addFlags(cmd)
	s.AddYesFlag(cmd)
	return cmd
}

// registration is one run of `lull cluster add`. It only reads until its steps are taken.
type registration struct {
	*options
	session    *session.Session
	deployment *session.Deployment
	// before is empty for a new cluster.
	before, after core.Cluster
	kube          *session.Kube
	// accounts is set if the functions come as ServiceAccounts that lull makes.
	accounts bool

	manifests []manifest
	steps     []step
	// notes are for the person to act on.
	notes []string
}

func add(ctx context.Context, s *session.Session, o *options, name string) error {
	if s.NamespaceFlag() != "" {
		return session.Usagef("this command takes no -n: give --namespaces for those that lull is to serve")
	}
	r, err := newRegistration(ctx, s, o, name)
	if err != nil {
		return err
	}
	done := s.Err.Progress("Looking at the cluster")
	err = r.plan(ctx)
	done()
	if err != nil {
		return err
	}
	if o.print {
		return r.printManifests()
	}
	return r.carryOut(ctx)
}

func newRegistration(ctx context.Context, s *session.Session, o *options, name string) (*registration, error) {
	d, err := s.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	r := &registration{options: o, session: s, deployment: d}
	if r.before, _, err = s.ClusterNamed(ctx, name); err != nil {
		return nil, err
	}
	if r.after = r.before; r.isNew() {
		r.after = core.Cluster{Name: name, Mode: core.ModeSchedule}
	}
	if err := o.edit(&r.after); err != nil {
		return nil, err
	}
	// The way in and the digest are still to be found.
	settings := r.after
	settings.EKS, settings.KubeconfigSecret, settings.DoorbellDigest = core.EKS{}, "-", "-"
	if err := settings.Validate(); err != nil {
		return nil, session.Usagef("%w", err)
	}
	return r, nil
}

func (r *registration) isNew() bool { return r.before.Name == "" }

// mayWrite is false for those who apply the manifests themselves.
func (r *registration) mayWrite() bool { return !r.print && (r.install || !r.given("install")) }

// setsUp reports whether the CRDs, the roles and the way in are this run's business.
func (r *registration) setsUp() bool {
	return r.isNew() || r.print || r.given("install") ||
		r.givenAny("eks", "eks-region", "eks-role", "eks-external-id", "server", "kubeconfig-secret", "confine", "flux-namespace")
}

func (r *registration) plan(ctx context.Context) error {
	var phases []func(context.Context) error
	switch {
	case r.setsUp():
		phases = append(phases, r.connect, r.planCRDs, r.chooseAccess, r.planRoles, r.planAccess, r.planDoorbell)
	case r.given("mode") && (r.before.Mode == core.ModeDoorbell || r.after.Mode == core.ModeDoorbell):
		phases = append(phases, r.connect, r.planDoorbell)
	}
	for _, phase := range append(phases, r.planRecord) {
		if err := phase(ctx); err != nil {
			return err
		}
	}
	return nil
}

// connect refuses a cluster that has another name already, where everything would be done twice.
func (r *registration) connect(ctx context.Context) (err error) {
	if r.kube, err = r.session.KubeOf(ctx, r.after.Name); err != nil || !r.isNew() {
		return err
	}
	system, err := cluster.Get[metav1.PartialObjectMetadata](ctx, r.kube.Client, cluster.Namespaces.Named("", metav1.NamespaceSystem))
	if system == nil {
		return err
	}
	others, err := r.session.Clusters(ctx)
	if err != nil {
		return err
	}
	for _, other := range others {
		uid, err := r.session.ServedUID(ctx, other.Name)
		if err != nil {
			return err
		}
		if uid == string(system.UID) {
			return session.Usagef("the context %s leads to the cluster that is registered as %s: give that name, or another --context", r.kube.Context, other.Name)
		}
	}
	return nil
}

func (r *registration) planRecord(ctx context.Context) error {
	if err := r.after.Validate(); err != nil {
		return session.Usagef("%w", err)
	}
	lines := changes(r.before, r.after)
	if r.isNew() {
		what := fmt.Sprintf("register %s, serving %s; %s", r.after.Name, scopeOf(r.after), strings.Join(lines, "; "))
		r.steps = append(r.steps, step{what, func(ctx context.Context) error { return r.deployment.Table.CreateCluster(ctx, r.after) }})
		return nil
	}
	if len(lines) > 0 {
		r.steps = append(r.steps, step{strings.Join(lines, "; "), r.updateRecord})
	}
	return r.refuseToAbandonRuns(ctx)
}

func (r *registration) refuseToAbandonRuns(ctx context.Context) error {
	if r.print || scopeOf(r.before) == scopeOf(r.after) {
		return nil
	}
	return refuseOpenRuns(ctx, r.deployment, r.after.Name, func(key core.Key) bool {
		return !r.after.ServesKind(key.Kind) || !r.after.ServesNamespace(key.Namespace)
	})
}

// updateRecord edits the record as it is now, which an adoption may have changed meanwhile.
func (r *registration) updateRecord(ctx context.Context) error {
	if err := r.refuseToAbandonRuns(ctx); err != nil {
		return err
	}
	_, err := r.deployment.Table.UpdateCluster(ctx, r.after.Name, func(c *core.Cluster) error {
		if r.after.EKS != r.before.EKS || r.after.KubeconfigSecret != r.before.KubeconfigSecret {
			c.EKS, c.KubeconfigSecret = r.after.EKS, r.after.KubeconfigSecret
		}
		if r.after.DoorbellDigest != r.before.DoorbellDigest {
			c.DoorbellDigest = r.after.DoorbellDigest
		}
		return r.edit(c)
	})
	return err
}

func (r *registration) carryOut(ctx context.Context) error {
	if len(r.steps) == 0 {
		r.session.Out.Printf("The cluster %s is as asked already.\n", r.after.Name)
		r.printNotes()
		return nil
	}
	if err := takeSteps(ctx, r.session, r.steps); err != nil {
		return err
	}
	r.session.Out.Printf("%s The cluster %s is registered, and lull serves %s.\n", term.Good.Of("✔"), r.after.Name, scopeOf(r.after))
	r.printNotes()
	r.session.Out.Printf("Next: lull doctor --cluster %s\n", r.after.Name)
	if !r.after.ServesNamespace("") {
		r.session.Out.Printf("Then: lull adopt --dry-run -n NAMESPACE --cluster %s\n", r.after.Name)
	}
	return nil
}

func (r *registration) printNotes() {
	for _, note := range r.notes {
		first, rest, _ := strings.Cut(note, "\n")
		r.session.Err.Printf("%s %s\n", term.Warning.Of("!"), first)
		r.session.Err.Block("    ", rest)
	}
}

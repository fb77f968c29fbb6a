// Package move takes a namespace over from the old controllers, and hands it back.
//
// Neither command keeps a journal. Each step looks before it acts, and their order never lets both
// sides write, so a command that was interrupted is simply run again.
package move

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// Commands returns the package's commands.
func Commands(s *session.Session) []*cobra.Command {
	return []*cobra.Command{adoptCommand(s), releaseCommand(s)}
}

// handover is one namespace on its way to lull or back.
type handover struct {
	*session.Session
	deployment *session.Deployment
	client     *cluster.Client
	record     core.Cluster
	namespace  string
}

// namedNamespace does not fall back on the context's: nobody should move a namespace by omission.
func namedNamespace(s *session.Session) (string, error) {
	namespace := s.NamespaceFlag()
	if namespace == "" {
		return "", session.Usagef("say which namespace with -n")
	}
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return "", session.Usagef("%.64q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", namespace)
	}
	return namespace, nil
}

func newHandover(ctx context.Context, s *session.Session) (h *handover, err error) {
	h = &handover{Session: s}
	if h.namespace, err = namedNamespace(s); err != nil {
		return nil, err
	}
	if h.deployment, err = s.Deployment(ctx); err != nil {
		return nil, err
	}
	if h.record, err = s.Cluster(ctx); err != nil {
		return nil, err
	}
	kube, err := s.KubeOf(ctx, h.record.Name)
	if err != nil {
		return nil, err
	}
	h.client = kube.Client
	return h, nil
}

func (h *handover) served() bool { return h.record.ServesNamespace(h.namespace) }

// servesKind reports whether the record covers a kind, and the deployment has its function.
func (h *handover) servesKind(name string) bool {
	kind, _ := session.FindKind(name)
	return h.record.ServesKind(name) && h.deployment.Functions[kind.Function] != ""
}

// confirm asks, and then reads the record again. The question may have waited while somebody else
// moved the namespace, and the steps would then drop records in use or lift a fence that is needed.
func (h *handover) confirm(ctx context.Context, intentions []string) (err error) {
	if err := h.Confirm(ctx, intentions...); err != nil {
		return err
	}
	served := h.served()
	if h.record, err = h.Cluster(ctx); err != nil {
		return err
	}
	if h.served() != served {
		return fmt.Errorf("somebody else has moved the namespace %s meanwhile, so nothing was changed: see %s", h.namespace, h.command("status"))
	}
	return nil
}

// editRecord applies one of core.Cluster's methods to the namespace.
func (h *handover) editRecord(ctx context.Context, edit func(*core.Cluster, string)) error {
	record, err := h.deployment.Table.UpdateCluster(ctx, h.record.Name, func(c *core.Cluster) error {
		edit(c, h.namespace)
		return nil
	})
	if err == nil {
		h.record = record
	}
	return err
}

// command is a line that a person can paste.
func (h *handover) command(verb string) string {
	return fmt.Sprintf("lull %s -n %s --cluster %s", verb, h.namespace, h.record.Name)
}

// list takes a kind that the cluster lacks for one with no objects.
func list[T any](ctx context.Context, c *cluster.Client, kind cluster.Kind, namespace, selector string) ([]*T, error) {
	listing, err := cluster.List[T](ctx, c, kind, namespace, selector)
	if err != nil && !errors.Is(err, cluster.ErrNoKind) {
		return nil, fmt.Errorf("list the objects of kind %s: %w", kind, err)
	}
	return listing.Items, nil
}

// header is an object of any kind.
type header = metav1.PartialObjectMetadata

func kindNamed(name string) cluster.Kind {
	kind, _ := session.FindKind(name)
	return kind.Kind
}

package session

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/feed"
	"github.com/lullops/lull/internal/core"
)

const requestTimeout = 30 * time.Second

// Kube is a cluster, reached with the person's own kubeconfig.
type Kube struct {
	*cluster.Client
	Context string
}

func (s *Session) clientConfig() clientcmd.ClientConfig {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: s.kubeconfig, Precedence: filepath.SplitList(s.Getenv("KUBECONFIG"))}
	if len(rules.Precedence) == 0 {
		rules.Precedence = []string{filepath.Join(s.Getenv("HOME"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: s.context})
}

// contextName is empty if there is no kubeconfig.
func (s *Session) contextName() string {
	if s.context != "" {
		return s.context
	}
	config, _ := s.clientConfig().RawConfig() // Kube reports a broken one.
	return config.CurrentContext
}

// Kube returns the context's cluster, whether or not it is registered. It makes no call.
func (s *Session) Kube() (*Kube, error) {
	if s.kube != nil {
		return s.kube, nil
	}
	config, err := s.clientConfig().ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("load the kubeconfig (give --kubeconfig or --context): %w", err)
	}
	client, err := cluster.NewClient(s.contextName(), config, requestTimeout)
	if err != nil {
		return nil, err
	}
	s.kube = &Kube{Client: client, Context: s.contextName()}
	return s.kube, nil
}

// KubeOf is Kube for a command that acts on both a record and its cluster. It refuses a context
// that leads to another cluster than the one that lull's functions last saw under that name.
func (s *Session) KubeOf(ctx context.Context, name string) (*Kube, error) {
	kube, err := s.Kube()
	if err != nil {
		return nil, err
	}
	served, err := s.ServedUID(ctx, name)
	if err != nil || served == "" {
		return kube, err
	}
	system, err := cluster.Get[metav1.PartialObjectMetadata](ctx, kube.Client, cluster.Namespaces.Named("", "kube-system"))
	if apierrors.IsForbidden(err) { // A tenant need not be able to read that namespace.
		return kube, nil
	}
	if err == nil && (system == nil || string(system.UID) != served) {
		err = Usagef("the context %s does not lead to the cluster that is registered as %s: give --context or --cluster", kube.Context, name)
	}
	return kube, err
}

// ServedUID is that of kube-system in a registered cluster. It is empty until a feed has read it.
func (s *Session) ServedUID(ctx context.Context, name string) (string, error) {
	d, err := s.Deployment(ctx)
	if err != nil {
		return "", err
	}
	for function := range d.Functions {
		record, err := d.Table.Function(function).Get(ctx, core.FeedKey(name))
		if err != nil {
			return "", err
		}
		if uid, err := feed.ClusterUID(record); err != nil || uid != "" {
			return uid, err
		}
	}
	return "", nil
}

// Namespace is that of -n, or else the context's.
func (s *Session) Namespace() string {
	if s.namespace != "" {
		return s.namespace
	}
	config, _ := s.clientConfig().RawConfig() // Without one, the table can still be read.
	if current := config.Contexts[s.contextName()]; current != nil && current.Namespace != "" {
		return current.Namespace
	}
	return metav1.NamespaceDefault
}

// NamespaceFlag is the value of -n alone.
func (s *Session) NamespaceFlag() string { return s.namespace }

// Scope is Namespace, or empty under -A.
func (s *Session) Scope() string {
	if s.allNamespaces {
		return ""
	}
	return s.Namespace()
}

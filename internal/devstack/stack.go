// Package devstack runs a real etcd, API server and controller manager, and moto for AWS, all on
// loopback, and deploys lull on them as template.yaml describes. `lull dev`, the demo and the tests use it.
//
// A Stack is the servers. A Deployment is one lull on them, and any number can share a Stack.
package devstack

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/tools"
)

// Options configure a Stack.
type Options struct {
	// Dir takes the servers' data and logs. What an earlier stack left there is discarded.
	Dir string
	// AWSOnly leaves out the cluster.
	AWSOnly bool
	// ClusterOnly leaves out AWS. Such a stack takes no Deployment: it is a further cluster for another's.
	ClusterOnly bool
	// Rights is the cluster's RBAC, as YAML. The default is ShippedRights, and grants.yaml on top.
	Rights []byte
	// CRDs are manifests of one CRD each. They are installed besides lull's, or instead of one of the same name.
	CRDs [][]byte
	// TokenWebhook, if set, is a URL where the API server has the tokens reviewed that it does not know.
	TokenWebhook string
	// Progress, if set, is told about the installation of missing tools.
	Progress io.Writer
}

// Stack is a set of running servers.
type Stack struct {
	Tools tools.Dir
	// AWS is the operator's way to moto. No deployment's hooks see its calls.
	AWS aws.Config
	// Admin is the cluster administrator's way to the API server, past every proxy.
	Admin *rest.Config
	// Kubeconfig is the path of a file that says the same as Admin.
	Kubeconfig string

	dir         *workDir
	moto        *proxy.Moto
	credentials *credentials
	ports       ports
	servers     sync.Map
	failed      chan error
	cleanup     cleanup
}

// Start installs any missing tools, starts the servers and waits until they are ready.
// The context bounds only that; the servers run until Stop.
func Start(ctx context.Context, options Options) (*Stack, error) {
	s := &Stack{failed: make(chan error, 1)}
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	if err := s.start(ctx, options); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start the local stack: %w", err)
	}
	return s, nil
}

func (s *Stack) start(ctx context.Context, options Options) (err error) {
	if s.dir, err = claimDir(options.Dir); err != nil {
		return err
	}
	s.cleanup.add(s.dir.release)
	if s.Tools, err = tools.Ensure(ctx, options.Progress); err != nil {
		return err
	}
	if err := s.reservePorts(&s.ports.etcd, &s.ports.etcdPeer, &s.ports.apiServer, &s.ports.moto); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	if !options.ClusterOnly {
		group.Go(func() error { return s.startAWS(ctx, s.ports) })
	}
	if !options.AWSOnly {
		group.Go(func() error { return s.startCluster(ctx, s.ports, options) })
	}
	return group.Wait()
}

// Failed delivers the reason if a server ends before Stop.
func (s *Stack) Failed() <-chan error { return s.failed }

// LogDir returns the directory of the servers' and the functions' logs.
func (s *Stack) LogDir() string { return s.dir.logs() }

// Stop ends the deployments and the servers. Nothing is worth saving, so it kills them.
func (s *Stack) Stop() { s.cleanup.run() }

// cleanup is a list of things to undo, latest first, once.
type cleanup struct {
	mu    sync.Mutex
	steps []func()
}

func (c *cleanup) add(step func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps = append(c.steps, step)
}

func (c *cleanup) run() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := len(c.steps) - 1; i >= 0; i-- {
		c.steps[i]()
	}
	c.steps = nil
}

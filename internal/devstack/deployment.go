package devstack

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/lambdahost"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/sam"
)

// ClusterName is the name under which every deployment knows the stack's cluster.
const ClusterName = "local"

// DefaultName is the name of a stack's one deployment, when it needs no other.
const DefaultName = "lull"

// DeployOptions configure a Deployment.
type DeployOptions struct {
	// Name is that of the CloudFormation stack: unique on the Stack, and fit to begin a bucket's name.
	// The default is DefaultName.
	Name string
	// BinDir holds the functions' binaries.
	BinDir string
	// Functions are those to run as processes, of AllFunctions. Each gets the events that the template's
	// rules send it, and is scheduled once StartSchedule is called.
	Functions []string
	// Manual is for invocations made outside the functions: the cluster does not linger, no event is
	// delivered, no copies are made, and the runner is started as a command from BinDir.
	Manual bool
	// CodeBuild turns the template's CodeBuild project on. ServeCodeBuild then answers for it.
	CodeBuild bool
	// Settings replace or add to the template's.
	Settings map[string]string
	// Cluster, if set, edits the cluster's record before it is stored. For doorbell mode it need only
	// set the mode, with "doorbell" among Functions.
	Cluster func(*core.Cluster)
	// Observer, if set, is told of the functions' processes and invocations.
	Observer lambdahost.Observer
}

// AllFunctions returns the names of lull's functions.
func AllFunctions() []string { return []string{"stamp", "plan", "sync", "runner", "doorbell"} }

// Deployment is one lull: a table, a bucket, a registered cluster and perhaps running functions.
type Deployment struct {
	Table, Bucket string
	// Cluster is the record that was stored.
	Cluster core.Cluster
	// Doorbell is set if the cluster is in doorbell mode.
	Doorbell *Doorbell
	// Proxy sees every call of this deployment, and of no other.
	Proxy *proxy.Proxy
	// AWS and Kubernetes lead through Proxy, as lull. In the cluster that is the user of plan.
	AWS        aws.Config
	Kubernetes *rest.Config

	stack     *Stack
	options   DeployOptions
	template  *sam.Template
	functions map[string]sam.Function
	host      *lambdahost.Host
	cleanup   cleanup
}

// Deploy creates what template.yaml describes, and registers the cluster if the stack has one.
func (s *Stack) Deploy(ctx context.Context, options DeployOptions) (*Deployment, error) {
	if options.Name == "" {
		options.Name = DefaultName
	}
	d := &Deployment{Proxy: new(proxy.Proxy), stack: s, options: options}
	d.options.Cluster = d.withDoorbellSecret(options.Cluster)
	d.cleanup.add(d.Proxy.Close)
	if err := d.deploy(ctx); err != nil {
		d.Stop()
		return nil, fmt.Errorf("deploy %s on the local stack: %w", options.Name, err)
	}
	s.cleanup.add(d.Stop)
	return d, nil
}

// Stop ends the schedule, the functions and the proxy. The table and the bucket stay.
func (d *Deployment) Stop() { d.cleanup.run() }

func (d *Deployment) deploy(ctx context.Context) (err error) {
	d.template, err = sam.Read(lull.Template, sam.Target{Stack: d.options.Name, Region: Region, Account: Account, Parameters: d.buildParameters()})
	if err != nil {
		return err
	}
	d.Table, d.Bucket = *d.template.Table.TableName, d.template.Bucket.Name
	if err := d.stack.createStorage(ctx, d.template); err != nil {
		return err
	}
	// The functions need the endpoint's URL, so they can join it only once it is listening.
	lambda := http.NewServeMux()
	endpoint, err := d.Proxy.ServeAWS(d.stack.moto, lambda)
	if err != nil {
		return err
	}
	d.AWS = awsConfig(endpoint)
	if err := d.hostFunctions(); err != nil {
		return err
	}
	lambda.Handle("/", d.host)
	if d.options.Manual {
		if err := os.Mkdir(d.runnerDir(), 0o700); err != nil {
			return err
		}
		d.cleanup.add(d.stopRunners)
	}
	if !d.options.Manual && d.template.Bucket.SendsEvents {
		d.cleanup.add(d.stack.moto.Observe(d.announceObject))
	}
	if d.stack.Admin == nil {
		return nil
	}
	if err := d.registerCluster(ctx); err != nil || d.Doorbell == nil {
		return err
	}
	return d.installDoorbell(ctx)
}

// qualified keeps apart the secrets and logs of deployments that share a stack.
func (d *Deployment) qualified(name string) string {
	if d.options.Name == DefaultName {
		return name
	}
	return d.options.Name + "-" + name
}

package devstack

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/lullops/lull/infra/rbac"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
)

func (d *Deployment) registerCluster(ctx context.Context) error {
	endpoint, err := d.stack.proxyCluster(d.Proxy)
	if err != nil {
		return err
	}
	d.Kubernetes = d.stack.credentials.config(endpoint, d.stack.credentials.functionTokens["plan"])
	d.Cluster = core.Cluster{
		Name:                ClusterName,
		Mode:                core.ModeLinger,
		KubeconfigSecret:    "lull/" + core.FunctionPlaceholder + "/clusters/" + d.qualified(ClusterName),
		TerranetesNamespace: terranetesNamespace,
	}
	if d.options.Manual {
		d.Cluster.Mode = core.ModeSchedule
	}
	for _, function := range rbac.Functions() {
		if err := d.storeKubeconfig(ctx, function); err != nil {
			return err
		}
	}
	if d.options.Cluster != nil {
		d.options.Cluster(&d.Cluster)
	}
	return dynamo.New(dynamodb.NewFromConfig(d.stack.AWS), d.Table).PutCluster(ctx, d.Cluster)
}

// KubeconfigOf returns a kubeconfig that leads through Proxy, as a function's user.
func (d *Deployment) KubeconfigOf(function string) ([]byte, error) {
	return d.stack.credentials.kubeconfig(d.Kubernetes.Host, d.stack.credentials.functionTokens[function])
}

// AdminKubeconfig returns a kubeconfig that leads through Proxy, as the cluster's administrator.
func (d *Deployment) AdminKubeconfig() ([]byte, error) {
	return d.stack.credentials.kubeconfig(d.Kubernetes.Host, d.stack.credentials.adminToken)
}

func (d *Deployment) storeKubeconfig(ctx context.Context, function string) error {
	kubeconfig, err := d.KubeconfigOf(function)
	if err != nil {
		return err
	}
	secret := &secretsmanager.CreateSecretInput{Name: new(d.Cluster.For(function).KubeconfigSecret), SecretString: new(string(kubeconfig))}
	_, err = secretsmanager.NewFromConfig(d.stack.AWS).CreateSecret(ctx, secret)
	return err
}

package demo

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"

	corev1 "k8s.io/api/core/v1"

	"github.com/lullops/lull/examples"
)

const (
	sourceExample    = "terraform/gitrepository.yaml"
	terraformExample = "terraform/terraform.yaml"
	moduleExample    = "terraform/module"

	terraformName = "database"
	outputsSecret = "database-outputs"
	stateSecret   = "tfstate-default-database"
)

// publishModule does what Flux's source-controller would.
func (d *demo) publishModule(ctx context.Context) error {
	module, err := fs.Sub(examples.Files, moduleExample)
	if err != nil {
		return err
	}
	repositories, err := d.kube.Resource(ctx, "GitRepository", namespace)
	if err == nil {
		_, err = d.sources.Publish(ctx, repositories, terraformName, module)
	}
	return err
}

func (d *demo) showPlan(ctx context.Context) error {
	d.heading("2. plan, in place of tofu-controller: a module is planned and applied")
	if err := d.awaitCondition(ctx, "Terraform", terraformName, "Ready"); err != nil {
		return err
	}
	outputs, err := get[corev1.Secret](ctx, d, "Secret", outputsSecret)
	if err != nil {
		return err
	}
	state, err := d.terraformState(ctx)
	if err != nil {
		return err
	}
	name := outputs.Data["name"]
	if !bytes.HasPrefix(name, []byte("orders-")) || !bytes.Contains(state, name) {
		return fmt.Errorf("the output name is %q: expected one with the prefix orders that is also in the state", name)
	}
	d.confirm("OpenTofu applied Terraform %s; the state is in a Secret", terraformName)
	d.confirm("Secret %s has the output name = %s", outputsSecret, name)
	return nil
}

func (d *demo) terraformState(ctx context.Context) ([]byte, error) {
	secret, err := get[corev1.Secret](ctx, d, "Secret", stateSecret)
	if err != nil {
		return nil, err
	}
	state, err := gzip.NewReader(bytes.NewReader(secret.Data["tfstate"]))
	if err != nil {
		return nil, fmt.Errorf("read the state in Secret %s: %w", stateSecret, err)
	}
	return io.ReadAll(state)
}

package demo

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	corev1 "k8s.io/api/core/v1"
)

const (
	secretExample = "secrets/aws.yaml"

	remoteName = "demo/database"
	syncedName = "database"
	username   = "orders"
)

// newCredentials makes up a password, and returns the value for Secrets Manager.
func (d *demo) newCredentials() *string {
	d.password = rand.Text()
	return new(fmt.Sprintf(`{"username":%q,"password":%q}`, username, d.password))
}

func (d *demo) createAWSSecret(ctx context.Context) error {
	_, err := d.secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: new(remoteName), SecretString: d.newCredentials()})
	return err
}

func (d *demo) showSync(ctx context.Context) error {
	d.heading("3. sync, in place of External Secrets Operator: a Secret follows AWS")
	if err := d.awaitCondition(ctx, "ExternalSecret", syncedName, "Ready"); err != nil {
		return err
	}
	if err := d.checkSynced(ctx); err != nil {
		return err
	}
	d.confirm("Secret %s matches %s in Secrets Manager", syncedName, remoteName)

	if _, err := d.secrets.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: new(remoteName), SecretString: d.newCredentials()}); err != nil {
		return err
	}
	d.act("rotated the password in Secrets Manager")
	if err := d.await(ctx, func() error { return d.checkSynced(ctx) }); err != nil {
		return err
	}
	d.confirm("Secret %s has the new password", syncedName)
	return nil
}

func (d *demo) checkSynced(ctx context.Context) error {
	secret, err := get[corev1.Secret](ctx, d, "Secret", syncedName)
	if err != nil {
		return err
	}
	if string(secret.Data["username"]) != username || string(secret.Data["password"]) != d.password {
		return fmt.Errorf("the Secret %s does not match %s in Secrets Manager", syncedName, remoteName)
	}
	return nil
}

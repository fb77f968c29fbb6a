package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/bench/report"
)

const secretStore = `
{apiVersion: v1, kind: Secret, metadata: {name: aws-keys}, stringData: {id: example, secret: example}}
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata: {name: aws}
spec:
  provider:
    aws:
      service: SecretsManager
      region: us-east-1
      auth:
        secretRef:
          accessKeyIDSecretRef: {name: aws-keys, key: id}
          secretAccessKeySecretRef: {name: aws-keys, key: secret}`

const externalSecret = `
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: $NAME}
spec:
  refreshInterval: 1h
  secretStoreRef: {name: aws}
  data:
    - {secretKey: username, remoteRef: {key: bench/$NAME, property: username}}
    - {secretKey: password, remoteRef: {key: bench/$NAME, property: password}}`

func measureSecrets(ctx context.Context, b *bench, round int) ([]report.Sample, error) {
	return b.race(ctx, b.secrets(report.Secrets, 1000), round, b.esoTuned, b.eso)
}

func measureDelayedSecrets(ctx context.Context, b *bench, round int) ([]report.Sample, error) {
	work := b.secrets(report.SecretsDelayed, 1000)
	work.delay = 10 * time.Millisecond
	return b.race(ctx, work, round, b.esoTuned, b.eso)
}

func measureManySecrets(ctx context.Context, b *bench, round int) ([]report.Sample, error) {
	work := b.secrets(report.ManySecrets, 10_000)
	work.afterwards = func(ctx context.Context, w *world) ([]report.Sample, error) {
		return w.idleSync(ctx, report.IdleMany, report.LingeringMany, work.objects)
	}
	return b.race(ctx, work, round)
}

// secrets is a backlog of ExternalSecrets that each take two properties of a secret of their own.
func (b *bench) secrets(work report.Work, objects int) backlog {
	return backlog{
		work: work, objects: b.scaled(objects), function: "sync", crds: b.esoCRDs,
		made: corev1.SchemeGroupVersion.WithResource("secrets"), seed: seedSecrets, verify: verifySecrets,
	}
}

func seedSecrets(ctx context.Context, w *world, objects int) error {
	if _, err := w.kube.Apply(ctx, namespace, []byte(secretStore)); err != nil {
		return err
	}
	manager := secretsmanager.NewFromConfig(w.stack.AWS)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.createItems(ctx, "ExternalSecret", externalSecret, objects) })
	group.Go(func() error {
		return inParallel(ctx, objects, func(ctx context.Context, i int) error {
			value := fmt.Sprintf(`{"username": "user-%s", "password": "password-%[1]s"}`, itemName(i))
			_, err := manager.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: new("bench/" + itemName(i)), SecretString: &value})
			return err
		})
	})
	return group.Wait()
}

func verifySecrets(ctx context.Context, w *world, objects int) error {
	secrets, err := list[corev1.Secret](ctx, w, "Secret")
	if err != nil {
		return err
	}
	right := slices.DeleteFunc(secrets, func(s corev1.Secret) bool {
		return len(s.Data) != 2 || string(s.Data["username"]) != "user-"+s.Name || string(s.Data["password"]) != "password-"+s.Name
	})
	if len(right) != objects {
		return flawf("%d of %d Secrets have the right content", len(right), objects)
	}
	return verifyCondition(ctx, w, "ExternalSecret", "Ready")
}

// verifyCondition checks that every object of a kind has a condition that is true.
func verifyCondition(ctx context.Context, w *world, kind, condition string) error {
	type object struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	objects, err := list[object](ctx, w, kind)
	if err != nil {
		return err
	}
	all := len(objects)
	if wrong := slices.DeleteFunc(objects, func(o object) bool { return meta.IsStatusConditionTrue(o.Status.Conditions, condition) }); len(wrong) > 0 {
		return flawf("%d of %d %ss are not %s", len(wrong), all, kind, condition)
	}
	return nil
}

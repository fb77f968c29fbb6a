package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/terraform/flux/fault"
)

// AnnotationTLSSecret names a Secret in the object's namespace that holds a client certificate
// for its webhooks (tls.crt and tls.key), the authority to trust (ca.crt), or both.
const AnnotationTLSSecret = "lull.dev/webhook-tls-secret"

const authorityKey = "ca.crt"

// readTLS returns nil if the object names no Secret.
func (c *Checker) readTLS(ctx context.Context, visit *cluster.Visit, object *tofu.Terraform) (*tls.Config, error) {
	name := object.Annotations[AnnotationTLSSecret]
	if name == "" {
		return nil, nil
	}
	failed := func(cause error) error {
		return fault.New(tofu.ReasonPostPlanningWebhookFailed, "annotation %s: Secret %.253q: %v", AnnotationTLSSecret, name, cause)
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, failed(errors.New("that is no valid name; name a Secret in the object's own namespace"))
	}
	ref := cluster.Secrets.Named(object.Namespace, name)
	secret, err := c.readAsAccount(ctx, visit.Client, object, ref)
	switch {
	case apierrors.IsForbidden(err):
		return nil, failed(err)
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", ref, err)
	case secret == nil:
		return nil, failed(errors.New("not found"))
	}
	config, err := tlsConfig(secret.Data)
	if err != nil {
		return nil, failed(err)
	}
	return config, nil
}

// readAsAccount reads with the rights of the object's ServiceAccount if it has one, as its inputs are read.
func (c *Checker) readAsAccount(ctx context.Context, client *cluster.Client, object *tofu.Terraform, ref cluster.Ref) (*corev1.Secret, error) {
	name := cmp.Or(object.Spec.ServiceAccountName, tofu.DefaultServiceAccountName)
	account, err := cluster.Get[corev1.ServiceAccount](ctx, client, cluster.ServiceAccounts.Named(object.Namespace, name))
	switch {
	case err != nil:
		return nil, err
	case account == nil && name != tofu.DefaultServiceAccountName:
		return nil, fault.New(tofu.ReasonAccessDenied, "spec.serviceAccountName: ServiceAccount %s not found", name)
	case account != nil:
		if client, err = c.tokens.Client(ctx, client, account, identity.MinLifetime); err != nil {
			return nil, err
		}
	}
	return cluster.Get[corev1.Secret](ctx, client, ref)
}

func tlsConfig(data map[string][]byte) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if certificate, key := data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]; len(certificate)+len(key) > 0 {
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, errors.New("tls.crt and tls.key are not a certificate and its key in PEM")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if authority := data[authorityKey]; len(authority) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, errors.New("ca.crt holds no certificate in PEM")
		}
	}
	if config.Certificates == nil && config.RootCAs == nil {
		return nil, errors.New("it has none of the keys tls.crt, tls.key and ca.crt")
	}
	return config, nil
}

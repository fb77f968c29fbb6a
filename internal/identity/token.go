// Package identity gets the credentials that a manifest names: a ServiceAccount's token, as a
// pod would have had it, and AWS roles. It never falls back on lull's own.
package identity

import (
	"context"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// MinLifetime is the shortest that the API server grants a token.
const MinLifetime = 10 * time.Minute

// Tokens asks for each token once. Keep one per invocation; the zero value is ready.
type Tokens struct {
	tokens core.Shared[tokenKey, string]
}

type tokenKey struct {
	cluster   string
	account   types.UID
	audiences string
	lifetime  time.Duration
}

// Account reads a ServiceAccount, whose arrival or change then wakes the record.
func Account(ctx context.Context, v *cluster.Visit, namespace, name string) (*corev1.ServiceAccount, error) {
	ref := cluster.ServiceAccounts.Named(namespace, name)
	account, err := cluster.ReadShared[corev1.ServiceAccount](ctx, v, ref)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", ref, err)
	}
	if account == nil {
		return nil, fmt.Errorf("%s does not exist: create it, or name another", ref)
	}
	return account, nil
}

// Token returns a token of the account with at least half the lifetime left, unless the API
// server shortens it. With no audiences it is for the API server itself.
func (t *Tokens) Token(ctx context.Context, client *cluster.Client, account *corev1.ServiceAccount, lifetime time.Duration, audiences ...string) (string, error) {
	lifetime = max(lifetime, MinLifetime)
	key := tokenKey{client.Name(), account.UID, strings.Join(audiences, "\x00"), lifetime}
	return t.tokens.Cached(ctx, key, MinLifetime/2, func(ctx context.Context) (string, error) {
		ref := cluster.ServiceAccounts.Named(account.Namespace, account.Name)
		granted, err := cluster.Post(ctx, client, ref, "token", &authenticationv1.TokenRequest{
			Spec: authenticationv1.TokenRequestSpec{Audiences: audiences, ExpirationSeconds: new(int64(lifetime.Seconds()))},
		})
		if err != nil {
			return "", fmt.Errorf("request a token for %s: %w", ref, err)
		}
		return granted.Status.Token, nil
	})
}

// Client returns a client of the same cluster that acts as the account, with a token from Token.
func (t *Tokens) Client(ctx context.Context, client *cluster.Client, account *corev1.ServiceAccount, lifetime time.Duration) (*cluster.Client, error) {
	token, err := t.Token(ctx, client, account, lifetime)
	if err != nil {
		return nil, err
	}
	return client.As(token)
}

package identity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// The annotations by which EKS gives a ServiceAccount a role.
const (
	RoleAnnotation     = "eks.amazonaws.com/role-arn"
	AudienceAnnotation = "eks.amazonaws.com/audience"
)

// sessionReuse leaves each user of a one-hour session at least half of it.
const sessionReuse = 30 * time.Minute

// Principal is a set of AWS credentials.
type Principal struct {
	// ID is equal only for credentials that were got in the same way from the same secrets.
	ID string
	// Account is the AWS account, or for a bare access key, whose account is not known, its id.
	Account     string
	Credentials aws.Credentials
}

// AccessKey is the principal of an access key. The token is empty for a long-lived one.
func AccessKey(id, secret, token string) Principal {
	return Principal{
		ID:          fingerprint("key", id, secret, token),
		Account:     id,
		Credentials: aws.Credentials{AccessKeyID: id, SecretAccessKey: secret, SessionToken: token},
	}
}

// Role is a role to assume, and the session to ask for.
type Role struct {
	ARN, SessionName, ExternalID string
	Tags                         map[string]string
	TransitiveTagKeys            []string
}

// Roles assumes AWS roles, each once. Keep one per invocation.
type Roles struct {
	own         aws.Config
	stsEndpoint string
	sessions    core.Shared[string, Principal]
}

// NewRoles takes lull's own configuration, whose identity only Ambient uses. stsEndpoint is optional.
func NewRoles(own aws.Config, stsEndpoint string) *Roles {
	return &Roles{own: own, stsEndpoint: stsEndpoint}
}

// A region becomes part of a host name, so it must not be able to name another host.
var regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{2,12}){1,3}-[0-9]{1,2}$`)

// Region checks a region from a manifest. The empty one is lull's own.
func (r *Roles) Region(region string) (string, error) {
	if region != "" && !regionName.MatchString(region) {
		return "", fmt.Errorf("%.60q is not an AWS region: give one such as us-east-1", region)
	}
	return cmp.Or(region, r.own.Region), nil
}

// Config is the configuration for calling AWS as a principal, in a region that Region returned.
func (r *Roles) Config(as Principal, region string) aws.Config {
	cfg := r.own.Copy()
	cfg.Region, cfg.Credentials = region, credentials.StaticCredentialsProvider{Value: as.Credentials}
	return cfg
}

// Ambient assumes the role that the operator has named for a cluster's manifests without
// credentials, if the namespace may use it.
func (r *Roles) Ambient(ctx context.Context, c core.Cluster, namespace string) (Principal, error) {
	switch {
	case c.AmbientRole == "":
		return Principal{}, fmt.Errorf("cluster %s has no ambientRole to use instead: name credentials, or have lull's operator set ambientRole and ambientNamespaces", c.Name)
	case !c.LendsAmbientRole(namespace):
		return Principal{}, fmt.Errorf("the namespace %s is not in the ambientNamespaces of cluster %s: name credentials, or have lull's operator add it", namespace, c.Name)
	}
	// No part of a request that lull signs as itself comes from a manifest.
	return r.assume(ctx, r.own, "own", Role{ARN: c.AmbientRole, SessionName: fmt.Sprintf("lull-%.59s", c.Name)})
}

// Assume assumes a role as a principal.
func (r *Roles) Assume(ctx context.Context, as Principal, region string, role Role) (Principal, error) {
	return r.assume(ctx, r.Config(as, region), as.ID, role)
}

func (r *Roles) assume(ctx context.Context, cfg aws.Config, callerID string, role Role) (Principal, error) {
	in := &sts.AssumeRoleInput{RoleArn: &role.ARN, RoleSessionName: &role.SessionName, TransitiveTagKeys: role.TransitiveTagKeys}
	if role.ExternalID != "" {
		in.ExternalId = &role.ExternalID
	}
	for _, key := range slices.Sorted(maps.Keys(role.Tags)) {
		in.Tags = append(in.Tags, types.Tag{Key: &key, Value: new(role.Tags[key])})
	}
	id := fingerprint("role", callerID, cfg.Region, fmt.Sprintf("%q", role))
	return r.session(ctx, id, role.ARN, func(ctx context.Context) (*types.Credentials, error) {
		out, err := r.sts(cfg).AssumeRole(ctx, in)
		if err != nil {
			return nil, AWSError(err)
		}
		return out.Credentials, nil
	})
}

// WebIdentity asks for the role of a ServiceAccount, as EKS gives it to the account's pods.
type WebIdentity struct {
	Account *corev1.ServiceAccount
	// Audiences are added to the one that STS expects.
	Audiences           []string
	Region, SessionName string
}

// AssumeWebIdentity trades a ServiceAccount's token for the role in its annotation.
func (r *Roles) AssumeWebIdentity(ctx context.Context, tokens *Tokens, client *cluster.Client, w WebIdentity) (Principal, error) {
	role := w.Account.Annotations[RoleAnnotation]
	if role == "" {
		return Principal{}, fmt.Errorf("%s names no role: give it the annotation %s", cluster.ServiceAccounts.Named(w.Account.Namespace, w.Account.Name), RoleAnnotation)
	}
	audiences := append([]string{cmp.Or(w.Account.Annotations[AudienceAnnotation], "sts.amazonaws.com")}, w.Audiences...)
	id := fingerprint(append([]string{"web", client.Name(), string(w.Account.UID), role, w.Region, w.SessionName}, audiences...)...)
	return r.session(ctx, id, role, func(ctx context.Context) (*types.Credentials, error) {
		token, err := tokens.Token(ctx, client, w.Account, MinLifetime, audiences...)
		if err != nil {
			return nil, err
		}
		cfg := r.own.Copy()
		cfg.Region, cfg.Credentials = w.Region, nil
		out, err := r.sts(cfg).AssumeRoleWithWebIdentity(ctx, &sts.AssumeRoleWithWebIdentityInput{
			RoleArn: &role, RoleSessionName: &w.SessionName, WebIdentityToken: &token,
		})
		if err != nil {
			return nil, AWSError(err)
		}
		return out.Credentials, nil
	})
}

func (r *Roles) session(ctx context.Context, id, role string, request func(context.Context) (*types.Credentials, error)) (Principal, error) {
	parsed, err := arn.Parse(role)
	if err != nil || !strings.HasPrefix(parsed.Resource, "role/") {
		return Principal{}, fmt.Errorf("%.200q is not a role: give an ARN such as arn:aws:iam::123456789012:role/name", role)
	}
	return r.sessions.Cached(ctx, id, sessionReuse, func(ctx context.Context) (Principal, error) {
		granted, err := request(ctx)
		if err == nil && granted == nil {
			err = errors.New("STS returned no credentials")
		}
		if err != nil {
			return Principal{}, fmt.Errorf("assume %s: %w", role, err)
		}
		return Principal{ID: id, Account: parsed.AccountID, Credentials: aws.Credentials{
			AccessKeyID:     aws.ToString(granted.AccessKeyId),
			SecretAccessKey: aws.ToString(granted.SecretAccessKey),
			SessionToken:    aws.ToString(granted.SessionToken),
			CanExpire:       granted.Expiration != nil,
			Expires:         aws.ToTime(granted.Expiration),
		}}, nil
	})
}

func (r *Roles) sts(cfg aws.Config) *sts.Client {
	return sts.NewFromConfig(cfg, func(o *sts.Options) {
		if r.stsEndpoint != "" {
			o.BaseEndpoint = &r.stsEndpoint
		}
	})
}

func fingerprint(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

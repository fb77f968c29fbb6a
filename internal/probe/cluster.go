package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// Target is a cluster as one function reaches it.
type Target struct {
	Function string
	Record   core.Cluster
	Client   *cluster.Client
}

// Cluster probes the way to a cluster, the function's rights there, and its tokens. The target is
// nil if the cluster does not answer.
func Cluster(ctx context.Context, pool *cluster.Pool, record core.Cluster) (Reply, *Target) {
	const check = "network"
	pool.Forget(record) // What is stored now is what matters.
	client, err := pool.Client(ctx, record)
	var system *metav1.PartialObjectMetadata
	if err == nil {
		system, err = cluster.Get[metav1.PartialObjectMetadata](ctx, client, cluster.Namespaces.Named("", metav1.NamespaceSystem))
	}
	if err != nil && !apierrors.IsForbidden(err) { // A refusal is an answer, and the rights come next.
		return Reply{Findings: []Finding{Failed.Of(check, "%v", err).Mend("%s", mendAccess(record, err))}}, nil
	}
	target := &Target{Function: pool.Function, Record: record, Client: client}
	reply := Reply{Findings: []Finding{Passed.Of(check, "%s answers", client.Address().Host), target.rights(ctx), target.tokens(ctx)}}
	if system != nil {
		reply.ClusterUID = string(system.UID)
	}
	return reply, target
}

func mendAccess(record core.Cluster, err error) string {
	again := "`lull cluster add " + record.Name + " --install`"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "if the cluster's certificate authority has changed, run " + again
	}
	if _, unanswered := errors.AsType[net.Error](err); unanswered {
		return "give the functions a route to that address: a private endpoint or an allowlist needs the stack's SubnetIds, and those need NAT or VPC endpoints (docs/deployment.md#networks)"
	}
	if record.KubeconfigSecret == "" {
		return "run " + again + " to make the access entries; a role to assume must trust the function's"
	}
	return "run " + again + " to store the kubeconfigs again, or mend your own"
}

// Namespace is one that lull serves or, if it lists none, the default one.
func (t Target) Namespace() string {
	return cmp.Or(cmp.Or(t.Record.Namespaces...), metav1.NamespaceDefault)
}

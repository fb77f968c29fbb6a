package clusters

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/infra/rbac"
	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
)

// roleOutputs names the stack's output that holds each function's role.
var roleOutputs = map[string]string{"stamp": "StampRoleArn", "plan": "PlanRoleArn", "sync": "SyncRoleArn"}

// planEKS completes the record from EKS, with the person's credentials, and sees to the access entries.
func (r *registration) planEKS(ctx context.Context) error {
	config, err := r.session.AWS(ctx, r.eksProfile)
	if err != nil {
		return err
	}
	named := &r.after.EKS
	client := eks.NewFromConfig(config, func(o *eks.Options) { o.Region = named.Region })
	out, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &named.Name})
	if err != nil {
		return fmt.Errorf("describe the EKS cluster %s in %s (see --eks-region and --eks-profile): %w", named.Name, named.Region, err)
	}
	described := cmp.Or(out.Cluster, &types.Cluster{})
	named.Endpoint = aws.ToString(described.Endpoint)
	named.CertificateAuthority = aws.ToString(cmp.Or(described.CertificateAuthority, &types.Certificate{}).Data)
	if err := checkEKS(*named, described, r.kube.Address()); err != nil {
		return err
	}
	if network := described.ResourcesVpcConfig; network != nil && (!network.EndpointPublicAccess || !slices.Contains(network.PublicAccessCidrs, "0.0.0.0/0")) {
		r.notes = append(r.notes, "The cluster's endpoint is not open to every address, so the functions need the stack's SubnetIds: see docs/deployment.md#networks.")
	}
	return r.planEntries(ctx, client)
}

func checkEKS(named core.EKS, described *types.Cluster, person *rest.Config) error {
	if err := rest.LoadTLSFiles(person); err != nil {
		return err
	}
	// Through a tunnel the address differs, but the authority does not.
	authority, _ := base64.StdEncoding.DecodeString(named.CertificateAuthority)
	switch {
	case named.Endpoint == "" || len(authority) == 0:
		return fmt.Errorf("the EKS cluster %s has no endpoint yet: wait until it is active", named.Name)
	case !strings.EqualFold(person.Host, named.Endpoint) && !bytes.Equal(person.CAData, authority):
		return session.Usagef("the context does not lead to the EKS cluster %s: give --context, or run `aws eks update-kubeconfig --name %[1]s --region %s`", named.Name, named.Region)
	case described.AccessConfig != nil && described.AccessConfig.AuthenticationMode == types.AuthenticationModeConfigMap:
		return fmt.Errorf("the EKS cluster %s takes no access entries: run `aws eks update-cluster-config --name %[1]s --region %s --access-config authenticationMode=API_AND_CONFIG_MAP`", named.Name, named.Region)
	}
	return nil
}

// entry is an access entry, as it should be.
type entry struct {
	cluster core.EKS
	role    string
	groups  []string
	exists  bool
}

// wantedEntries has one for each role. Functions that share a role share an entry.
func wantedEntries(record core.Cluster, d *session.Deployment) (entries []entry, err error) {
	for _, function := range functionsOf(d) {
		role := cmp.Or(record.For(function).EKS.Role, d.Outputs[roleOutputs[function]])
		if role == "" {
			return nil, fmt.Errorf("the deployment %s does not tell the role of %s: give --stack, or --eks-role", d.Name, function)
		}
		i := slices.IndexFunc(entries, func(e entry) bool { return e.role == role })
		if i < 0 {
			i, entries = len(entries), append(entries, entry{cluster: record.EKS, role: role})
		}
		entries[i].groups = append(entries[i].groups, rbac.Group(function).Name)
	}
	return entries, nil
}

func (r *registration) planEntries(ctx context.Context, client *eks.Client) error {
	entries, err := wantedEntries(r.after, r.deployment)
	if err != nil {
		return err
	}
	for _, e := range entries {
		complete, err := e.compare(ctx, client)
		switch {
		case complete:
		case err != nil && !isDenied(err):
			return fmt.Errorf("describe the access entry of %s: %w", e.role, err)
		case err != nil || !r.mayWrite():
			r.leaveEntry(e)
		default:
			r.steps = append(r.steps, step{"give " + e.role + " an access entry with " + strings.Join(e.groups, ", "), func(ctx context.Context) error {
				if err := e.write(ctx, client); !isDenied(err) {
					return err
				}
				r.leaveEntry(e)
				return nil
			}})
		}
	}
	return nil
}

// compare reports whether EKS has the entry with all its groups. It keeps the groups that others gave.
func (e *entry) compare(ctx context.Context, client *eks.Client) (complete bool, err error) {
	out, err := client.DescribeAccessEntry(ctx, &eks.DescribeAccessEntryInput{ClusterName: &e.cluster.Name, PrincipalArn: &e.role})
	if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	has := cmp.Or(out.AccessEntry, &types.AccessEntry{}).KubernetesGroups
	lacks := slices.DeleteFunc(e.groups, func(group string) bool { return slices.Contains(has, group) })
	e.exists, e.groups = true, slices.Concat(has, lacks)
	return len(lacks) == 0, nil
}

func (e *entry) write(ctx context.Context, client *eks.Client) (err error) {
	if e.exists {
		_, err = client.UpdateAccessEntry(ctx, &eks.UpdateAccessEntryInput{ClusterName: &e.cluster.Name, PrincipalArn: &e.role, KubernetesGroups: e.groups})
		return err
	}
	_, err = client.CreateAccessEntry(ctx, &eks.CreateAccessEntryInput{ClusterName: &e.cluster.Name, PrincipalArn: &e.role, KubernetesGroups: e.groups})
	return err
}

func (r *registration) leaveEntry(e entry) {
	verb := "create"
	if e.exists {
		verb = "update"
	}
	r.notes = append(r.notes, "An access entry is left for you to make:\n"+e.command(verb)+" --kubernetes-groups "+term.ShellWords(e.groups...))
}

func (e *entry) command(verb string) string {
	return "aws eks " + verb + "-access-entry " + term.ShellWords("--cluster-name", e.cluster.Name, "--region", e.cluster.Region, "--principal-arn", e.role)
}

func isDenied(err error) bool {
	refusal, answered := errors.AsType[smithy.APIError](err)
	return answered && refusal.ErrorCode() == "AccessDeniedException"
}

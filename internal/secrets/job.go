// Package secrets is the sync job: it does the work of External Secrets Operator.
//
// This package only wires. The reconcilers are in externalsecret, store and clusterexternalsecret.
// A value comes from a provider or a generator, gets its key in gather, and its form in render.
package secrets

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets/clusterexternalsecret"
	"github.com/lullops/lull/internal/secrets/externalsecret"
	"github.com/lullops/lull/internal/secrets/generator"
	"github.com/lullops/lull/internal/secrets/meter"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/secrets/provider/aws"
	"github.com/lullops/lull/internal/secrets/provider/awsauth"
	"github.com/lullops/lull/internal/secrets/provider/batch"
	"github.com/lullops/lull/internal/secrets/provider/fake"
	"github.com/lullops/lull/internal/secrets/provider/kubernetes"
	"github.com/lullops/lull/internal/secrets/provider/vault"
	"github.com/lullops/lull/internal/secrets/store"
)

// Job is the sync function's. It has enough workers to fill the providers' batches.
var Job = job.Job{Name: "sync", Workers: 64, Begin: begin}

func begin(env job.Env) (job.Work, error) {
	settings, err := readSettings(env.Getenv)
	if err != nil {
		return job.Work{}, err
	}
	meters, tokens, awsAuth, crowd := meter.New(env.Log), &identity.Tokens{}, awsauth.New(env), &batch.Crowd{}
	providers := newProviders(env, awsAuth, crowd, meters)
	stores := &store.Stores{Providers: providers, Class: settings.class, NoClusterStores: !settings.clusterStores, Tokens: tokens}
	externalSecrets := &externalsecret.Reconciler{
		Stores:     stores,
		Generators: &generator.Generators{AWS: awsAuth, Tokens: tokens, Meter: meters},
		Profile:    settings.profile,
		Meter:      meters,
		Crowd:      crowd,
	}
	storeChecks := &store.Reconciler{Stores: stores, Meter: meters}
	clusterExternalSecrets := &clusterexternalsecret.Reconciler{Meter: meters}
	return job.Work{
		Kinds: []cluster.Served{
			{Kind: externalsecret.Kind, Reconcile: externalSecrets.Reconcile},
			{Kind: store.Kind, Reconcile: storeChecks.Reconcile},
			{Kind: store.ClusterKind, Reconcile: storeChecks.Reconcile},
			{Kind: clusterexternalsecret.Kind, Reconcile: clusterExternalSecrets.Reconcile},
		},
		Rehearsed: []cluster.Rehearsed{{Kind: externalsecret.Kind, Rehearse: externalSecrets.Rehearse}},
		Finish: func(ctx context.Context) {
			for _, p := range providers {
				if closer, ok := p.(provider.Closer); ok {
					closer.Close(ctx)
				}
			}
			meters.Flush(ctx)
		},
	}, nil
}

func newProviders(env job.Env, awsAuth *awsauth.Resolver, crowd *batch.Crowd, meters *meter.Meter) map[string]provider.Provider {
	return map[string]provider.Provider{
		esv1.ProviderAWS:        aws.New(env, awsAuth, crowd, meters),
		esv1.ProviderFake:       fake.Provider{},
		esv1.ProviderKubernetes: kubernetes.New(env.Egress, env.RequestTimeout, meters),
		esv1.ProviderVault:      vault.New(env, awsAuth, meters),
	}
}

const defaultClass = "default"

type settings struct {
	profile       externalsecret.Profile
	class         string
	clusterStores bool
}

func readSettings(getenv func(string) string) (s settings, err error) {
	s.class = cmp.Or(getenv("LULL_CONTROLLER_CLASS"), defaultClass)
	if s.profile, err = externalsecret.ParseProfile(getenv("LULL_ESO_PROFILE")); err != nil {
		return s, fmt.Errorf("LULL_ESO_PROFILE: %w", err)
	}
	if s.clusterStores, err = strconv.ParseBool(cmp.Or(getenv("LULL_CLUSTER_STORES"), "true")); err != nil {
		return s, fmt.Errorf("LULL_CLUSTER_STORES is %q: give true or false", getenv("LULL_CLUSTER_STORES"))
	}
	return s, nil
}

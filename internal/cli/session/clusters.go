package session

import (
	"context"
	"slices"
	"strings"

	"github.com/lullops/lull/internal/core"
)

// ClusterFlag is the value of --cluster alone.
func (s *Session) ClusterFlag() string { return s.cluster }

// Clusters returns the records of all registered clusters.
func (s *Session) Clusters(ctx context.Context) ([]core.Cluster, error) {
	d, err := s.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	return d.Table.Clusters(ctx)
}

// ClusterNamed returns the record of a cluster, whatever the flags say, and whether there is one.
func (s *Session) ClusterNamed(ctx context.Context, name string) (core.Cluster, bool, error) {
	clusters, err := s.Clusters(ctx)
	record, known := findCluster(clusters, name)
	return record, known, err
}

// Cluster returns the record of the cluster that is meant. It reads only the table.
func (s *Session) Cluster(ctx context.Context) (core.Cluster, error) {
	clusters, err := s.Clusters(ctx)
	if err != nil {
		return core.Cluster{}, err
	}
	return chooseCluster(clusters, s.cluster, s.contextName())
}

func chooseCluster(clusters []core.Cluster, named, context string) (core.Cluster, error) {
	if len(clusters) == 0 {
		return core.Cluster{}, Usagef("no cluster is registered: run `lull cluster add`")
	}
	var names []string
	for _, c := range clusters {
		names = append(names, c.Name)
	}
	if named != "" {
		if record, known := findCluster(clusters, named); known {
			return record, nil
		}
		return core.Cluster{}, Usagef("no cluster %q is registered: give one of %s", named, strings.Join(names, ", "))
	}
	// The AWS CLI names a context by the cluster's ARN.
	if record, known := findCluster(clusters, context[strings.LastIndex(context, "/")+1:]); known {
		return record, nil
	}
	if len(clusters) == 1 {
		return clusters[0], nil
	}
	return core.Cluster{}, Usagef("say which cluster with --cluster: %s", strings.Join(names, ", "))
}

func findCluster(clusters []core.Cluster, name string) (core.Cluster, bool) {
	if i := slices.IndexFunc(clusters, func(c core.Cluster) bool { return c.Name == name }); i >= 0 {
		return clusters[i], true
	}
	return core.Cluster{}, false
}

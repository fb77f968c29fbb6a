package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
)

// completionTimeout keeps a cluster that is down from freezing a shell. Completion reports no error.
const completionTimeout = 3 * time.Second

// CompleteObject completes a first argument of the form KIND/NAME, of the given kinds or of any.
func (s *Session) CompleteObject(kinds ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		word, _, hasKind := strings.Cut(typed, "/")
		if len(args) == 0 && !hasKind {
			for _, kind := range kindWords(kinds) {
				choices = append(choices, kind+"/")
			}
			return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		if kind, known := FindKind(word); known && len(args) == 0 {
			for _, name := range s.objectNames(cmd.Context(), kind.Kind) {
				choices = append(choices, word+"/"+name)
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

// CompleteCluster completes the name of a registered cluster.
func (s *Session) CompleteCluster(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	clusters, _ := s.Clusters(ctx)
	for _, c := range clusters {
		names = append(names, c.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (s *Session) completeFlags(root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("cluster", s.CompleteCluster)
	_ = root.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := s.clientConfig().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
	_ = root.RegisterFlagCompletionFunc("namespace", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return s.objectNames(cmd.Context(), cluster.Namespaces), cobra.ShellCompDirectiveNoFileComp
	})
}

func (s *Session) objectNames(ctx context.Context, kind cluster.Kind) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	if kube, err := s.Kube(); err == nil {
		listing, _ := cluster.List[metav1.PartialObjectMetadata](ctx, kube.Client, kind, s.Namespace(), "")
		for _, object := range listing.Items {
			names = append(names, object.Name)
		}
	}
	return names
}

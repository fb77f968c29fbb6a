package operate

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
)

// findScope reads cluster/NAME, namespace/NAME or KIND/NAME.
func findScope(ctx context.Context, s *session.Session, arg string) (core.Scope, core.Cluster, error) {
	switch word, name, _ := strings.Cut(arg, "/"); strings.ToLower(word) {
	case "cluster", "clusters":
		cluster, err := findCluster(ctx, s, name)
		return core.Scope{Cluster: cluster.Name}, cluster, err
	case "namespace", "namespaces", "ns":
		if len(validation.IsDNS1123Label(name)) > 0 {
			return core.Scope{}, core.Cluster{}, session.Usagef("%q does not name a namespace: write namespace/NAME", arg)
		}
		cluster, err := s.Cluster(ctx)
		return core.Scope{Cluster: cluster.Name, Namespace: name}, cluster, err
	}
	object, err := s.Object(ctx, arg)
	return core.Scope(object.Key), object.Cluster, err
}

func findCluster(ctx context.Context, s *session.Session, name string) (core.Cluster, error) {
	if s.NamespaceFlag() != "" || s.ClusterFlag() != "" && s.ClusterFlag() != name {
		return core.Cluster{}, session.Usagef("cluster/%s means that whole cluster: leave out -n and --cluster, or write namespace/NAME", name)
	}
	cluster, known, err := s.ClusterNamed(ctx, name)
	if err == nil && !known {
		err = session.Usagef("no cluster %q is registered: write cluster/NAME, with a name from `lull cluster list`", name)
	}
	return cluster, err
}

// scopeWords is the inverse of findScope.
func scopeWords(scope core.Scope) string {
	switch {
	case scope.Kind != "":
		return session.Words(core.Key(scope))
	case scope.Namespace != "":
		return "namespace/" + scope.Namespace + " --cluster " + scope.Cluster
	}
	return "cluster/" + scope.Cluster
}

func completeScope(s *session.Session) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		word, _, hasKind := strings.Cut(typed, "/")
		complete, isFlag := cmd.GetFlagCompletionFunc(word)
		if len(args) == 0 && hasKind && isFlag && (word == "cluster" || word == "namespace") {
			names, directive := complete(cmd, nil, "")
			for _, name := range names {
				choices = append(choices, word+"/"+name)
			}
			return choices, directive
		}
		choices, directive := s.CompleteObject()(cmd, args, typed)
		if len(args) == 0 && !hasKind {
			choices = append(choices, "cluster/", "namespace/")
		}
		return choices, directive
	}
}

package limits

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/expr"
	"github.com/lullops/lull/internal/manifest"
	"github.com/lullops/lull/internal/stack/program"
	"github.com/lullops/lull/internal/tmpl"
)

type object = map[string]any

// numbered joins n copies of a text, each with its number in place of #.
func numbered(text, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func nested(key string, levels int, leaf any) object {
	for range levels {
		leaf = object{key: leaf}
	}
	return leaf.(object)
}

// endless gives one byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func zipped(t testing.TB, write func(io.Writer)) []byte {
	var stream bytes.Buffer
	zip, err := gzip.NewWriterLevel(&stream, gzip.BestSpeed)
	require.NoError(t, err)
	write(zip)
	require.NoError(t, zip.Close())
	return stream.Bytes()
}

// archive has n entries, and ends after the header of one that is not empty.
func archive(t testing.TB, n int, entry func(i int) tar.Header) []byte {
	return zipped(t, func(to io.Writer) {
		entries := tar.NewWriter(to)
		for i := range n {
			require.NoError(t, entries.WriteHeader(new(entry(i))))
		}
	})
}

// state has n resources of about 1 KiB each.
func state(n int) []byte {
	resource := `{"mode":"managed","type":"t","instances":[{"attributes":{"id":"i-%07d","policy":"` + strings.Repeat("x", 930) + `"}}]},`
	data := append(make([]byte, 0, n<<10), `{"lineage":"l","serial":1,"resources":[`...)
	for i := range n {
		data = fmt.Appendf(data, resource, i)
	}
	return append(data[:len(data)-1], "]}"...)
}

func readManifests(in io.Reader) (manifest.Set, error) {
	var set manifest.Set
	if set.Read("app.yaml", in); len(set.Problems) > 0 {
		return set, fmt.Errorf("%s: %s", set.Problems[0].Place, set.Problems[0].Message)
	}
	return set, nil
}

func expand(text string, value any) error {
	_, err := expr.Expand(object{"spec": object{"f": text}}, object{"r": value})
	return err
}

var templates = sync.OnceValue(func() *tmpl.Engine { return tmpl.New(tmpl.Options{}) })

func render(ctx context.Context, text string, data any) error {
	parsed, err := templates().Parse(tmpl.Source{Text: text})
	if err == nil {
		_, err = parsed.Execute(ctx, data)
	}
	return err
}

type namespaced struct{}

func (namespaced) Resource(context.Context, cluster.Kind) (cluster.Resource, error) {
	return cluster.Resource{Namespaced: true}, nil
}

// chain is a Stack in which each node reads the one before, and the first is a Secret.
func chain(nodes int) *api.Stack {
	var stack api.Stack
	kind, value := "Secret", "text"
	for i := range nodes {
		name := fmt.Sprint("n", i)
		template := fmt.Appendf(nil, `{"apiVersion":"v1","kind":%q,"metadata":{"name":%q},"data":{"k":%q}}`, kind, name, value)
		stack.Spec.Resources = append(stack.Spec.Resources, api.Resource{Name: name, Template: template})
		kind, value = "ConfigMap", "$(resources."+name+".data.k)$"
	}
	return &stack
}

func compile(ctx context.Context, stack *api.Stack) error {
	compiled, err := program.Compile(ctx, stack, namespaced{})
	if err != nil {
		return err
	}
	return compiled.Spec.Validate()
}

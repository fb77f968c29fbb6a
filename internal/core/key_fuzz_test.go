package core_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

func FuzzKey(f *testing.F) {
	for _, text := range []string{"c/n/Kind/name", "c//Kind/name", "c/n/Kind/a/b", "///", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var key core.Key
		if key.UnmarshalText([]byte(text)) != nil {
			require.Zero(t, key)
			return
		}
		require.Equal(t, text, key.String())
		require.NotContains(t, []string{key.Cluster, key.Kind, key.Name}, "")
	})
}

// Subjects are stored by their text, so two must never share one.
func FuzzSubject(f *testing.F) {
	f.Add("c", "Secret", "n", "name", "")
	f.Add("", "s3", "a|b", "%7C%25 +\xff", "a=b|%")
	f.Add("a|b|c|d|%41", "", "", "", "")
	f.Fuzz(func(t *testing.T, cluster, topic, namespace, name, selector string) {
		subject := core.Subject{Topic: core.Topic{Cluster: cluster, Name: topic}, Object: core.Object{Namespace: namespace, Name: name}, Selector: selector}
		var read, again core.Subject
		require.NoError(t, read.UnmarshalText([]byte(subject.String())))
		require.Equal(t, subject, read)

		if read.UnmarshalText([]byte(cluster)) == nil {
			require.NoError(t, again.UnmarshalText([]byte(read.String())))
			require.Equal(t, read, again)
		}
	})
}

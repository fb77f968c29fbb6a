package testindex_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/testindex"
)

func TestTestsAndFuzzTargetsAreFoundAndHelpersAreNot(t *testing.T) {
	tests, err := testindex.Read(fstest.MapFS{
		"a/a_test.go": {Data: []byte(`package a
			func TestMain(m *testing.M) {}
			func TestPlain(t *testing.T) { /* soak.Seeds */ }
			func TestSeeded(t *testing.T) { t.Run("", func(t *testing.T) { soak.Seeds(t, 1, nil) }) }
			func FuzzKey(f *testing.F) {}
			func (r rig) TestLike() {}
			func helper() { soak.Long() }`)},
		"a/a.go":               {Data: []byte("package a\nfunc TestInSource() {}")},
		"a/testdata/b_test.go": {Data: []byte("not Go")},
	})
	require.NoError(t, err)
	assert.Equal(t, []testindex.Test{
		{Dir: "a", Name: "TestPlain"},
		{Dir: "a", Name: "TestSeeded", Soaks: true},
		{Dir: "a", Name: "FuzzKey"},
	}, tests)
}

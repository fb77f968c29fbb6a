package provider

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPathsThatReshapeTheLargestSecretOfAWSPass(t *testing.T) {
	value := []byte(`{"db":{"user":"u","hosts":[{"name":"a","port":1}]},"json":"{\"k\":1}","pad":"` + strings.Repeat("x", 64<<10) + `"}`)
	for _, path := range []string{
		`db.hosts.#(name=="a").port`, `db.hosts.#.{name,port}`, `{"u":db.user,"h":[db.hosts.0.name,db.hosts.0.port]}`,
		"db|@pretty", "db|@tostr", "json|@fromstr|k", "@dig:port", "db.@keys",
	} {
		_, err := Property(value, path)
		assert.NoError(t, err, path)
	}
}

func FuzzPropertyGrowth(f *testing.F) {
	for _, path := range []string{
		"a.0", "[@this,@this].[@this,@this]", "@tostr|@tostr|@tostr", `@pretty:{"indent":"    ","width":1}`, `a.#.[!"literal"]`, "@group", "@dig:a", "a|@keys", "s|@fromstr|@pretty",
	} {
		f.Add([]byte(`{"a":[1,[[2]],{"a":"<"}],"s":"[[[1]]]"}`), path)
	}
	f.Fuzz(func(t *testing.T, value []byte, path string) {
		found, err := Path(value, path)
		if err == nil {
			// An escape takes six bytes, and a number such as 1e300 is written out.
			require.LessOrEqual(t, float64(len(found)), 6*growth(value, path)*float64(len(value)+len(path))+400)
		}
	})
}

package doorbell

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzReview(f *testing.F) {
	f.Add("/prod/abcdefghijklmnopqrstuvwxyz", `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"a\"<"}}`)
	f.Add("/prod/../x\n", `{"kind":"AdmissionReview","request":null}`)
	f.Fuzz(func(t *testing.T, path, body string) {
		if cluster, secret, ok := ParsePath(path); ok {
			again, valid := Path(cluster, secret)
			require.True(t, valid)
			require.Equal(t, path, again)
		}
		plain, ok := request{Body: body}.review()
		encoded, _ := request{Body: base64.StdEncoding.EncodeToString([]byte(body)), IsBase64Encoded: true}.review()
		require.Equal(t, plain, encoded)
		if !ok {
			return
		}
		reply, err := allow(plain.UID)
		require.NoError(t, err)
		require.Less(t, len(reply.Body), 1<<10)
		var answer struct {
			Response struct {
				UID     string
				Allowed bool
			}
		}
		require.NoError(t, json.Unmarshal([]byte(reply.Body), &answer))
		require.True(t, answer.Response.Allowed)
		require.Equal(t, plain.UID, answer.Response.UID)
	})
}

package tenants_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// markers are planted values, by what they stand for.
type markers map[string]string

func (m markers) plant(what string) string {
	m[what] = "marker" + strings.ToLower(rand.Text())
	return m[what]
}

// places are contents, by where they were found.
type places map[string][]byte

// sightings returns "MARKER in PLACE" for each marker that a place holds, in any of its forms.
func (m markers) sightings(where places) (found []string) {
	for place, content := range where {
		content = unpacked(content)
		for what, value := range m {
			if slices.ContainsFunc(formsOf(value, 2), func(form string) bool { return bytes.Contains(content, []byte(form)) }) {
				found = append(found, what+" in "+place)
			}
		}
	}
	slices.Sort(found)
	return found
}

// formsOf gives a value plain, and as it shows in the base64 of any text around it.
func formsOf(value string, layers int) []string {
	forms := []string{value}
	for skip := 0; skip < 3 && layers > 0; skip++ {
		whole := value[skip : skip+(len(value)-skip)/3*3]
		forms = append(forms, formsOf(base64.StdEncoding.EncodeToString([]byte(whole)), layers-1)...)
	}
	return forms
}

// unpacked adds what gzip or zip hides, as in a state's Secret, a source or a plan file.
func unpacked(content []byte) []byte {
	var inner []byte
	if stream, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		data, _ := io.ReadAll(stream)
		inner = unpacked(data)
	} else if archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
		for _, file := range archive.File {
			if opened, err := file.Open(); err == nil {
				data, _ := io.ReadAll(opened)
				inner = append(inner, data...)
			}
		}
	}
	return slices.Concat(content, inner)
}

// held is all that a namespace has: its objects and events, and its files in the bucket.
func (w *world) held(by stacktest.Namespace) places {
	all := places{}
	for _, kind := range []string{
		"Secret", "ConfigMap", "Event", "Lease", "Pod", "ServiceAccount", "SecretStore", "ExternalSecret", "Runnable", "Stack",
		"GitRepository", "Terraform", configurations,
	} {
		for _, object := range by.List(kind) {
			place := kind + "/" + object.GetName()
			all[place], _ = object.MarshalJSON()
			data, _ := object.Object["data"].(map[string]any)
			for key, value := range data {
				all[place+"/"+key], _ = base64.StdEncoding.DecodeString(fmt.Sprint(value))
			}
		}
	}
	maps.Copy(all, w.files("/local/"+by.Name+"/"))
	return all
}

func (w *world) files(keyPart string) places {
	all := places{}
	for pages := s3.NewListObjectsV2Paginator(w.S3, &s3.ListObjectsV2Input{Bucket: &w.Bucket}); pages.HasMorePages(); {
		page, err := pages.NextPage(w.t.Context())
		require.NoError(w.t, err)
		for _, entry := range page.Contents {
			if strings.Contains(*entry.Key, keyPart) {
				object, err := w.S3.GetObject(w.t.Context(), &s3.GetObjectInput{Bucket: &w.Bucket, Key: entry.Key})
				require.NoError(w.t, err)
				all[*entry.Key], err = io.ReadAll(object.Body)
				require.NoError(w.t, err)
				require.NoError(w.t, object.Body.Close())
			}
		}
	}
	return all
}

// written is all that lull ever sent to DynamoDB, so also what it has since removed.
func (w *world) written() []byte {
	var all []byte
	for _, call := range w.Calls(proxy.Match{Service: proxy.DynamoDB}) {
		all = append(all, call.Body...)
	}
	return all
}

func TestTheScannerFindsAMarkerInEachOfItsForms(t *testing.T) {
	planted := markers{}
	value := planted.plant("it")
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	var plan, stored bytes.Buffer
	archive, stream := zip.NewWriter(&plan), gzip.NewWriter(&stored)
	file, _ := archive.Create("tfplan")
	_, _ = io.WriteString(file, strings.Repeat(value, 20))
	require.NoError(t, archive.Close())
	_, _ = stream.Write(plan.Bytes())
	require.NoError(t, stream.Close())

	for _, content := range []string{
		value, encode(value), encode("a" + value + "b"), encode("ab" + value), encode("a" + encode("ab"+value)), plan.String(), stored.String(),
	} {
		assert.Equal(t, []string{"it in here"}, planted.sightings(places{"here": []byte(content)}))
	}
	assert.Empty(t, planted.sightings(places{"here": []byte(markers{}.plant("another"))}))
}

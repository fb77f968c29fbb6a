package docs_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/test/docs/manual"
)

// A block of YAML holds whole objects, unless its opening fence says what it is a part of:
//
//	```yaml Terraform           fields of that kind's object in testdata/least.yaml
//	```yaml Terraform.spec      fields of its spec
//	```yaml CloudFormation      resources of a template
const cloudFormation = "CloudFormation"

func isYAML(block manual.Excerpt) bool { return block.Language == "yaml" || block.Language == "yml" }

func yamlBlocks(t *testing.T, wanted func(manual.Excerpt) bool) (blocks []manual.Excerpt) {
	t.Helper()
	for _, page := range readManual(t) {
		for _, block := range page.Blocks {
			if isYAML(block) && wanted(block) {
				blocks = append(blocks, block)
			}
		}
	}
	require.NotEmpty(t, blocks)
	return blocks
}

func manifestBlocks(t *testing.T) []manual.Excerpt {
	t.Helper()
	return yamlBlocks(t, func(block manual.Excerpt) bool { return block.Note != cloudFormation })
}

// objectsOf returns a block's whole objects, as JSON.
func objectsOf(block manual.Excerpt) (objects [][]byte, err error) {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(block.Text))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		object, err := yaml.YAMLToJSONStrict(document)
		if err == nil && block.Note != "" {
			object, err = complete(object, block.Note)
		}
		if err != nil {
			return nil, err
		}
		var head struct{ APIVersion, Kind string }
		if err := yaml.Unmarshal(object, &head); err != nil || head.APIVersion == "" || head.Kind == "" {
			return nil, errors.New("not a whole object: complete it, or name its kind after the fence, as in ```yaml Terraform")
		}
		objects = append(objects, object)
	}
}

// complete merges a part into the least object of a kind, at a place such as "Terraform.spec".
func complete(part []byte, place string) ([]byte, error) {
	text, err := os.ReadFile("testdata/least.yaml")
	if err != nil {
		return nil, err
	}
	var least map[string]json.RawMessage
	if err := yaml.Unmarshal(text, &least); err != nil {
		return nil, err
	}
	steps := strings.Split(place, ".")
	if least[steps[0]] == nil {
		return nil, fmt.Errorf("test/docs/testdata/least.yaml has no %s", steps[0])
	}
	for _, field := range slices.Backward(steps[1:]) {
		part = fmt.Appendf(nil, "{%q:%s}", field, part)
	}
	return jsonpatch.MergePatch(least[steps[0]], part)
}

func TestNoManifestIsInABlockThatGoesUnchecked(t *testing.T) {
	manifestLine := regexp.MustCompile(`(?m)^\s*"?(apiVersion|metadata|spec)"?:`)
	for _, page := range readManual(t) {
		for _, block := range page.Blocks {
			assert.False(t, !isYAML(block) && manifestLine.MatchString(block.Text), "%s: put the manifest in a yaml block", block.Place)
		}
	}
}

func TestAPartThatNamesNoKindIsRefused(t *testing.T) {
	_, err := objectsOf(manual.Excerpt{Text: "spec: {suspend: true}"})
	assert.ErrorContains(t, err, "not a whole object")
}

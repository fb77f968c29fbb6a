package clusters

import (
	"encoding/json"
	"strings"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
)

// setTerranetes applies assignments of the form NAME=VALUE, whose values are text or else YAML.
func setTerranetes(settings *core.TerranetesSettings, assignments []string) error {
	for _, assignment := range assignments {
		name, text, complete := strings.Cut(assignment, "=")
		if !complete {
			return session.Usagef("--terranetes %.100q: write NAME=VALUE, such as driftInterval=1h", assignment)
		}
		asText, _ := json.Marshal(text)
		asYAML, _ := yaml.YAMLToJSON([]byte(text)) // What is not YAML may still be text.
		if !setField(settings, name, json.RawMessage("null")) {
			return session.Usagef("--terranetes: there is no setting %.64q: docs/terranetes.md lists them", name)
		}
		if text != "" && !setField(settings, name, asText) && (asYAML == nil || !setField(settings, name, asYAML)) {
			return session.Usagef("--terranetes: %s cannot be %.100q: give true or false, a number, a list as [a, b] or a map as {a: b}, whichever it takes", name, text)
		}
	}
	return nil
}

// setField replaces one field, unless there is none of that name or the value does not fit it.
func setField(settings *core.TerranetesSettings, name string, value json.RawMessage) bool {
	fields := fieldsOf(*settings)
	fields[name] = value
	encoded, _ := json.Marshal(fields) // Every field is JSON already.
	var edited core.TerranetesSettings
	unknown, err := kjson.UnmarshalStrict(encoded, &edited)
	if err != nil || len(unknown) > 0 {
		return false
	}
	*settings = edited
	return true
}

// fieldsOf gives a record, or a part of one, as it is stored.
func fieldsOf[T core.Cluster | core.TerranetesSettings](value T) (fields map[string]json.RawMessage) {
	encoded, _ := json.Marshal(value) // Both are plain data.
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

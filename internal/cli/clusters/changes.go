package clusters

import (
	"maps"
	"slices"
	"strings"

	"github.com/lullops/lull/internal/core"
)

// changes says how the settings of a record will differ.
func changes(before, after core.Cluster) (lines []string) {
	if before.Name != "" && scopeOf(before) != scopeOf(after) {
		lines = append(lines, "serve "+scopeOf(after)+", instead of "+scopeOf(before))
	}
	if before.Name != "" && (before.EKS != after.EKS || before.KubeconfigSecret != after.KubeconfigSecret) {
		lines = append(lines, "reach it through "+accessOf(after))
	}
	if before.DoorbellDigest != after.DoorbellDigest && after.DoorbellDigest != "" {
		lines = append(lines, "store the digest of the doorbell's secret")
	}
	old, wanted := settingsOf(before), settingsOf(after)
	names := slices.Sorted(maps.Keys(old))
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(wanted)))))
	for _, name := range names {
		switch wanted[name] {
		case old[name]:
		case "":
			lines = append(lines, "unset "+name)
		default:
			lines = append(lines, "set "+name+" to "+wanted[name])
		}
	}
	return lines
}

func settingsOf(c core.Cluster) map[string]string {
	settings, fields := map[string]string{}, fieldsOf(c)
	for _, name := range []string{"mode", "ambientRole", "ambientNamespaces", "gateFlux", "terranetesNamespace"} {
		settings[name] = strings.Trim(string(fields[name]), `"`)
	}
	for name, value := range fieldsOf(c.Terranetes) {
		settings["terranetes."+name] = strings.Trim(string(value), `"`)
	}
	return settings
}

// scopeOf says what lull serves in a cluster.
func scopeOf(c core.Cluster) string {
	scope := "all namespaces"
	switch {
	case c.Confined() && len(c.Namespaces) == 0:
		scope = "nothing"
	case c.Confined():
		scope = strings.Join(c.Namespaces, ", ")
	case len(c.Except) > 0:
		scope += " but " + strings.Join(c.Except, ", ")
	}
	if len(c.Kinds) > 0 {
		scope += " (only " + strings.Join(c.Kinds, ", ") + ")"
	}
	return scope
}

func accessOf(c core.Cluster) string {
	switch {
	case c.KubeconfigSecret != "":
		return "the secret " + c.KubeconfigSecret
	case c.EKS.Role != "":
		return "EKS, as " + c.EKS.Role
	default:
		return "EKS, as each function's own role"
	}
}

package faults_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/lullops/lull/internal/devstack/proxy"
)

// moment is just before or after the nth call of a sort in a step. Calls of different sorts may race,
// so each sort is counted by itself.
type moment struct {
	step, sort string
	nth        int
	after      bool
}

func (m moment) String() string {
	return fmt.Sprintf("%s, %s %s %d", cmp.Or(m.step, "the end"), map[bool]string{false: "before", true: "after"}[m.after], m.sort, m.nth)
}

// counter numbers calls.
type counter struct {
	step   string
	counts map[string]int
}

func newCounter(step string) counter { return counter{step, map[string]int{}} }

// around gives the moments before and after a call.
func (c counter) around(call proxy.Call) (before, after moment) {
	sort := sortOf(call)
	c.counts[sort]++
	return moment{c.step, sort, c.counts[sort], false}, moment{c.step, sort, c.counts[sort], true}
}

var (
	// varying matches the parts of a name that differ between two tellings.
	varying    = regexp.MustCompile(`test-\d+|[0-9a-f-]{36}|\d{8}T\w+-\w+|^task-.*`)
	recordKind = regexp.MustCompile(`"sk":{"S":"[^/"]*/(\w+)/`)
)

// sortOf describes a call in words that are the same in every telling.
func sortOf(call proxy.Call) string {
	words := []string{call.Operation}
	switch call.Service {
	case proxy.Kubernetes:
		var sent struct{ Metadata struct{ Name string } }
		if call.Resource != "events" {
			_ = json.Unmarshal(call.Body, &sent)
		}
		words = append(words, call.Resource, varying.ReplaceAllString(cmp.Or(call.Name, sent.Metadata.Name), ""))
	case proxy.S3:
		area, _, _ := strings.Cut(call.Name, "/")
		words = append(words, area, varying.ReplaceAllString(call.Name[strings.LastIndex(call.Name, "/")+1:], ""))
	case proxy.DynamoDB:
		var sent struct{ UpdateExpression string }
		_ = json.Unmarshal(call.Body, &sent)
		if kind := recordKind.FindSubmatch(call.Body); kind != nil {
			words = append(words, string(kind[1]))
		}
		first, _, _ := strings.Cut(strings.TrimPrefix(sent.UpdateExpression, "SET #"), " ")
		words = append(words, first)
	default:
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(words, " "), "/", " ")), " ")
}

// isEffect picks out the calls that change the cluster or start a run.
func isEffect(call proxy.Call) bool {
	return call.Service == proxy.Lambda || call.Service == proxy.Kubernetes && call.Writes && call.Resource != "events"
}

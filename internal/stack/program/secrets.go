package program

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/lullops/lull/internal/expr"
	"github.com/lullops/lull/internal/stack/rules"
)

// traceSecrets follows the values of Secrets through the expressions, and marks the nodes that
// they can reach. It returns a fault for each name that one could reach.
func (p *Program) traceSecrets() (faults []string) {
	p.spreadSecrets()
	for _, target := range p.Targets() {
		for _, reference := range p.nodes[target.Node].references {
			shown := rules.IsIdentity(reference.Field) || rules.OverlapsAny(reference.Field, []string{"metadata.finalizers"})
			if shown && p.isSecret(reference) {
				faults = append(faults, fmt.Sprintf("node %s: template.%s: names are shown in the status and in logs, and %s may hold a Secret's value: "+
					"read only its metadata.name, metadata.namespace or metadata.uid here", target.Node, reference.Field, reference.Name))
			}
		}
	}
	return faults
}

func (p *Program) spreadSecrets() {
	var reached []*node
	readers := map[string][]*node{}
	for _, n := range p.nodes {
		if n.sensitive {
			reached = append(reached, n)
		}
		for _, reference := range n.references {
			if !rules.IsPublic(reference.Path) {
				readers[reference.Name] = append(readers[reference.Name], n)
			}
		}
	}
	for ; len(reached) > 0; reached = reached[1:] {
		for _, reader := range readers[reached[0].Name] {
			if !reader.sensitive {
				reader.sensitive, reached = true, append(reached, reader)
			}
		}
	}
}

func (p *Program) isSecret(reference expr.Reference) bool {
	source := p.nodes[reference.Name]
	return source != nil && source.sensitive && !rules.IsPublic(reference.Path)
}

// hashLength is 128 bits, in hexadecimal digits.
const hashLength = 32

// digest stands for decoded JSON. With a key, the value cannot be found by trying candidates.
func digest(key string, value any) string {
	mac := hmac.New(sha256.New, []byte(key))
	_ = json.NewEncoder(mac).Encode(value) // What was decoded can be encoded.
	return hex.EncodeToString(mac.Sum(nil))[:hashLength]
}

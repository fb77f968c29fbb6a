package manifest

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

// piece is the text of one document, and the number of lines above it in its file.
type piece struct {
	text  string
	above int
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// A byte-order mark is left between files that were joined.
	boundary = regexp.MustCompile(`(?m)^\x{feff}?(?:(?:---|\.\.\.)(?:[ \t]|$)|%YAML .*)`)
)

// split cuts a file into documents before it is parsed, so that a broken one hides no other.
func split(text string) (pieces []piece) {
	text = withoutHelmNotes(lineEnds.Replace(text))
	above := 0
	for _, part := range boundary.Split(text, -1) {
		pieces = append(pieces, splitJSON(piece{text: part, above: above})...)
		above += strings.Count(part, "\n")
	}
	return pieces
}

// withoutHelmNotes drops the prose that ends the output of helm install --dry-run and helm get all.
func withoutHelmNotes(text string) string {
	if manifests, notes, found := strings.Cut(text, "\nNOTES:\n"); found &&
		strings.Contains(manifests, "\nMANIFEST:\n") && !strings.Contains(notes, "\nMANIFEST:\n") {
		return manifests + "\n"
	}
	return text
}

// splitJSON separates JSON objects that follow one another, as jq prints them.
func splitJSON(p piece) (pieces []piece) {
	for strings.HasPrefix(strings.TrimLeftFunc(p.text, unicode.IsSpace), "{") {
		decoder := json.NewDecoder(strings.NewReader(p.text))
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
		first, rest := p.text[:decoder.InputOffset()], p.text[decoder.InputOffset():]
		pieces = append(pieces, piece{text: first, above: p.above})
		p = piece{text: rest, above: p.above + strings.Count(first, "\n")}
	}
	return append(pieces, p)
}

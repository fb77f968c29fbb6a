package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "sigs.k8s.io/yaml"
)

const (
	// MaxAliased is the most that aliases may add to one file.
	MaxAliased = 4 << 20
	// maxDepth bounds how deep a document nests, as it is written.
	maxDepth = 1000
	// nodeSize is what a value counts for, besides its text.
	nodeSize = 16
)

func (s *Set) parse(file, text string) {
	room := MaxAliased
	for _, p := range split(text) {
		if strings.TrimSpace(p.text) == "" {
			continue
		}
		node, err := parseNode(p.text)
		if isTooDeep(node, err) {
			s.fail(Place{File: file, Line: p.above + 1}, fmt.Sprintf("it is nested more than %d deep: flatten it, or look for brackets that are never closed", maxDepth))
			continue
		}
		// Some JSON is not YAML, and is then read without its lines.
		if err != nil && !json.Valid([]byte(p.text)) {
			line, message := explain(err, p.text)
			s.fail(Place{File: file, Line: p.above + line}, message)
			continue
		}
		document := Document{file: file, above: p.above, node: node}
		if !fits(node, false, &room) {
			s.fail(document.At(""), fmt.Sprintf("its aliases expand to over %d MiB, so the rest of the file is not read: write the values out", MaxAliased>>20))
			return
		}
		value, err := decode(p.text)
		if err != nil { // The error quotes the value.
			s.fail(document.At(""), "a key or a value has no form in JSON: quote any that begins with {{ or !, and check each <<")
			continue
		}
		s.add(document, value)
	}
}

// parseNode returns nil for a document of comments.
func parseNode(text string) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(new(yaml.Node)) // Text after the document is an error.
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	return document.Content[0], nil
}

// decode reads values as kubectl does, to which an unquoted yes is true.
func decode(text string) (value any, err error) {
	encoded := []byte(text)
	if !json.Valid(encoded) {
		if encoded, err = kyaml.YAMLToJSON(encoded); err != nil {
			return nil, err
		}
	}
	err = kjson.Unmarshal(encoded, &value)
	return value, err
}

// isTooDeep also knows the error with which the parser gives up, at a greater depth.
func isTooDeep(node *yaml.Node, err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth") || node != nil && depth(node) > maxDepth
}

func depth(node *yaml.Node) (levels int) {
	for _, child := range node.Content {
		levels = max(levels, 1+depth(child))
	}
	return levels
}

// fits takes what aliases add from room, and stops as soon as that is used up.
func fits(node *yaml.Node, aliased bool, room *int) bool {
	if node == nil {
		return true
	}
	if aliased {
		if *room -= nodeSize + len(node.Value); *room < 0 {
			return false
		}
	}
	for _, child := range node.Content {
		if !fits(child, aliased, room) {
			return false
		}
	}
	return fits(node.Alias, true, room)
}

var (
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// explain gives the line and the cause of a syntax error.
func explain(err error, text string) (line int, message string) {
	// The name may be a password that begins with an asterisk.
	if match := unknownAnchor.FindStringSubmatch(err.Error()); match != nil {
		before, _, _ := strings.Cut(text, "*"+match[1])
		return strings.Count(before, "\n") + 1, "an alias has no anchor in its document: define one, or quote the value"
	}
	match := syntaxError.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(cmp.Or(match[1], "1"))
	return line, match[2] + ": " + remedyFor(text)
}

// remedyFor names the likeliest cause of a syntax error in a document.
func remedyFor(text string) string {
	switch {
	case strings.Contains(text, "{{-") || strings.Contains(text, ".Values"):
		return "if this is a chart, give the output of helm template"
	case strings.Contains(text, "\u00a0"):
		return "replace the no-break spaces with plain ones"
	case strings.Contains(text, "\n\t"):
		return "indent with spaces, not tabs"
	case strings.Contains("\n"+text, "\n```"):
		return "remove Markdown's ``` lines"
	}
	return "check the indentation and the quotes from here on"
}

// add takes an object, or each one in a list. Anything else is no manifest.
func (s *Set) add(document Document, value any) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			s.add(document.below(strconv.Itoa(i)), item)
		}
	case map[string]any:
		kind, _ := value["kind"].(string)
		if document.hasTwoKinds() { // The first object would vanish without a word.
			s.fail(document.At("kind"), "kind is written twice: put --- between the two objects")
		} else if items, isList := value["items"].([]any); isList && strings.HasSuffix(kind, "List") {
			s.add(document.below("items"), items)
		} else if kind != "" || value["apiVersion"] != nil {
			document.Object = value
			s.Documents = append(s.Documents, document)
		}
	}
}

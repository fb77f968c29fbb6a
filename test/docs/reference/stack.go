package reference

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// stack is the SAM template as it is written, with its references unresolved.
type stack struct {
	Metadata struct {
		Interface struct {
			Groups []struct {
				Label      map[string]string `yaml:"Label"`
				Parameters []string          `yaml:"Parameters"`
			} `yaml:"ParameterGroups"`
		} `yaml:"AWS::CloudFormation::Interface"`
	} `yaml:"Metadata"`
	Parameters map[string]parameter `yaml:"Parameters"`

	// setBy names the parameter behind each variable that has one.
	setBy map[string]string
}

type parameter struct {
	Type        string   `yaml:"Type"`
	Default     string   `yaml:"Default"`
	Values      []string `yaml:"AllowedValues"`
	Min         string   `yaml:"MinValue"`
	Max         string   `yaml:"MaxValue"`
	Description string   `yaml:"Description"`
}

func readStack(text []byte) (*stack, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	s := &stack{setBy: map[string]string{}}
	err := root.Decode(s)
	s.findVariables(&root)
	return s, err
}

// findVariables notes each `LULL_NAME: !Ref Parameter`.
func (s *stack) findVariables(node *yaml.Node) {
	for i, child := range node.Content {
		if _, isParameter := s.Parameters[child.Value]; isParameter && child.Tag == "!Ref" && node.Kind == yaml.MappingNode {
			s.setBy[node.Content[i-1].Value] = child.Value
		}
		s.findVariables(child)
	}
}

// parameter returns the cells of a parameter's row.
func (s *stack) parameter(name string) string {
	p := s.Parameters[name]
	return strings.Join([]string{code(name), orEmpty(p.Default), p.allowed(), cell(p.Description)}, " | ")
}

// setting returns a variable's first three cells: its name, its parameter and its default. Only a
// variable that no parameter sets is given a default here.
func (s *stack) setting(name string, fallback ...string) (string, error) {
	from, found := s.setBy[name]
	switch {
	case found && len(fallback) == 0:
		return strings.Join([]string{code(name), code(from), orEmpty(s.Parameters[from].Default)}, " | "), nil
	case !found && len(fallback) == 1:
		return code(name) + " | | " + fallback[0], nil
	}
	return "", fmt.Errorf("%s needs a default in page.md.tmpl or a parameter in template.yaml, and not both", name)
}

func (p parameter) allowed() string {
	switch {
	case len(p.Values) > 0:
		values := make([]string, len(p.Values))
		for i, value := range p.Values {
			values[i] = orEmpty(value)
		}
		return strings.Join(values, ", ")
	case p.Min != "" && p.Max != "":
		return p.Min + " to " + p.Max
	case p.Min != "":
		return p.Min + " or more"
	case p.Type == "CommaDelimitedList":
		return "a list, with commas"
	}
	return strings.ToLower(p.Type)
}

func orEmpty(value string) string {
	if value == "" {
		return "empty"
	}
	return code(value)
}

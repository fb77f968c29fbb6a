package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/test/docs/manual"
)

// These tests belong with those of test/docs, but only this package has the whole command tree.

func TestEveryCommandLineInTheManualParses(t *testing.T) {
	pages, err := manual.Read(os.DirFS("../.."))
	require.NoError(t, err)
	var lines, mentions int
	for _, page := range pages {
		for _, block := range page.Blocks {
			for _, args := range lullCommands(typed(block)) {
				lines++
				assert.NoError(t, parse(commandTree(t), args, true), "%s: lull %s", block.Place, args)
			}
		}
		for _, span := range page.Spans {
			for _, args := range lullCommands(span.Text) {
				mentions++
				assert.NoError(t, parseSynopsis(t, args), "%s: %s", span.Place, span.Text)
			}
		}
	}
	assert.NotZero(t, lines)
	assert.NotZero(t, mentions)
}

func TestAMistakeInACommandLineIsNoticed(t *testing.T) {
	for script, want := range map[string]string{
		"bin/lull stats":                          `unknown command "stats"`,
		"lull state push db":                      `unknown command "push"`,
		"helm template . | lull check \\\n --fle": "unknown flag: --fle",
		"A=b lull status -o xml # lull status":    "give one of text, json",
		"lull approve terraform/db > out":         "arg",
		"lull check -A -f 'a b'":                  "none of the others can be",
	} {
		commands := lullCommands(script)
		require.Len(t, commands, 1, script)
		assert.ErrorContains(t, parse(commandTree(t), commands[0], true), want, script)
	}
	assert.ErrorContains(t, parseSynopsis(t, []string{"invoke", "stamp|apply"}), "name one function")
}

var (
	// promptedOrSuggested finds command lines amid output, whose sentences may begin with "lull" too.
	promptedOrSuggested = regexp.MustCompile(`(?m)^(?:\$ | +)(\S*lull .*\n)`)
	shellToken          = regexp.MustCompile(`#.*|\n|;|\$\(|\)|(?:'[^']*'|"[^"]*"|[^\s'";)])+`)
	assignment          = regexp.MustCompile(`^\w+=`)
)

// typed returns what a block tells the reader to type.
func typed(block manual.Excerpt) (script string) {
	switch block.Language {
	case "sh", "bash", "shell":
		return block.Text
	case "", "text", "console":
		for _, match := range promptedOrSuggested.FindAllStringSubmatch(block.Text, -1) {
			script += match[1]
		}
	}
	return script
}

// lullCommands returns the arguments of each lull command in a script.
func lullCommands(script string) (commands [][]string) {
	var words []string
	for _, token := range shellToken.FindAllString(strings.ReplaceAll(script, "\\\n", " ")+"\n", -1) {
		switch {
		case slices.Contains([]string{"\n", ";", "|", "&", "&&", "||", "<", ">", ">>", "$(", ")"}, token):
			if len(words) > 1 && path.Base(words[0]) == "lull" {
				commands = append(commands, words[1:])
			}
			words = nil
		case token[0] == '#', len(words) == 0 && (token == "$" || assignment.MatchString(token)):
		default:
			words = append(words, strings.NewReplacer(`'`, "", `"`, "").Replace(token))
		}
	}
	return commands
}

// parseSynopsis parses a command as prose gives it, with [options] and each of its a|b|c.
func parseSynopsis(t *testing.T, args []string) (err error) {
	t.Helper()
	args = slices.Clone(args)
	for i, arg := range args {
		if args[i] = strings.Trim(arg, "[]"); strings.Contains(arg, "|") {
			for _, args[i] = range strings.Split(args[i], "|") {
				err = errors.Join(err, parseSynopsis(t, args))
			}
			return err
		}
	}
	return parse(commandTree(t), args, false)
}

// parse does all that cobra does before it runs a command. One that need not be whole may lack its
// required flags, and all of its arguments.
func parse(root *cobra.Command, args []string, whole bool) error {
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	switch rest = cmd.Flags().Args(); {
	case len(rest) > 0 && cmd.HasSubCommands():
		return fmt.Errorf("unknown command %q", rest[0])
	case whole && !cmd.Flags().Changed("help"):
		return errors.Join(cmd.ValidateArgs(rest), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
	case len(rest) > 0:
		return cmd.ValidateArgs(rest)
	}
	return nil
}

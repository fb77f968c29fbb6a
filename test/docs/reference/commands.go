package reference

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commands lists those below parent that do something, in the order of its help.
func commands(parent *cobra.Command) (found []*cobra.Command) {
	children := slices.Clone(parent.Commands())
	position := func(c *cobra.Command) int {
		return slices.IndexFunc(parent.Groups(), func(g *cobra.Group) bool { return g.ID == c.GroupID })
	}
	slices.SortStableFunc(children, func(a, b *cobra.Command) int { return position(a) - position(b) })
	for _, child := range children {
		switch {
		case !child.IsAvailableCommand() || child.Name() == "completion":
		case child.HasSubCommands():
			found = append(found, commands(child)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

func anchor(c *cobra.Command) string { return "#" + strings.ReplaceAll(c.CommandPath(), " ", "-") }

// dedent removes the indentation that examples have in a command's help.
func dedent(example string) string {
	return strings.ReplaceAll("\n"+example, "\n  ", "\n")[1:]
}

type flag struct{ Name, Meaning string }

func flags(set *pflag.FlagSet) (rows []flag) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		name := code(strings.TrimSpace("--" + f.Name + " " + value))
		if f.Shorthand != "" {
			name = code("-"+f.Shorthand) + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			meaning += " (default: " + f.DefValue + ")"
		}
		rows = append(rows, flag{name, meaning})
	})
	return rows
}

package engine

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("rewrite", false, "write what happens into the scripts")

// A script is a list of commands. The indented lines under a command are its expected output.
//
//	spec NODE; NODE...     a node is its name and options: see parseNode
//	apply|destroy|preview  one run; "writes=N" loses the lease after N writes, "late" is past the deadline
//	fail Verb(A) HOW       until "heal": unknown (no effect), landed (takes effect), late (takes effect
//	                       at "land" or just before the next Create), or Invalid, Forbidden, Conflict
//	make A STATE           until "heal": unready, failed, or held by a finalizer
//	vanish A, intrude A    somebody deletes the object, or puts another in its place
//	lose-journal, wait DURATION
type command struct {
	// text is the command's line and the comments before it.
	text, verb, args, want string
}

func (c command) runs() bool { return c.verb == "apply" || c.verb == "destroy" || c.verb == "preview" }

func forEachScript(t *testing.T, test func(t *testing.T, path string, script []command)) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var script []command
		var text string
		for line := range strings.Lines(string(data)) {
			switch {
			case strings.HasPrefix(line, "  "):
				script[len(script)-1].want += line
			case line == "\n" || line[0] == '#':
				text += line
			default:
				verb, args, _ := strings.Cut(strings.TrimSpace(line), " ")
				script, text = append(script, command{text: text + line, verb: verb, args: args}), ""
			}
		}
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { test(t, path, script) })
	}
}

func parseNode(text string) template {
	words := strings.Fields(text)
	t := template{Node: Node{Name: words[0]}, object: words[0]}
	texts := map[string]*string{"object": &t.object, "kind": &t.kind, "value": &t.value, "fixed": &t.fixed, "trigger": &t.trigger, "owner": &t.owner}
	flags := map[string]*bool{"replace": &t.Replace, "allowDataLoss": &t.AllowDataLoss, "protect": &t.Protect, "retain": &t.Retain}
	for _, word := range words[1:] {
		switch key, value, hasValue := strings.Cut(word, "="); {
		case key == "after":
			t.Dependencies = append(t.Dependencies, strings.Split(value, ",")...)
		case key == "timeout":
			t.Timeout = must(time.ParseDuration(value))
		case !hasValue:
			*flags[key] = true
		default:
			*texts[key] = value
			if source, ok := strings.CutPrefix(value, "$"); ok {
				t.Dependencies = append(t.Dependencies, source)
			}
		}
	}
	t.Replace = t.Replace || t.trigger != ""
	if t.object[0] != '$' {
		t.Identity = identity(t.object)
	}
	return t
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) setSpec(text string) {
	w.templates = nil
	for node := range strings.SplitSeq(text, ";") {
		if strings.TrimSpace(node) != "" {
			w.templates = append(w.templates, parseNode(node))
		}
	}
}

func (w *world) heal() {
	clear(w.conditions)
	for name, o := range w.objects {
		if o.Terminating {
			w.vanish(name)
		}
	}
}

// do carries a command out and returns its output.
func (w *world) do(c command) string {
	switch subject, how, _ := strings.Cut(c.args, " "); c.verb {
	case "spec":
		w.setSpec(c.args)
	case "fail", "make":
		w.conditions[subject] = how
	case "heal":
		w.heal()
	case "land":
		w.land(subject)
	case "vanish":
		w.vanish(subject)
	case "intrude":
		w.objects[subject] = thing{Object: Object[body]{ID: subject + "#foreign"}}
	case "lose-journal":
		w.entries, w.amnesia = map[string]Entry{}, true
	case "wait":
		w.now = w.now.Add(must(time.ParseDuration(subject)))
	default:
		var deadline time.Time
		if subject == "late" {
			deadline = w.now
		} else if n, ok := strings.CutPrefix(subject, "writes="); ok {
			w.writesLeft = must(strconv.Atoi(n)) + 1
		}
		return w.show(w.run(c.verb, 1, deadline))
	}
	return ""
}

func (w *world) show(result Result, err error) string {
	var b strings.Builder
	fmt.Fprintf(&b, "  calls: %s%s%s\n", strings.Join(w.calls, " "), when(w.calls == nil, "none"), when(w.writes == 0, ", no write"))
	fmt.Fprintf(&b, "  state: %s\n", w.state())
	fmt.Fprintf(&b, "  %s%s%s", result.State, when(err != nil, ", retry"), when(result.Again, ", again"))
	b.WriteString(when(!result.WakeAt.IsZero(), ", wake in "+result.WakeAt.Sub(w.now).String()))
	b.WriteString(when(result.Reason != ReasonReady, " ("+result.Reason+") "+result.Message) + "\n")
	for _, n := range result.Nodes {
		b.WriteString(when(n.Action != "", "  "+n.Name+": "+string(n.Action)+when(n.Why != "", ": "+n.Why)+"\n"))
	}
	return b.String()
}

func TestEachScriptGivesItsRecordedOutput(t *testing.T) {
	forEachScript(t, func(t *testing.T, path string, script []command) {
		w := newWorld()
		var got, want string
		for _, c := range script {
			got, want = got+c.text+w.do(c), want+c.text+c.want
			require.Empty(t, w.violations, got)
		}
		if *rewrite {
			require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
			return
		}
		require.Equal(t, want, got)
	})
}

// finish plays the rest of a script, lets every call succeed, and returns what comes of it.
func (w *world) finish(t *testing.T, rest []command, last string) string {
	for _, c := range rest {
		w.do(c)
	}
	w.heal()
	for {
		result, err := w.run(last, 1, time.Time{})
		require.NoError(t, err)
		if !result.Again {
			break
		}
	}
	require.Empty(t, w.violations)
	require.NotContains(t, w.state(), "(open")
	return w.fingerprint()
}

// survivors runs a command and returns each distinct world that a kill would leave, before or
// after any call or write, in that run or in any number of runs that recover from one. A dead
// process has no effect, so what it leaves is a copy of the world at that point.
func (w *world) survivors(t *testing.T, c command) []*world {
	seen := map[string]bool{}
	left := []*world{w}
	for i := 0; i < len(left); i++ {
		process := left[i].clone()
		process.atPoint = func() {
			if key := process.fingerprint(); !seen[key] {
				seen[key] = true
				left = append(left, process.clone())
			}
		}
		process.do(c)
		require.Empty(t, process.violations, "resuming from %s", left[i].state())
	}
	return left[1:]
}

func TestAKillAtAnyPointChangesNothing(t *testing.T) {
	forEachScript(t, func(t *testing.T, _ string, script []command) {
		last := "apply"
		if slices.ContainsFunc(script, func(c command) bool { return c.verb == "destroy" }) {
			last = "destroy"
		}
		want := newWorld().finish(t, script, last)
		w := newWorld()
		for i, c := range script {
			if c.runs() {
				for _, survivor := range w.survivors(t, c) {
					at := survivor.state()
					require.Equal(t, want, survivor.finish(t, script[i:], last),
						"killed in command %d at %s with objects %v", i+1, at, slices.Sorted(maps.Keys(survivor.objects)))
				}
			}
			w.do(c)
		}
	})
}

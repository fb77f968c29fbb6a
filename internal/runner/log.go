package runner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lullops/lull/internal/runner/job"
)

const (
	maxLog      = 16 << 20
	maxLine     = 4 << 20
	maxProblems = 16 << 10
)

// logLine is what the runner uses of a line of tofu's -json output.
type logLine struct {
	Type       string      `json:"type"`
	Level      string      `json:"@level"`
	Message    string      `json:"@message"`
	Diagnostic diagnostic  `json:"diagnostic"`
	Changes    job.Changes `json:"changes"`
	Hook       struct {
		Action   string `json:"action"`
		Resource struct {
			Addr string `json:"addr"`
		} `json:"resource"`
	} `json:"hook"`
}

type diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	Range    *struct {
		Filename string `json:"filename"`
		Start    struct {
			Line int `json:"line"`
		} `json:"start"`
	} `json:"range"`
}

func (d diagnostic) String() string {
	text := d.Summary
	if d.Range != nil {
		text += fmt.Sprintf(" (%s line %d)", d.Range.Filename, d.Range.Start.Line)
	}
	if d.Detail != "" {
		text += ": " + d.Detail
	}
	return text
}

// runLog collects tofu's output, masked, and what can be learned from it.
type runLog struct {
	masker atomic.Pointer[strings.Replacer]

	mu      sync.Mutex
	secrets []string
	text    []byte
	isCut   bool
	// problems are not masked until they are taken.
	problems    strings.Builder
	planned     strings.Builder
	begun       []string
	changes     job.Changes
	stateIsLost bool
}

func newLog(secrets []string) *runLog {
	l := new(runLog)
	l.hide(secrets...)
	return l
}

// hide adds to the values that are masked.
func (l *runLog) hide(secrets ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, secrets...)
	l.masker.Store(job.NewMasker(l.secrets))
}

func (l *runLog) mask(text string) string { return l.masker.Load().Replace(text) }

func (l *runLog) add(raw []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var line logLine
	_ = json.Unmarshal(raw, &line) // A type that we do not know may have other fields.
	// OpenTofu's init gives its progress no type.
	if line.Type == "" && line.Level != "info" {
		l.addPlain(string(raw))
		return
	}
	switch {
	case line.Type == "diagnostic" && line.Diagnostic.Severity == "error":
		if line.Diagnostic.Summary == "Failed to create local state file" {
			l.stateIsLost = true // What follows is the state itself.
		}
		l.addProblem(line.Diagnostic.String())
	case line.Type == "apply_start" && line.Hook.Action != "read":
		l.begun = append(l.begun, l.mask(line.Hook.Resource.Addr))
	case line.Type == "change_summary":
		l.changes = line.Changes
		if l.planned.Len() < maxLog+2*maxLine {
			l.planned.WriteString(line.Message + "\n")
		}
	case line.Type == "planned_change" && l.planned.Len() < maxLog:
		l.planned.WriteString(line.Message + "\n")
	}
	// A secret such as "true" also matches the line's own syntax.
	if text := l.mask(string(raw)); json.Valid([]byte(text)) {
		l.append(text)
	} else {
		l.appendText(text)
	}
}

// addPlain takes what tofu prints outside its JSON stream, such as a panic.
func (l *runLog) addPlain(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	l.addProblem(text)
	l.appendText(l.mask(text))
}

// warn adds a line of the runner's own, which is no problem of the run's.
func (l *runLog) warn(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.appendText("Warning: " + l.mask(text))
}

func (l *runLog) appendText(text string) {
	quoted, _ := json.Marshal(text) // A string always encodes.
	l.append(`{"type":"text","@message":` + string(quoted) + "}")
}

func (l *runLog) addProblem(text string) {
	if l.problems.Len() < maxProblems && !l.stateIsLost {
		l.problems.WriteString(text + "\n")
	}
}

func (l *runLog) append(line string) {
	switch {
	case l.isCut || l.stateIsLost:
		return
	case len(l.text)+len(line) >= maxLog: // Escapes can make one line longer than plan reads of a log.
		line, l.isCut = `{"type":"text","@message":"The log is cut here, at its size limit."}`, true
	}
	l.text = append(append(l.text, line...), '\n')
}

// takeProblems returns the errors printed since the last call, and the lock
// that they complain of.
func (l *runLog) takeProblems() (string, *job.HeldLock) {
	l.mu.Lock()
	defer l.mu.Unlock()
	problems := l.problems.String()
	l.problems.Reset()
	lock := heldLock(problems)
	if lock != nil {
		lock.Who = l.mask(lock.Who)
	}
	return shorten(l.mask(problems)), lock
}

// shorten must follow masking, which would miss half a secret.
func shorten(problems string) string {
	return strings.TrimSpace(strings.ToValidUTF8(problems[:min(len(problems), maxProblems)], ""))
}

// plannedChanges returns a line for each change, and the summary, not masked.
func (l *runLog) plannedChanges() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.planned.String()
}

// content returns the log and the resources begun so far. Both only grow.
func (l *runLog) content() (text []byte, begun []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.text), slices.Clip(l.begun)
}

func (l *runLog) changeSummary() job.Changes {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.changes
}

// lostState reports whether tofu could write its state nowhere at all.
func (l *runLog) lostState() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stateIsLost
}

func (l *runLog) writer() *lineWriter { return &lineWriter{log: l} }

package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/cost"
	"github.com/lullops/lull/internal/inspect"
	"github.com/lullops/lull/internal/manifest"
)

var styles = map[inspect.Verdict]term.Style{
	inspect.Supported: term.Good, inspect.Differs: term.Warning, inspect.Unsupported: term.Bad, inspect.Invalid: term.Bad,
}

func printReport(p *term.Printer, r report) {
	for _, o := range r.Objects {
		p.Printf("%-11s  %s %s", styles[o.Verdict].Of(string(o.Verdict)), o.Kind, strings.TrimPrefix(o.Namespace+"/"+o.Name, "/"))
		if o.File != "" {
			p.Printf("  %s", term.Faint.Of(o.String()))
		}
		p.Printf("\n")
		for _, f := range o.Findings {
			p.Printf("  %s ", styles[f.Verdict].Of("-"))
			printAt(p, manifest.Place{File: o.File, Line: f.Line}, f.Message)
		}
	}
	for _, problem := range r.Unreadable {
		p.Printf("%-11s  ", term.Bad.Of("unreadable"))
		printAt(p, problem.Place, problem.Message)
	}
	if len(r.Objects)+len(r.Unreadable) > 0 {
		p.Printf("\n")
	}
	p.Printf("%s\n", term.Heading.Of(r.summary()))
	if len(r.Objects) > 0 {
		printBill(p, r.Estimate)
	}
}

func printAt(p *term.Printer, at manifest.Place, message string) {
	if at.File != "" {
		p.Printf("%s ", term.Faint.Of(at.String()+":"))
	}
	p.Printf("%s\n", message)
}

func (r report) summary() string {
	counts := map[inspect.Verdict]int{}
	for _, o := range r.Objects {
		counts[o.Verdict]++
	}
	var parts []string
	for _, verdict := range []inspect.Verdict{inspect.Supported, inspect.Differs, inspect.Unsupported, inspect.Invalid} {
		if n := counts[verdict]; verdict == inspect.Differs && n > 1 {
			parts = append(parts, fmt.Sprint(n, " differ"))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	summary := "Found no object that lull would serve."
	if len(parts) > 0 {
		summary = term.Count(len(r.Objects), "object") + ": " + strings.Join(parts, ", ") + "."
	}
	if len(r.Unreadable) > 0 {
		summary += fmt.Sprintf(" Could not read %s.", term.Count(len(r.Unreadable), "part"))
	}
	if r.Others > 0 {
		summary += fmt.Sprintf(" Skipped %d of other kinds.", r.Others)
	}
	return summary
}

func printBill(p *term.Printer, bill cost.Bill) {
	p.Printf("\n%s\n", term.Heading.Of(fmt.Sprintf("Estimated AWS bill: $%.2f a month", bill.Dollars)))
	for _, item := range bill.Items {
		p.Printf("  %-27s %11s %11s\n", item.Name, strconv.Itoa(item.Count), fmt.Sprintf("$%.2f", item.Dollars))
	}
	p.Printf("\n%s\n", term.Faint.Of("It assumes one cluster, and:"))
	for _, assumption := range bill.Assumptions {
		p.Printf("  %s\n", term.Faint.Of("- "+assumption))
	}
}

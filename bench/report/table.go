package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Table is one table of the report. Its name is that of its markers in the page.
type Table struct {
	Name   string
	Header []string
	Lines  [][]string
}

// Tables returns every table, with or without lines.
func (r Results) Tables() []Table {
	return slices.Concat(
		r.throughputTables(),
		[]Table{r.latencyTable(), r.idleTable(), r.moduleTable(), r.coldStartTable(), r.memoryTable()},
		r.costTables(),
		[]Table{r.peerTable(), r.originTable(), r.targetTable()},
	)
}

func (r Results) targetTable() Table {
	table := Table{Name: "targets", Header: []string{"Work", "Target", "Measured", "Verdict"}}
	for _, v := range r.Verdicts() {
		table.Lines = append(table.Lines, []string{v.Work, v.Target, v.Measured, string(v.Outcome)})
	}
	return table
}

// originTable has a line for each run that a row comes from.
func (r Results) originTable() Table {
	table := Table{Name: "origin", Header: []string{"Rows", "Date", "Commit", "Machine"}}
	lines := map[Origin][]string{}
	for _, row := range r.Rows {
		if line, seen := lines[row.Origin]; seen {
			line[0] += ", " + row.Name
			continue
		}
		lines[row.Origin] = []string{row.Name, row.Date, row.Commit, row.Machine}
		table.Lines = append(table.Lines, lines[row.Origin])
	}
	return table
}

func (r Results) peerTable() Table {
	table := Table{Name: "peers", Header: []string{"Peer", "Version", "Flags", "Flaw in its result"}}
	for _, row := range r.Rows {
		for _, s := range row.Samples {
			line := []string{string(s.Contender), s.Version, strings.Join(s.Flags, " "), s.Flaw}
			if s.Contender != Lull && !slices.ContainsFunc(table.Lines, func(l []string) bool { return slices.Equal(l, line) }) {
				table.Lines = append(table.Lines, line)
			}
		}
	}
	return table
}

// cells returns the lines, with a first cell left empty if it is the same as the one above.
func (t Table) cells() [][]string {
	lines := make([][]string, len(t.Lines))
	for i, line := range t.Lines {
		if lines[i] = slices.Clone(line); i > 0 && line[0] == t.Lines[i-1][0] {
			lines[i][0] = ""
		}
	}
	return lines
}

// Markdown renders the table for the page.
func (t Table) Markdown() string {
	if len(t.Lines) == 0 {
		return "Not measured.\n"
	}
	var text strings.Builder
	write := func(line []string) {
		for _, cell := range line {
			fmt.Fprintf(&text, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		text.WriteString("|\n")
	}
	write(t.Header)
	text.WriteString(strings.Repeat("|---", len(t.Header)) + "|\n")
	for _, line := range t.cells() {
		write(line)
	}
	return text.String()
}

// Text renders the tables that have lines, for a terminal.
func (r Results) Text() string {
	var text strings.Builder
	for _, table := range r.Tables() {
		if len(table.Lines) == 0 {
			continue
		}
		text.WriteString("\n")
		columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, line := range slices.Concat([][]string{table.Header}, table.cells()) {
			fmt.Fprintln(columns, strings.Join(line, "\t"))
		}
		_ = columns.Flush() // A Builder does not fail.
	}
	return text.String()
}

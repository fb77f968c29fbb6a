package report

import (
	"fmt"
	"strings"
)

// Page returns a Markdown page with each table put between its markers, <!-- NAME --> and <!-- /NAME -->.
func (r Results) Page(page string) (string, error) {
	for _, table := range r.Tables() {
		begin, end := "<!-- "+table.Name+" -->\n", "<!-- /"+table.Name+" -->"
		before, rest, _ := strings.Cut(page, begin)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return "", fmt.Errorf("the table %q has no place: add the lines %s and %s", table.Name, strings.TrimSpace(begin), end)
		}
		page = before + begin + "\n" + table.Markdown() + "\n" + end + after
	}
	return page, nil
}

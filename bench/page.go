package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lullops/lull/bench/report"
)

// chartPath is where a page's chart is.
func chartPath(page string) string { return strings.TrimSuffix(page, ".md") + ".svg" }

// writePage brings a page's tables and its chart up to date, if a page is named.
func writePage(page string, results report.Results) error {
	if page == "" {
		return nil
	}
	old, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	text, err := results.Page(string(old))
	if err != nil {
		return fmt.Errorf("%s: %w", page, err)
	}
	return errors.Join(
		os.WriteFile(page, []byte(text), 0o600), //nolint:gosec // The command line names the page.
		os.WriteFile(chartPath(page), []byte(results.Chart()), 0o600),
	)
}

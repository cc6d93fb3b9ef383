package evidence

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Summary is a SARIF log, distilled.
type Summary struct {
	Path       string         `json:"full_report_path"`
	Results    int            `json:"total_results"`
	Errors     int            `json:"total_errors"`
	Categories map[string]int `json:"categories"` // results by rule
	Top        []Failure      `json:"top_failures"`
}

func summarize(log sarifLog, pointer Pointer) Summary {
	const top = 3
	failures := log.failures()
	sum := Summary{
		Path: pointer.Path, Results: len(failures), Categories: map[string]int{},
		Top: append([]Failure{}, failures[:min(len(failures), top)]...),
	}
	for _, f := range failures {
		sum.Categories[f.Rule]++
		if f.Level == "error" {
			sum.Errors++
		}
	}
	return sum
}

// distil renders a summary within the bounds.
func (s Store) distil(sum Summary, pointer Pointer) string {
	lines := []string{
		"=== SARIF Diagnostic Distillation ===",
		fmt.Sprintf("Total Diagnostics: %d (Errors: %d)", sum.Results, sum.Errors),
		"Categories: " + listCategories(sum.Categories),
		"",
		"Top Root-Cause Failures:",
	}
	if sum.Results == 0 {
		lines[len(lines)-1] = "No diagnostic errors reported."
	}
	for i, f := range sum.Top {
		lines = append(lines, fmt.Sprintf("[%d] %s: %s", i+1, f.Rule, f.Message))
		if f.Path != "" {
			lines = append(lines, fmt.Sprintf("    At: %s:%d:%d", f.Path, f.Line, f.Column))
			lines = append(lines, s.context(f)...)
		}
	}
	return s.Bounds.truncate(lines, pointer)
}

func listCategories(counts map[string]int) string {
	const most = 10
	var parts []string
	for i, rule := range slices.Sorted(maps.Keys(counts)) {
		if i == most {
			parts = append(parts, fmt.Sprintf("+%d more", len(counts)-most))
			break
		}
		parts = append(parts, fmt.Sprintf("%s (%d)", rule, counts[rule]))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// context returns the source lines around a failure. A log is untrusted, so it
// can name no file outside the project.
func (s Store) context(f Failure) []string {
	const around = 2
	var content []byte
	name, ok := path.Clean(f.Path), false
	if s.Source != nil && fs.ValidPath(name) && !strings.ContainsAny(name, `:\`) {
		content, ok = s.Source(name)
	}
	if !ok {
		return []string{"    [source context unavailable]"}
	}
	source := slices.Collect(strings.Lines(string(content)))
	if f.Line < 1 || f.Line > len(source) {
		return []string{"    [source line out of range]"}
	}
	var lines []string
	for n := max(f.Line-around, 1); n <= min(f.Line+around, len(source)); n++ {
		mark := " "
		if n == f.Line {
			mark = ">"
		}
		lines = append(lines, fmt.Sprintf("    %s %4d | %s", mark, n, shorten(strings.TrimSuffix(source[n-1], "\n"))))
	}
	return lines
}

// truncate returns as many of the first lines as fit, and then the pointer.
func (b Bounds) truncate(lines []string, pointer Pointer) string {
	footer, notice := pointer.String()+"\n", ""
	for keep := len(lines); keep > 0; keep-- {
		if text := strings.Join(lines[:keep], "\n") + "\n" + notice + "\n" + footer; b.Fits(text) {
			return text
		}
		notice = fmt.Sprintf("[Truncated: output capped at <= %d lines / <= %d tokens]", b.Lines, b.Tokens)
	}
	return footer
}

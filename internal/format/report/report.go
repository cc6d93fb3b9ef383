// Package report prints an AGC response for whoever reads it: a person at a
// terminal, a program, a code-scanning service or a GitHub workflow.
package report

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

// Format is a way of printing a response.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

// Formats lists the names that [ParseFormat] accepts.
func Formats() []string {
	return []string{string(Text), string(JSON), string(SARIF), string(GitHub)}
}

// ParseFormat reads the value of a --format flag.
func ParseFormat(name string) (Format, error) {
	if !slices.Contains(Formats(), name) {
		return "", fault.Usagef("unknown format %q; use one of %s", name, strings.Join(Formats(), ", "))
	}
	return Format(name), nil
}

// Options supplies what a response does not hold. The zero value is valid.
type Options struct {
	// Source returns a file's text as UTF-8, or nil if there is none. Without it,
	// text shows no source lines and SARIF has no fixes.
	Source func(path string) []byte
	// FromTop turns a finding's path into one from the repository's top, as SARIF
	// and GitHub need it. Without it, paths are taken to be such already.
	FromTop func(path string) string
	// Color adds terminal colours to text.
	Color bool
}

// Write prints the response. Text and GitHub print its findings only, and so
// nothing for a clean response.
func Write(w io.Writer, format Format, response agc.Response, opts Options) error {
	if opts.FromTop == nil {
		opts.FromTop = func(path string) string { return path }
	}
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		writeText(out, response.Findings, opts)
	case GitHub:
		writeGitHub(out, response.Findings, opts)
	case JSON:
		err = writeJSON(out, response)
	case SARIF:
		err = writeJSON(out, newSARIF(response, opts))
	default:
		_, err = ParseFormat(string(format))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func writeJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// level is how loudly a finding is reported.
type level int

const (
	levelBlocking level = iota
	levelAdvisory
	levelRepaired
)

func levelOf(f agc.Finding) level {
	switch {
	case f.Remedy.Applied:
		return levelRepaired
	case f.Severity == agc.Advisory:
		return levelAdvisory
	}
	return levelBlocking
}

// advice says in words how to mend a finding, a line for each step.
func advice(f agc.Finding) []string {
	var lines []string
	remedy := f.Remedy
	switch {
	case remedy.Applied:
	case remedy.Kind == agc.RemedyPatch:
		for _, edit := range remedy.Edits {
			lines = append(lines, strings.Split("fix: "+strings.ReplaceAll(describeEdit(edit), "\n", "\n     "), "\n")...)
		}
	case remedy.Kind == agc.RemedyCommand:
		lines = append(lines, "fix: run "+remedy.Run)
	case remedy.Kind == agc.RemedyGenerate:
		lines = append(lines, "fix: regenerate with "+remedy.Tool)
	case remedy.Kind == agc.RemedyDecide:
		lines = append(lines, "decide: "+remedy.Ask+" ("+strings.Join(remedy.Options, " | ")+")")
	}
	if f.Why != "" && len(remedy.Edits) == 0 && !remedy.Applied {
		lines = slices.Insert(lines, 0, "rule: "+f.Why)
	}
	return lines
}

func describeEdit(edit agc.Edit) string {
	if strings.TrimSpace(edit.Replace) == "" {
		return "delete " + strings.TrimSpace(edit.Find)
	}
	return strings.TrimSpace(edit.Replace)
}

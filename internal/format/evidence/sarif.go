package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/jsondoc"
)

// sarifLog is the part of a SARIF 2.1.0 log that a summary needs.
type sarifLog struct {
	Version string
	Runs    []struct {
		Tool    struct{ Driver struct{ Rules []sarifRule } }
		Results []sarifResult
	}
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
}

type sarifResult struct {
	RuleID    string
	RuleIndex *int
	Kind      string
	Level     string
	Message   struct{ Text string }
	Locations []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine, StartColumn int }
		}
	}
}

func parseSARIF(data []byte) (sarifLog, bool) {
	var log sarifLog
	if len(data) > jsondoc.MaxSize || json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &log) != nil {
		return log, false
	}
	return log, log.Version == "2.1.0" && log.Runs != nil
}

// Failure is one result of a SARIF log.
type Failure struct {
	Rule    string `json:"rule"`
	Level   string `json:"level"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

// failures returns a log's results, the gravest first and otherwise in order.
func (log sarifLog) failures() []Failure {
	var all []Failure
	for _, run := range log.Runs {
		rules, levels := run.Tool.Driver.Rules, map[string]string{}
		for _, rule := range rules {
			levels[rule.ID] = rule.DefaultConfiguration.Level
		}
		for _, r := range run.Results {
			if r.Kind == "pass" || r.Kind == "notApplicable" {
				continue
			}
			if i := r.RuleIndex; r.RuleID == "" && i != nil && *i >= 0 && *i < len(rules) {
				r.RuleID = rules[*i].ID
			}
			all = append(all, r.failure(levels[r.RuleID]))
		}
	}
	rank := func(f Failure) int { return -slices.Index([]string{"note", "warning", "error"}, f.Level) }
	slices.SortStableFunc(all, func(a, b Failure) int { return rank(a) - rank(b) })
	return all
}

func (r sarifResult) failure(defaultLevel string) Failure {
	f := Failure{Rule: cmp.Or(flatten(r.RuleID), "unknown"), Level: cmp.Or(r.Level, defaultLevel, "warning"), Message: flatten(r.Message.Text)}
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		path, err := url.PathUnescape(at.ArtifactLocation.URI)
		if err != nil {
			path = at.ArtifactLocation.URI
		}
		f.Path, f.Line, f.Column = flatten(path), at.Region.StartLine, at.Region.StartColumn
	}
	return f
}

// flatten keeps a log's text to one line of a summary.
func flatten(s string) string { return shorten(strings.Join(strings.Fields(s), " ")) }

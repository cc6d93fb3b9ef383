package terse

import (
	"strconv"
	"strings"

	"github.com/stile/stile/agc"
)

// Gate is the lint and the floor, as an AGC response names them.
func Gate() agc.Gate {
	return agc.Gate{ID: "stile-terse", Kind: agc.Deterministic, Version: strconv.Itoa(Version)}
}

// maxPerRule bounds a response: its findings take a hundred times their text.
const maxPerRule = 10_000

// AGC returns findings in the text at path, ready for [agc.NewResponse]. It stops
// at 10,000 of one rule, and the last of those says so.
func AGC(path string, findings []Finding) []agc.Finding {
	converted := make([]agc.Finding, 0, min(len(findings), maxPerRule))
	seen := map[Rule]int{}
	for _, f := range findings {
		if seen[f.Rule]++; seen[f.Rule] > maxPerRule {
			continue
		}
		about, more := f.Rule.Explain(), ""
		if seen[f.Rule] == maxPerRule {
			more = " (further findings of this rule are not listed)"
		}
		converted = append(converted, agc.Finding{
			Class:    f.Rule.Class(),
			Location: agc.Location{Path: path, Line: f.Line, Col: f.Col, Anchor: f.anchor()}.String(),
			What:     about.What + ": " + f.Excerpt + more,
			Why:      about.Why,
			Severity: agc.Blocking,
			Remedy:   agc.Remedy{Kind: agc.RemedyDelegate, Role: "author"},
		})
	}
	return converted
}

// anchor tells a finding from the others of its rule in a way that survives
// edits elsewhere. The figures of a whole text change with every edit.
func (f Finding) anchor() string {
	if f.Line == 0 && f.Rule != MessageShape {
		return ""
	}
	anchor := make([]byte, 0, len(f.Excerpt))
	for _, c := range []byte(f.Excerpt) {
		if isWordByte(c) {
			anchor = append(anchor, c)
		} else if len(anchor) > 0 && anchor[len(anchor)-1] != '-' {
			anchor = append(anchor, '-')
		}
	}
	return strings.TrimSuffix(string(anchor), "-")
}

// Coverage says what [Check] decides under these options, and which of the
// style rules it leaves to the writer.
func (o Options) Coverage() agc.Coverage {
	coverage := agc.Coverage{Complete: true, Classes: classes(o.Rules())}
	_, advisory := o.Kind.Style()
	for _, rule := range advisory {
		coverage.NotChecked = append(coverage.NotChecked, "style rule "+strconv.Itoa(rule.Number)+": "+rule.Text)
	}
	return coverage
}

// FloorCoverage says what [Floor] decides.
func FloorCoverage() agc.Coverage {
	return agc.Coverage{Complete: true, Classes: classes(floorRules()), NotChecked: []string{"whether the rewrite means the same"}}
}

func classes(rules []Rule) []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Class()
	}
	return names
}

package agc

import (
	"fmt"
	"strings"
)

// Text renders the response for an agent: the verdict, then each finding.
func (r Response) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s (round %d of %d)\n", r.Gate.ID, r.Verdict, r.Attempt.N, r.Attempt.Budget)
	for _, f := range r.Findings {
		b.WriteString(f.Text())
	}
	for _, skipped := range r.Coverage.NotChecked {
		fmt.Fprintf(&b, "not checked: %s\n", skipped)
	}
	return b.String()
}

// Text renders the finding as a list item: what, why, remedy and check.
func (f Finding) Text() string {
	return fmt.Sprintf("- %s [%s, %s]: %s\n  why: %s\n  fix: %s\n  check: %s\n",
		f.Location, f.Class, f.Severity, indent(f.What), indent(f.Why), indent(f.Remedy.String()), indent(f.Check.String()))
}

// indent keeps a text of several lines inside its list item.
func indent(s string) string { return strings.ReplaceAll(s, "\n", "\n    ") }

func (r Remedy) String() string {
	var s string
	switch r.Kind {
	case RemedyRewrite:
		s = "rewrite as " + string(r.Input)
	case RemedyGenerate:
		s = "generate with " + r.Tool
	case RemedyPatch:
		edits := make([]string, len(r.Edits))
		for i, e := range r.Edits {
			edits[i] = fmt.Sprintf("in %s replace %q with %q", e.Path, e.Find, e.Replace)
		}
		s = strings.Join(edits, "; ")
	case RemedyCommand:
		s = "run " + r.Run
	case RemedyDelegate:
		s = "hand to " + r.Role
		if r.Authority != "" {
			s += " under " + r.Authority
		}
	case RemedyDecide:
		s = "ask " + r.Ask + " to choose:\n" + strings.Join(r.Options, "\n")
	}
	if r.Applied {
		s += " (applied)"
	}
	return s
}

func (c Check) String() string {
	switch {
	case c.Kind == CheckCommand:
		return "run " + c.Run
	case c.Kind == CheckCondition:
		return "condition: " + c.Condition
	case c.Run != "":
		return "preview with " + c.Run
	}
	return "preview this gate again"
}

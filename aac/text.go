package aac

import (
	"fmt"
	"strings"
)

// Text renders the contract for a builder's brief: its identity, then each
// criterion with what limits it and its checks.
func (c *Contract) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "contract: %s, revision %d, %s\n", c.ID, c.Revision, c.Fingerprint)
	for _, criterion := range c.Criteria {
		fmt.Fprintf(&b, "- %s (%s): %s\n", criterion.ID, criterion.Kind, indent(criterion.Statement))
		detail := func(label, text string) { fmt.Fprintf(&b, "  %s: %s\n", label, indent(text)) }
		if criterion.Class != criterion.ID {
			detail("class", criterion.Class)
		}
		if file := criterion.File(); file != nil {
			detail("file", file.Artifact+"@"+file.Fingerprint)
		}
		switch {
		case criterion.Cases != nil && len(criterion.Cases.IDs) > 0:
			detail("cases", strings.Join(criterion.Cases.IDs, ", "))
		case criterion.Domain != nil:
			detail("row", criterion.Domain.Row)
		case criterion.Construction != nil:
			detail("invariant", criterion.Construction.Invariant)
		}
		for _, check := range criterion.Checks {
			detail("check", check.String())
		}
	}
	return b.String()
}

// indent keeps a text of several lines inside its list item.
func indent(s string) string { return strings.ReplaceAll(s, "\n", "\n    ") }

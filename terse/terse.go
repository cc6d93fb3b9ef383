// Package terse measures text that agents read, where every token is paid for
// again on the next hop. [Check] lints it, [Floor] says what a rewrite has lost,
// [Compress] makes the few cleanups that cannot change meaning, and [Estimate]
// counts tokens. The package reads no configuration and no files.
package terse

import (
	"fmt"
	"slices"
)

// Version rises whenever a change to [Check] can change a verdict, so that a
// stored verdict can be told from a stale one.
const Version = 2

// Kind says what a text is for, and so which rules apply. The zero value is
// treated as [Context].
type Kind string

// The kinds of text.
const (
	Context Kind = "context" // standing instructions, such as AGENTS.md
	Message Kind = "message" // text between agents, which also drops grammar words
	Brief   Kind = "brief"   // a message that hands over work
	Return  Kind = "return"  // a message that reports on work
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Message, Brief, Return, Context} }

// ParseKind returns the kind of the given name.
func ParseKind(name string) (Kind, error) {
	if !slices.Contains(Kinds(), Kind(name)) {
		return "", fmt.Errorf("unknown kind %q: want message, brief, return or context", name)
	}
	return Kind(name), nil
}

// Fields lists the fields that a text of this kind must have. The first must
// open the text; the others may come in any order.
func (k Kind) Fields() []string {
	switch k {
	case Brief:
		return []string{"goal", "inputs", "return", "evidence", "task"}
	case Return:
		return []string{"verdict", "changed", "ran", "evidence", "open"}
	default:
		return nil
	}
}

// Options selects the rules of [Check]. The zero value checks a context file.
type Options struct {
	Kind Kind
	// Runtime selects the profile for text that a program made or received, in
	// which Markdown may not hide prose from the rules.
	Runtime bool
	// MaxWords limits the words of prose, and MaxTokens the [Estimate] of the
	// whole text. Zero is no limit.
	MaxWords, MaxTokens int
}

// Finding is one breach of a rule.
type Finding struct {
	// Line and Col count from 1, Col in characters. Both are 0 when the finding
	// is about the whole text.
	Line, Col int
	Rule      Rule
	// Excerpt is the offending word, or the figures that broke a limit.
	Excerpt string
}

// String gives the finding as "line 3 C3 hedge: probably".
func (f Finding) String() string {
	return fmt.Sprintf("line %d %s: %s", f.Line, f.Rule, f.Excerpt)
}

// Report is the answer of [Check].
type Report struct {
	Kind Kind
	// Findings are sorted by line, rule and excerpt, with no two alike in all three.
	Findings []Finding
	// Words counts the words of prose, and Articles the articles among them.
	Words, Articles int
	// Tokens is the [Estimate] of the whole text.
	Tokens int
	// Mechanical lists the style rules that were checked. Advisory lists the
	// rest, about which a pass says nothing.
	Mechanical, Advisory []StyleRule
}

// Passed reports whether the text broke no rule.
func (r Report) Passed() bool { return len(r.Findings) == 0 }

package manifest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
)

// Register is a way of writing, chosen by who reads.
type Register string

// The registers.
const (
	Social   Register = "social"
	Docs     Register = "docs"
	Internal Register = "internal"
)

// Registers returns the registers, from the most wordy to the least.
func Registers() []Register { return []Register{Social, Docs, Internal} }

// Form sums up how to write in r, itself tersely. It is empty for an unknown
// register.
func (r Register) Form() string {
	switch r {
	case Social:
		return "conclusion first; full sentences, at most 3 per paragraph"
	case Docs:
		return "newcomer path first, then reference; each claim cites file, command or test"
	case Internal:
		return "fragments, one fact per line; no articles, pronouns, hedges or courtesy; code, paths, errors, numbers exact"
	}
	return ""
}

// Surface is a place where text is read.
type Surface string

// The surfaces. A task's row applies to SurfaceAgent alone.
const (
	SurfaceForge   Surface = "forge"
	SurfaceDocs    Surface = "docs"
	SurfaceAgent   Surface = "agent"
	SurfaceContext Surface = "context"
	SurfaceMCP     Surface = "mcp"
	SurfaceHooks   Surface = "hooks"
	SurfacePrompts Surface = "prompts"
	SurfaceLedger  Surface = "ledger"
)

// Surfaces returns every surface.
func Surfaces() []Surface {
	return []Surface{SurfaceForge, SurfaceDocs, SurfaceAgent, SurfaceContext, SurfaceMCP, SurfaceHooks, SurfacePrompts, SurfaceLedger}
}

const (
	// minBudget and maxBudget bound an output budget to what providers accept.
	minBudget, maxBudget = 256, 8192
	maxTaskRows          = 64
	maxConventionBytes   = 160
)

// Policy is the manifest's register section.
type Policy struct {
	// Surfaces has an entry for every surface.
	Surfaces map[Surface]Register
	// Tasks is keyed by routing label.
	Tasks map[string]TaskRow
	// Conventions holds a repository's own line about a register, if any.
	Conventions map[Register]string
	// InlineMaxLines and InlineMaxTokens bound evidence that stays in the text.
	InlineMaxLines, InlineMaxTokens int
}

// TaskRow is how one class of task writes its brief and its return.
type TaskRow struct {
	Register Register
	// MaxTokens is the output budget; zero means none.
	MaxTokens int
	// place is where the row was written; it is empty for a default row.
	place string
}

func defaultPolicy() Policy {
	p := Policy{
		Surfaces: map[Surface]Register{},
		Tasks: map[string]TaskRow{
			"architecture_synthesis":   {Register: Docs},
			"function_docstrings":      {Register: Docs},
			"commit_message_synthesis": {Register: Social},
			"waiver_signoff":           {Register: Social},
		},
		Conventions:     map[Register]string{},
		InlineMaxLines:  evidence.DefaultBounds.Lines,
		InlineMaxTokens: evidence.DefaultBounds.Tokens,
	}
	for _, surface := range Surfaces() {
		p.Surfaces[surface] = Internal
	}
	p.Surfaces[SurfaceForge], p.Surfaces[SurfaceDocs] = Social, Docs
	return p
}

// Resolution is the register of one text, and what decided it.
type Resolution struct {
	Register Register `json:"register"`
	// MaxTokens is the output budget; zero means none.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Source is the deciding key: surfaces.<name> or tasks.<label>.
	Source         string `json:"source"`
	ManifestDigest string `json:"manifest_sha256"`
}

// Resolve returns the register of text on a surface; empty means
// [SurfaceAgent]. The task label counts only there.
func (m *Manifest) Resolve(surface Surface, task string) Resolution {
	if surface == "" {
		surface = SurfaceAgent
	}
	if row, ok := m.Register.Tasks[task]; ok && surface == SurfaceAgent {
		return Resolution{row.Register, row.MaxTokens, "tasks." + task, m.Digest}
	}
	return Resolution{m.Register.Surfaces[surface], 0, "surfaces." + string(surface), m.Digest}
}

// EvidenceBounds returns the size above which evidence goes to a file.
func (m *Manifest) EvidenceBounds() evidence.Bounds {
	return evidence.Bounds{Lines: m.Register.InlineMaxLines, Tokens: m.Register.InlineMaxTokens}
}

// Directive is the clause that asks an agent for the register. It is empty for
// an unknown one.
func (r Resolution) Directive() string {
	form := r.Register.Form()
	if form == "" {
		return ""
	}
	return "Text register " + string(r.Register) + ": " + form + "."
}

// CheckLabels reports each written task row whose label routing does not
// declare, one to a line. Such a row never applies, but stops no run.
func (m *Manifest) CheckLabels() error {
	labels := m.Routing.Labels()
	var errs []error
	for _, label := range slices.Sorted(maps.Keys(m.Register.Tasks)) {
		if place := m.Register.Tasks[label].place; place != "" && !slices.Contains(labels, label) {
			errs = append(errs, fault.Usagef("%sregister task %q is not a declared target_tasks label%s", place, label, hint(label, labels)))
		}
	}
	return errors.Join(errs...)
}

func (l *loader) register(v value) {
	l.hasRegister = true
	p := &l.m.Register
	v.object(fields{
		"surfaces":    p.decodeSurfaces,
		"tasks":       p.decodeTasks,
		"conventions": p.decodeConventions,
		"evidence": func(v value) {
			v.object(fields{
				"inline_max_lines":  into(&p.InlineMaxLines, evidenceBound(evidence.DefaultBounds.Lines)),
				"inline_max_tokens": into(&p.InlineMaxTokens, evidenceBound(evidence.DefaultBounds.Tokens)),
			})
		},
		// Praetor's inventory of strings in source code; accepted so that its
		// files load.
		"sources": l.unused,
	})
}

func (l *loader) unused(v value) {
	l.m.Ignored = append(l.m.Ignored, v.place()+"Stile does not use this key")
}

func register(v value) Register {
	return oneOf("unsupported text register", Registers()...)(v)
}

func (p *Policy) decodeSurfaces(v value) {
	for name, entry := range v.entries() {
		surface := Surface(name)
		if !slices.Contains(Surfaces(), surface) {
			v.at(entry).unknown("unknown register surface", name, names(Surfaces()))
			continue
		}
		r := register(entry)
		if surface == SurfaceContext && r != "" && r != Internal {
			entry.failf(`register surface "context" is fixed to internal: every agent pays for that text on every turn`)
		}
		p.Surfaces[surface] = r
	}
}

func (p *Policy) decodeTasks(v value) {
	rows := 0
	for label, entry := range v.entries() {
		if rows++; rows > maxTaskRows {
			v.failf("register tasks exceed %d rows", maxTaskRows)
			return
		}
		if !isName(label) {
			v.at(entry).failf("invalid register task label %.80q: want %s", label, nameShape)
			continue
		}
		row := TaskRow{place: v.at(entry).place()}
		if entry.node.Kind == yaml.MappingNode {
			entry.object(fields{
				"register": into(&row.Register, register),
				"max_tokens": func(v value) {
					var ok bool
					if row.MaxTokens, ok = v.integer(minBudget, maxBudget); !ok {
						v.failf("register max_tokens for %q must be %d..%d, found %s", label, minBudget, maxBudget, v.describe())
					}
				},
			}, "register")
		} else {
			row.Register = register(entry)
		}
		p.Tasks[label] = row
	}
}

func (p *Policy) decodeConventions(v value) {
	keys := fields{}
	for _, r := range Registers() {
		keys[string(r)] = func(v value) {
			// The line becomes a cell of a Markdown table.
			p.Conventions[r] = v.matching("one line of at most 160 bytes with no |", func(s string) bool {
				return len(s) <= maxConventionBytes && !strings.Contains(s, "|") && !strings.ContainsFunc(s, unicode.IsControl)
			})
		}
	}
	v.object(keys)
}

// evidenceBound returns a reader of a bound, which can only be tightened.
func evidenceBound(loosest int) func(value) int {
	return func(v value) int {
		n, ok := v.integer(1, loosest)
		if !ok {
			v.failf("register evidence bound must be 1..%d, found %s", loosest, v.describe())
		}
		return n
	}
}

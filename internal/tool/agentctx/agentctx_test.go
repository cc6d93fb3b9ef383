package agentctx

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

func TestMatchesPath(t *testing.T) {
	t.Parallel()
	for pattern, names := range map[string]map[string]bool{
		"a/b":        {"a/b": true, "a/b/c": true, "x/a/b/c": true, "data/bin": false, "a/bc": false, "xa/b": false},
		"a/b/":       {"a/b/c": true, "a/b": false},
		"/a":         {"a/b": true, "x/a": false},
		"./a.yaml":   {"a.yaml": true, "aa.yaml": false},
		"*.orig":     {"x/y.orig": true, "y.original": false},
		"cmd/**/old": {"cmd/old/x": true, "cmd/a/b/old": true, "cmd/older": false},
	} {
		for name, want := range names {
			if got := matchesPath(pattern, name); got != want {
				t.Errorf("matchesPath(%q, %q) = %v", pattern, name, got)
			}
		}
	}
}

func TestOwnTextsPassTheLint(t *testing.T) {
	t.Parallel()
	m := manifest.Default()
	texts := []string{starter(m, []string{"CLAUDE.md"}), strings.Join(renderBlock(m.Register, stileLayout()), "\n")}
	for _, s := range skills() {
		texts = append(texts, s.body())
	}
	for _, text := range texts {
		if report, err := terse.Check(text, terse.Options{Kind: terse.Message, MaxWords: maxSkillWords}); err != nil || !report.Passed() {
			t.Errorf("%v %v in:\n%s", err, report.Findings, text)
		}
	}
}

// FuzzSplice requires that splicing keeps every line outside the block, and that
// doing it again changes nothing.
func FuzzSplice(f *testing.F) {
	for _, seed := range []string{
		"# a\n\n## Codex\nb", "<!-- stile:register:start -->\nx\n<!-- stile:register:end -->\ny", "```\n", "<!--", "<div>\n",
		"- a\n  <!-- praetor:register:start -->\n  <!-- praetor:register:end -->\n  b\n", "<!-- praetor:harness:end -->",
	} {
		f.Add(seed)
	}
	splice := func(text string) (*project, *outline) {
		p := &project{manifest: manifest.Default(), draft: text}
		o, _ := p.splice()
		return p, o
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, once := splice(text)
		if once == nil {
			return
		}
		spliced := strings.Join(once.lines, "\n")
		if _, twice := splice(spliced); twice == nil || strings.Join(twice.lines, "\n") != spliced {
			t.Fatalf("%q does not settle", text)
		}
		before, _ := parseOutline(text)
		from, to, _ := before.block()
		for i, line := range before.lines {
			if (i < from || i >= to) && !strings.Contains(spliced, line) {
				t.Fatalf("%q loses line %d", text, i+1)
			}
		}
		for _, v := range p.layout.vendors {
			if g, _ := parseGenerated(generated{before: v.header, body: once.forVendor(v, p.layout.vendors)}.text("")); !g.intact {
				t.Fatalf("%s would pass for edited", v.path)
			}
		}
	})
}

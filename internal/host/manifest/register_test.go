package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/terse"
)

func TestResolve(t *testing.T) {
	t.Parallel()
	m := files{File: "register: {surfaces: {agent: docs, hooks: social}, tasks: {ci_debugging: {register: internal, max_tokens: 300}}}"}.mustLoad(t)
	for _, c := range []struct {
		surface    Surface
		task, want string
	}{
		{SurfaceAgent, "ci_debugging", "internal 300 tasks.ci_debugging"},
		{"", "waiver_signoff", "social 0 tasks.waiver_signoff"},
		{SurfaceAgent, "reviewer", "docs 0 surfaces.agent"},
		{SurfaceForge, "ci_debugging", "social 0 surfaces.forge"},
		{SurfaceHooks, "", "social 0 surfaces.hooks"},
		{SurfacePrompts, "waiver_signoff", "internal 0 surfaces.prompts"},
	} {
		r := m.Resolve(c.surface, c.task)
		equal(t, string(c.surface)+" "+c.task, fmt.Sprintf("%s %d %s", r.Register, r.MaxTokens, r.Source), c.want)
	}
}

func TestEvidenceBounds(t *testing.T) {
	t.Parallel()
	m := files{File: "register: {evidence: {inline_max_lines: 20}}"}.mustLoad(t)
	equal(t, "bounds", m.EvidenceBounds(), evidence.Bounds{Lines: 20, Tokens: 1500})
}

func TestOnlyWrittenRowsNeedALabel(t *testing.T) {
	t.Parallel()
	m := files{File: "routing: {tiers: {t: {target_tasks: [triage]}}}\nregister:\n  tasks:\n    reviewer: docs\n    triag: docs\n"}.mustLoad(t)
	equal(t, "error", fmt.Sprint(m.CheckLabels()),
		`stile.yaml:5: register.tasks: register task "triag" is not a declared target_tasks label (did you mean "triage"?)`)
}

func TestDirectivesPassTheLint(t *testing.T) {
	t.Parallel()
	prompts := Default().Resolve(SurfacePrompts, "")
	for _, r := range Registers() {
		if v := ValidateEmission(prompts, SurfacePrompts, terse.Message, Resolution{Register: r}.Directive()); v.Status != Pass {
			t.Error(v.Err())
		}
	}
	equal(t, "unknown register", Resolution{Register: "loud"}.Directive(), "")
}

func TestValidateEmission(t *testing.T) {
	t.Parallel()
	const good = "verdict: fixed\nchanged: a.go\nran: none\nevidence: none\nopen: none"
	const prose = "I think that the bug is probably fixed."
	sum := Default().Digest
	for _, c := range []struct {
		res     Resolution
		surface Surface
		kind    terse.Kind
		text    string
		status  ValidationStatus
		reason  string
	}{
		{Resolution{Internal, 0, "tasks.ops", sum}, SurfaceAgent, terse.Return, good, Pass, ""},
		{Resolution{Docs, 0, "surfaces.agent", sum}, SurfaceAgent, terse.Return, prose, NotApplicable, ""},
		{Resolution{Internal, 0, "surfaces.agent", sum}, SurfaceAgent, terse.Return, prose, Fail, "; additional_findings="},
		{Resolution{Internal, 256, "tasks.ops", sum}, SurfaceAgent, terse.Return, good + strings.Repeat("\nnote", 200), Fail, "C8"},
		{Resolution{}, SurfaceAgent, terse.Return, good, Fail, "unknown register"},
		{Resolution{Docs, 0, "surfaces.web", sum}, "web", terse.Return, good, Fail, "unknown surface"},
		{Resolution{Docs, 0, "surfaces.agent", sum}, SurfaceAgent, terse.Context, good, Fail, "kind must be"},
		{Resolution{Docs, 9, "surfaces.agent", sum}, SurfaceAgent, terse.Return, good, Fail, "max_tokens"},
		{Resolution{Docs, 0, "tasks.ops", sum}, SurfacePrompts, terse.Return, good, Fail, "source does not decide"},
		{Resolution{Docs, 0, "surfaces.agent", "abc"}, SurfaceAgent, terse.Return, good, Fail, "64 hex"},
		{Resolution{Docs, 0, "surfaces.agent", sum}, SurfaceAgent, terse.Return, " \n", Fail, "blank"},
		{Resolution{Docs, 0, "surfaces.agent", sum}, SurfaceAgent, terse.Return, "\xff", Fail, "not UTF-8"},
	} {
		v := ValidateEmission(c.res, c.surface, c.kind, c.text)
		if v.Status != c.status || !strings.Contains(v.Reason, c.reason) || (v.Err() != nil) != (c.status == Fail) {
			t.Errorf("%+v: got %s, %v", c, v.Status, v.Err())
		}
	}
}

func TestValidationErrorIsShortAndPrintable(t *testing.T) {
	t.Parallel()
	text := strings.Repeat(strings.Repeat("é", 300)+"\x1b "+strings.Repeat("word ", 40)+"\n\n", 9)
	message := ValidateEmission(Default().Resolve(SurfaceMCP, ""), SurfaceMCP, terse.Message, text).Err().Error()
	if len(message) > 768 || strings.ContainsAny(message, "\x1b\n\ufffd") || strings.Count(message, "; line=") != 3 {
		t.Errorf("%d bytes: %q", len(message), message)
	}
}

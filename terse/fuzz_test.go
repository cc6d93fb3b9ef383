package terse_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/terse"
)

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{
		"verdict: 'we' w.e\n- open:\n", "---\na: b\n---\n# just\n", "> ```\n> a\n\n<!-- terse:off -->", "a|b\n-|-\n|`c`",
		"[a](b) <i>&amp; https://x\n\n[c]: d", "\xffｗｅ\u200b\r\n\t-\t~~~", "evidence: a sha256:0 lines:",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, opts := range []terse.Options{context, {Kind: terse.Brief}, {Kind: terse.Return, Runtime: true}} {
			report, err := terse.Check(text, opts)
			if err != nil {
				return
			}
			for _, f := range report.Findings {
				if f.Line > strings.Count(text, "\n")+1 || f.Excerpt == "" {
					t.Fatalf("bad finding %v", f)
				}
			}
			subject := agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint([]byte(text))}
			response := agc.NewResponse(terse.Gate(), subject, opts.Coverage(), terse.AGC("a.md", report.Findings))
			if err := response.Validate(); err != nil || response.Verdict.Stops() == report.Passed() {
				t.Fatalf("verdict %s on %v: %v", response.Verdict, report.Findings, err)
			}
		}
	})
}

func FuzzFloor(f *testing.F) {
	for _, seed := range []string{"`a` ADR-1 [b](c) 24h not\n```console\n$ a \\\nb\nc 1\n```", "# 1. a[^1] &#1; <!-- b -->", "```c\n'\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if lost, _ := terse.Floor(text, text); len(lost) > 0 {
			t.Fatalf("a text lost %v against itself", lost)
		}
	})
}

package agc_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/agc"
)

func TestFingerprint(t *testing.T) {
	t.Parallel()
	const want = "sha256:ba7816bf8f01" // the SHA-256 test vector
	streamed, err := agc.FingerprintOf(strings.NewReader("abc"))
	if got := agc.Fingerprint([]byte("abc")); got != want || streamed != want || err != nil {
		t.Errorf("got %s and %s, %v", got, streamed, err)
	}
}

func TestLocation(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]agc.Location{
		"a b.md:3:7#R1":                         {Path: "a b.md", Line: 3, Col: 7, Anchor: "R1"},
		"a.md:3":                                {Path: "a.md", Line: 3},
		"c#/a.md:3:1#x#y":                       {Path: "c#/a.md", Line: 3, Col: 1, Anchor: "x#y"},
		`C:\a.md:1:2`:                           {Path: `C:\a.md`, Line: 1, Col: 2},
		"a.ts#f":                                {Path: "a.ts", Anchor: "f"},
		"Bash.command":                          {Path: "Bash.command"},
		"rows.jsonl@sha256:123456789012#row:41": {Path: "rows.jsonl@sha256:123456789012", Anchor: "row:41"},
	} {
		if got := agc.ParseLocation(text); got != want || got.String() != text {
			t.Errorf("%s: got %#v", text, got)
		}
	}
}

func TestNewResponseIsValid(t *testing.T) {
	t.Parallel()
	remedies := []agc.Remedy{
		{Kind: agc.RemedyRewrite, Applied: true, Input: json.RawMessage("{}")},
		{Kind: agc.RemedyCommand, Run: "make"},
		{Kind: agc.RemedyDecide, Ask: "owner", Options: []string{"yes", "no"}},
	}
	findings := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) agc.Finding {
		return agc.Finding{
			Class: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "class"), What: "w", Why: "y",
			Location: rapid.SampledFrom([]string{"p:1", "p:2", "p~2"}).Draw(t, "location"),
			Severity: rapid.SampledFrom([]agc.Severity{agc.Blocking, agc.Advisory}).Draw(t, "severity"),
			Remedy:   rapid.SampledFrom(remedies).Draw(t, "remedy"),
		}
	}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		given := findings.Draw(t, "findings")
		r := agc.NewResponse(agc.Gate{ID: "g"}, agc.Subject{Kind: agc.SubjectDiff, Fingerprint: "12345678"}, agc.Coverage{Complete: true}, given)
		if err := r.Validate(); err != nil {
			t.Fatal(err)
		}
		stands := slices.ContainsFunc(given, func(f agc.Finding) bool { return f.Blocks() && !f.Remedy.Applied })
		if r.Verdict.Stops() != stands || len(r.Blocking()) > 0 != stands || len(r.Findings) != len(given) {
			t.Fatalf("got %+v", r)
		}
	})
}

func TestText(t *testing.T) {
	t.Parallel()
	r, err := agc.Parse([]byte(response("escalate", 2, finding("f", "new", decide))))
	if err != nil {
		t.Fatal(err)
	}
	const want = `g: escalate (round 2 of 9)
- a.go#f [c, blocking]: w
  why: y
  fix: ask owner to choose:
    yes
    no
  check: preview this gate again
`
	if got := r.Text(); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestAFindingMayNameItsCriterionFromVersion02(t *testing.T) {
	t.Parallel()
	r := agc.NewResponse(agc.Gate{ID: "g"}, agc.Subject{Kind: agc.SubjectDiff, Fingerprint: "12345678"}, agc.Coverage{}, []agc.Finding{{
		Class: "c", Criterion: "AC1.1", Location: "a.go", What: "w", Why: "y", Severity: agc.Blocking, Remedy: agc.Remedy{Kind: agc.RemedyCommand, Run: "make"},
	}})
	if err := r.Validate(); err != nil || r.AGC != agc.Version02 {
		t.Errorf("version %s: %v", r.AGC, err)
	}
	r.AGC = agc.Version01
	if err := r.Validate(); err == nil || !strings.Contains(err.Error(), "criterion needs") {
		t.Errorf("version 0.1: %v", err)
	}
}

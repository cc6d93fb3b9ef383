package state

import (
	"reflect"
	"strings"
	"testing"
)

func sampleSweep() *Sweep {
	return &Sweep{
		Slug: "historian-2026-02-01", Role: Historian, Every: "7d", At: "2026-02-01T03:00:00.000Z", Commit: "1234567",
		LimitUSD: new(1.5), Result: SweepEscalated, Reason: "a: b # c", Changed: []string{"README.md", "- null"}, LeftOut: []string{"a\nb"},
		Ledger: []Entry{
			{Role: Historian, TokensIn: new(int64(10)), CostUSD: new(0.1), Outcome: OutcomeBounced},
			{Role: Historian, Adapter: "codex", TokensIn: new(int64(5)), CostUSD: new(0.2)},
		},
	}
}

func TestSweepReadsBack(t *testing.T) {
	t.Parallel()
	raw := sampleSweep().Encode()
	if got, err := ParseSweep(raw); err != nil || !reflect.DeepEqual(got, sampleSweep()) {
		t.Errorf("got %+v, %v from\n%s", got, err, raw)
	}
	if totals := "\nadapter: codex\nmodel: null\ntokens_in: 15\ntokens_out: null\ncost_usd: 0.3\n"; !strings.Contains(string(raw), totals) {
		t.Errorf("no totals in\n%s", raw)
	}
}

const gatelineSweep = "sweep: historian-2026-02-01\nrole: historian\nevery: 7d\nat: 2026-02-01T03:00:00Z\nadapter: claude-code\ncost_usd: "

func TestGatelineSweep(t *testing.T) {
	t.Parallel()
	for cost, want := range map[string]SweepResult{"0.4": SweepReady, "null": SweepFailed} {
		s, err := ParseSweep([]byte(gatelineSweep + cost))
		if err != nil || s.Result != want || len(s.Ledger) != 1 || s.Ledger[0].Adapter != "claude-code" {
			t.Errorf("cost %s: got %+v, %v", cost, s, err)
		}
	}
}

func TestMalformedSweep(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		"":                                "must be a mapping",
		"sweep: [":                        "not valid YAML",
		"sweep: s\nrole: historian":       "at: is missing",
		gatelineSweep + "1\nresult: done": "result: must be one of ready, escalated, failed",
		strings.Repeat("#", 4<<20+1):      "limit of 4 MiB",
	} {
		if _, err := ParseSweep([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", raw, err, want)
		}
	}
}

func FuzzParseSweep(f *testing.F) {
	f.Add(sampleSweep().Encode())
	f.Add([]byte(gatelineSweep + "0.4"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		s, err := ParseSweep(raw)
		if err != nil || s.Slug == "" || s.Role == "" || s.At == "" {
			return
		}
		if again, err := ParseSweep(s.Encode()); err != nil || again.Result != s.Result || len(again.Ledger) != len(s.Ledger) {
			t.Errorf("%+v was read back as %+v, %v", s, again, err)
		}
	})
}

package brief

import (
	"strings"
	"testing"
)

func TestParseReturn(t *testing.T) {
	t.Parallel()
	whole := Return{"done", "a.go", "go test -> ok", "none", "x: y"}
	for text, want := range map[string]Return{
		"verdict: done\nchanged: a.go\nran: go test -> ok\nevidence: none\nopen: x: y":                                                  whole,
		"All set.\r\n\r\n```text\r\nVerdict: done\r\nCHANGED: a.go\r\nran: go test -> ok\r\nevidence: none\r\nopen: x: y\r\n```\r\nBye": whole,
		"- **verdict:** done\n- **changed**: a.go\n- `ran`: go test -> ok\n* evidence : none\n- open: x: y\n\nAnything else?":           whole,
		"open:\n\n- one\n- two\nverdict: escalate":                {Verdict: "escalate", Open: "- one\n- two"},
		"**Verdict:** escalate is in the report\n\nverdict: done": {Verdict: "done"},
		"open: none\nN2: The bound is 500.":                       {Open: "none"},
		"open:\n- N2: not done":                                   {Open: "- N2: not done"},
		"My verdict: escalate. I ran: nothing":                    {},
		"":                                                        {},
	} {
		if got := ParseReturn(text); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestEscalates(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"verdict: escalate":                  true,
		"**Verdict:** `ESCALATE`.":           true,
		"verdict: escalate — needs a | b":    true,
		`  "verdict": "escalate",`:           true,
		"verdict:\nescalated":                true,
		"verdict: done, no need to escalate": false,
		"verdict: escalate | done":           false,
		"verdict: escalate|done":             false,
		"open: escalate":                     false,
	} {
		if got := ParseReturn(line).Escalates(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func FuzzParseReturn(f *testing.F) {
	f.Add("verdict: escalate\nopen:\n```\n")
	f.Add("**ran**:\xff\r")
	f.Fuzz(func(t *testing.T, before string) {
		got := ParseReturn(before + "\nverdict: done\nopen: none\n")
		if got.Verdict != "done" || got.Open != "none" || got.Escalates() {
			t.Errorf("earlier text overrode the return: %q", got)
		}
		if strings.Count(got.Ran, "\n") > strings.Count(before, "\n") {
			t.Errorf("ran took in later fields: %q", got.Ran)
		}
	})
}

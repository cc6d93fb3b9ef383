package yamldoc

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const simpleState = `run: paging
paused_reason: null
intake:
  source: "démo # ü"
base:
  commit: 9f830c70d76dd49251f10f9dd98ef67cf31b38e8

budget:
  cost_spent_usd: 0.51
  ledger:
    - at: 2026-12-25T10:44:39.387Z
      task: 01-count
      tokens_in: 1276
      note: AC1.1 ` + "`sh a.sh`" + ` failed — twice (exit 1)
    - role: ops
gates:
  G0: { approved: true, by: Zoë Z, at: 2026-12-25T10:44:39.749Z, notes: "a, b", packet: sha256:4a3e }
tasks:
  - { id: 01-count, review_rounds: 2 }
surface: [lib/a.sh, "b"]
escalations: []
`

// agree fails unless the quick reader gives up or builds the library's tree.
func agree(t interface{ Fatalf(string, ...any) }, text string) (read bool) {
	got := parseSimple([]byte(text))
	if got == nil {
		return false
	}
	if want, err := parseAny([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("the library reads this differently (%v):\n%s", err, text)
	}
	return true
}

func TestWhatStileWritesIsReadQuickly(t *testing.T) {
	t.Parallel()
	if !agree(t, simpleState) {
		t.Fatal("it was left to the library")
	}
}

func TestQuickReaderAgreesAfterAnyEdit(t *testing.T) {
	t.Parallel()
	pieces := strings.Split(`| |  |-|- |:|: |#| #|,|[|]|{|}|"|'|?|\|&a|*a|!|>|~|.|0|08|1e3|0x1F|1_0|null|k: |k:|---|é|<<|%|2026-01-02`, "|")
	pieces = append(pieces, "|", "\n", "\n  ", "\n    - ", "\t", "\u00a0", "\u0085", "\u2028", "\xff", "😀")
	lines := strings.SplitAfter(simpleState, "\n")
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
			text := strings.Join(lines[from:min(from+4, len(lines))], "")
			for range rapid.IntRange(1, 2).Draw(t, "edits") {
				at := rapid.IntRange(0, len(text)).Draw(t, "at")
				end := min(at+rapid.IntRange(0, 8).Draw(t, "cut"), len(text))
				text = text[:at] + rapid.SampledFrom(pieces).Draw(t, "piece") + text[end:]
			}
			agree(t, text)
		}
	})
}

func FuzzQuickReader(f *testing.F) {
	for _, seed := range []string{simpleState, "a: 1\n b\n", "- a\n- b: [1., 0b1,]\n  c: {d: e}\n", "a:\n- b\n", "a: b #c\n", "a: [b: c]", "a: 1:2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { agree(t, text) })
}

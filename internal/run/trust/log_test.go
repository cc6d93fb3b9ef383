package trust

import (
	"bytes"
	"crypto/ed25519"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/textfile"
)

const slug = "fix"

// fixedSigner returns the same key for the same seed.
func fixedSigner(tb testing.TB, seed byte) *Signer {
	tb.Helper()
	private, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)))
	if err != nil {
		tb.Fatal(err)
	}
	return &Signer{public: private.PublicKey(), private: private}
}

func approval(by string, gate state.GateID) Decision {
	return Decision{Action: Approve, By: by, At: "2026-05-01T12:00:00.000Z", Gate: gate, Packet: "sha256:aa"}
}

func appended(tb testing.TB, log string, d Decision, signer *Signer) string {
	tb.Helper()
	raw, err := Append([]byte(log), slug, d, signer)
	if err != nil {
		tb.Fatal(err)
	}
	return string(raw)
}

func parsed(tb testing.TB, slug, raw string) Log {
	tb.Helper()
	log, err := ParseLog(slug, []byte(raw))
	if err != nil {
		tb.Fatal(err)
	}
	return log
}

// marks has a letter for each line: Signed, Chained only, Unchained, Malformed.
func marks(log Log) string {
	var b strings.Builder
	for _, line := range log {
		switch {
		case line.Signed:
			b.WriteByte('S')
		case line.Chained:
			b.WriteByte('C')
		case line.Problem == "":
			b.WriteByte('U')
		default:
			b.WriteByte('M')
		}
	}
	return b.String()
}

func TestEveryFieldSurvives(t *testing.T) {
	t.Parallel()
	signer := fixedSigner(t, 1)
	want := Decision{
		Action: Resolve, By: "- Ann\n\"Lee\"", Email: "a@example.test", At: "now", Ledger: 3, Commit: "c", Trust: "t",
		Gate: state.G1, Burden: state.Confirmation, Note: "<a>\r\n\u2028" + `,"signature":"x"}`, Hold: "h", Index: new(0),
		Disposition: state.RePlan, Answer: state.Grow, As: "a", To: "t", Profile: "p", File: "f", Onto: "o",
		Tasks: []string{"01"}, Paths: []string{"a"}, LimitUSD: new(0.0), JobLimit: 4, Test: "a && b", Setup: "s",
		Packet: "p", Bound: map[string]string{"spec.md": "d"}, Rebound: map[state.GateID]Binding{state.G0: {"q", map[string]string{"a": "b"}}},
	}
	log := parsed(t, slug, appended(t, "", want, signer))
	want.Key, want.Signature = signer.Key(), log[0].Signature
	if marks(log) != "S" || !reflect.DeepEqual(log[0].Decision, want) {
		t.Errorf("got %+v", log)
	}
}

func TestStoredForm(t *testing.T) {
	t.Parallel()
	arm := Decision{Action: Arm, By: "Ann", At: "t"}
	// printf '%s' '{"action":"arm","by":"Ann","at":"t","ledger":0}' | sha256sum
	want := `{"action":"arm","by":"Ann","at":"t","ledger":0}
{"action":"arm","by":"Ann","at":"t","ledger":0,"prev":"sha256:6e0bf354048e7a6bba340fdfbb1c9af22ddde5f51caefaad9bdbb2de80a77fc4"}
`
	if got := appended(t, appended(t, "", arm, nil), arm, nil); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyLinesInTheirPlaceAreSigned(t *testing.T) {
	t.Parallel()
	signer := fixedSigner(t, 1)
	raw := ""
	for _, gate := range state.Standard.Gates() {
		raw = appended(t, raw, approval("Ann", gate), signer)
	}
	l := slices.Collect(strings.Lines(raw))
	for _, tt := range []struct{ name, slug, raw, want string }{
		{"as written", slug, raw, "SSS"},
		{"checked out on Windows", slug, "\ufeff" + strings.ReplaceAll(raw, "\n", "\r\n\r\n"), "SSS"},
		{"in another run", "other", raw, "CCC"},
		{"last line copied", slug, raw + l[2], "SSSU"},
		{"all lines copied", slug, raw + raw, "SSSUUU"},
		{"line removed", slug, l[0] + l[2], "SU"},
		{"lines swapped", slug, l[1] + l[0] + l[2], "UUU"},
		{"packet changed", slug, l[0] + strings.Replace(l[1], "sha256:aa", "sha256:bb", 1) + l[2], "SCU"},
		{"member added after the signature", slug, strings.Replace(l[0], `"}`, `","gate":"G3"}`, 1), "C"},
		{"unknown member added", slug, strings.Replace(l[0], `{`, `{"x":1,`, 1), "C"},
		{"key swapped", slug, strings.Replace(l[0], signer.Key(), fixedSigner(t, 2).Key(), 1), "C"},
	} {
		if got := marks(parsed(t, tt.slug, tt.raw)); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestOversizeInput(t *testing.T) {
	t.Parallel()
	for want, raw := range map[string][]byte{
		"limit of 16 MiB":      make([]byte, MaxSize+1),
		"limit of 50000 lines": bytes.Repeat([]byte("x\n"), MaxLines+1),
	} {
		if _, err := ParseLog(slug, raw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	long := strings.Repeat("x", textfile.MaxSize)
	if _, err := Append(nil, slug, Decision{Action: Pause, Note: long}, nil); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("a decision that could not be read back: %v", err)
	}
	raw := appended(t, `{"action":"arm","note":"`+long+`"}`, approval("Ann", state.G1), fixedSigner(t, 1))
	if got := marks(parsed(t, slug, raw)); got != "MS" {
		t.Errorf("after an oversize line: got %s", got)
	}
}

// Whatever a log has had added to it, an approver's next decision counts, and
// nothing in between does.
func FuzzAppendAfterAnything(f *testing.F) {
	signer := fixedSigner(f, 1)
	first := appended(f, "", approval("Ann", state.G0), signer)
	for _, junk := range []string{
		"", "not json", "null\n", "[]\n", "{}\n", `{"action":"approve","gate":7}`, `{"action":"approve","by":"A`, "\x00\xff\r", "<<<<<<< HEAD\n=======\n",
		`{"action":"approve","prev":"sha256:00","key":"x","signature":"AAAA"}`, first, strings.Repeat(`{"a":`, 20_000),
	} {
		f.Add(junk)
	}
	f.Fuzz(func(t *testing.T, junk string) {
		raw := appended(t, first+junk, approval("Ann", state.G1), signer)
		log := parsed(t, slug, raw)
		got := marks(log)
		if !strings.HasPrefix(raw, first+junk) || got[0] != 'S' || got[len(got)-1] != 'S' || strings.Count(got, "S") != 2 {
			t.Fatalf("got %s for %q", got, raw)
		}
		if last := log[len(log)-1]; last.Gate != state.G1 || last.Number != strings.Count(raw, "\n") {
			t.Fatalf("last line: %+v", last)
		}
	})
}

package aac_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/aac"
)

// The value comes from JSON.stringify and from Python, which agree.
func TestFingerprintEscapesAsECMAScriptDoes(t *testing.T) {
	t.Parallel()
	const doc = `{"contract":{},"criteria":[{"statement":"a<b>&c/\"\\ \u00e9 \u2028 \ud83d\ude00 \n\t\b\f\r\u0001\u001f\u007f","id":"x"}]}`
	if _, got, err := aac.Refresh([]byte(doc), nil); err != nil || got != "sha256:4b6fcd917f17" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFingerprintOfValuesIsThatOfTheirText(t *testing.T) {
	t.Parallel()
	source := newContract(t, 1, listed, bounded(), closed, strings.Replace(judged, "well", `<&> \u2028`, 1))
	c, err := aac.Parse(source.Data)
	if err != nil {
		t.Fatal(err)
	}
	if got := aac.Fingerprint(c.Criteria); got != source.fingerprint {
		t.Errorf("got %s, want %s", got, source.fingerprint)
	}
}

func TestRefreshChangesOnlyFingerprints(t *testing.T) {
	t.Parallel()
	fresh := newContract(t, 1, bounded())
	stale := swap(swap(fresh.Document, pin(), "old"), fresh.fingerprint, "old")
	if got, _, err := aac.Refresh(stale.Data, readCorpus); err != nil || string(got) != string(fresh.Data) {
		t.Errorf("got %s, %v", got, err)
	}
	if _, _, err := aac.Refresh(newContract(t, 1, closed).Data, readCorpus); err == nil || !strings.Contains(err.Error(), `"l"`) {
		t.Errorf("a missing list: got %v", err)
	}
}

func TestText(t *testing.T) {
	t.Parallel()
	source := newContract(t, 2, listed, closed)
	c, err := aac.Parse(source.Data)
	if err != nil {
		t.Fatal(err)
	}
	want := "contract: c, revision 2, " + source.fingerprint + `
- e (enumerable): Two cases work.
  cases: one, t#wo
  check: run make
- s (structural): Closed.
  file: l@sha256:000000000000
  invariant: i
  check: run make
  check: condition: It holds.
`
	if got := c.Text(); got != want {
		t.Errorf("got:\n%s", got)
	}
}

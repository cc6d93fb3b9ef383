package record

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
)

// Whatever was read before, leaving out the past jobs changes no answer.
func TestPastJobsChangeNothing(t *testing.T) {
	t.Parallel()
	const head = "run: r\nbranch: run/r\nphase: implement\nprofile: patch\ngates:\n  G1: {approved: true, by: A}\n  G2: {approved: false}\nbudget:\n  ledger:\n"
	odd := []string{
		"      cost_usd: 9\n", "      note: &a text\n", "      model: *a\n", "    - 7\n", "    -\n", "      note: |\n", "      note: \"x\n", "\"\n",
		"# a comment\n", "\n", "  ledger:\n", "other: |\n", "other:\n", "budget:\n", "      note: a\u2028      job: b\n", "    - {role: ops, cost_usd: 1}\r\n",
	}
	random, spared := rand.New(rand.NewPCG(1, 2)), 0
	for range 60 {
		var past pastJobs
		text := head
		for i := range 12 {
			text += fmt.Sprintf("    - role: implementer\n      job: r/%d\n      cost_usd: 0.%[1]d\n", i)
			lines := strings.SplitAfter(text, "\n")
			switch at := 6 + random.IntN(len(lines)-7); random.IntN(6) {
			case 0, 1:
				lines = slices.Insert(lines, at, odd[random.IntN(len(odd))])
			case 2:
				lines = slices.Delete(lines, at, at+1)
			}
			raw := strings.Join(lines, "")
			want, err := state.Parse([]byte(raw))
			spared += len(past.entries)
			if got := past.parse([]byte(raw)); !reflect.DeepEqual(got, want) {
				t.Fatalf("read %+v, want %+v, from\n%s", got, want, raw)
			}
			if err == nil && random.IntN(2) == 0 {
				text = raw
			}
		}
	}
	if spared == 0 {
		t.Error("no entry was ever left out")
	}
}

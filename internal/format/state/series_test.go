package state

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Whatever was read before, leaving out the past jobs changes no answer.
func TestASeriesChangesNoAnswer(t *testing.T) {
	t.Parallel()
	const head = "run: r\nbranch: run/r\nphase: implement\nprofile: patch\ngates:\n  G1: {approved: true, by: A}\n  G2: {approved: false}\nbudget:\n  ledger:\n"
	odd := []string{
		"      cost_usd: 9\n", "      note: &a text\n", "      model: *a\n", "    - 7\n", "    -\n", "      note: |\n", "      note: \"x\n", "\"\n",
		"# a comment\n", "\n", "  ledger:\n", "other: |\n", "other:\n", "budget:\n", "      note: a\u2028      job: b\n", "    - {role: ops, cost_usd: 1}\r\n",
	}
	random, spared := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		var series Series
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
			want, err := Parse([]byte(raw))
			if got, gotErr := series.Parse([]byte(raw)); !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(err) {
				t.Fatalf("read %+v (%v), want %+v (%v), from\n%s", got, gotErr, want, err, raw)
			}
			if err != nil {
				continue
			}
			if past := series.past.Load(); past != nil {
				spared += len(past.entries)
			}
			want.Budget.Ledger = append(want.Budget.Ledger, Entry{Role: Ops})
			want.Budget.Ledger[random.IntN(len(want.Budget.Ledger))].Note = "changed"
			want.Gates[G2] = Gate{Notes: []string{"", "x" + ledgerKey + entryMark + "y"}[random.IntN(2)]}
			whole, err := Splice([]byte(raw), want)
			if got, gotErr := series.Splice([]byte(raw), want); string(got) != string(whole) || fmt.Sprint(gotErr) != fmt.Sprint(err) {
				t.Fatalf("wrote (%v)\n%s\nwant (%v)\n%s", gotErr, got, err, whole)
			}
			if random.IntN(2) == 0 {
				text = raw
			}
		}
	}
	if spared == 0 {
		t.Error("no entry was ever left out")
	}
}

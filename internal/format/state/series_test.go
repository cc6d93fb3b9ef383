package state_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
)

const seriesHead = `run: r
branch: run/r
phase: plan
profile: patch
gates: {G1: {approved: false}, G2: {approved: false}}
`

const seriesLists = `budget:
  ledger:
    - role: analyst
      cost_usd: 1
    - role: architect
      note: |
        one

        two
tasks:
  - { id: a, status: pending }
  - { id: b, status: done }
escalations:
- reason: why
  resolved: false
`

// FuzzSeries requires that a series gives what Parse does, whatever came before.
func FuzzSeries(f *testing.F) {
	edit := strings.NewReplacer
	for _, r := range []*strings.Replacer{
		edit(),
		edit("cost_usd: 1\n", "cost_usd: 1\n      failed: true\n"),
		edit("cost_usd: 1\n", "cost_usd: 1\n# aside\n      failed: true\n"),
		edit("    - role: analyst\n      cost_usd: 1\n", ""),
		edit("role: analyst", "no_role: analyst"),
		edit("id: b", "id: a"),
		edit("resolved: false", "resolved: maybe"),
		edit("resolved: false\n", "resolved: false"),
		edit("\n", "\r\n"),
		edit("cost_usd: 1\n", "note: \"open\n    - role: hidden\"\n"),
		edit("cost_usd: 1\n", "cost_usd: 1\u2028    - role: ops\n"),
		edit("budget:\n", "decoy: |\n  ledger:\n    - role: decoy\nbudget:\n"),
		edit("budget:\n", "decoy:\n  ledger:\n    - role: decoy\nbudget:\n"),
		edit("budget:\n", "x: &s pending\nbudget:\n", "role: analyst", "role: &s done", "status: pending", "status: *s"),
		edit("budget:\n", "decoy:\n", "status: done", "status: done, role: ops", "tasks:", "tasks: &l", "escalations:", "budget: {ledger: *l}\nescalations:"),
	} {
		f.Add(seriesHead+seriesLists, seriesHead+r.Replace(seriesLists))
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var series state.Series
		for _, text := range []string{first, second, first} {
			got, gotErr := series.Parse([]byte(text))
			want, wantErr := state.Parse([]byte(text))
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
				t.Fatalf("for\n%s\ngot  %+v, %v\nwant %+v, %v", text, got, gotErr, want, wantErr)
			}
		}
	})
}

// Entries that share their cost were parsed once.
func TestSeriesParsesAnItemOnce(t *testing.T) {
	t.Parallel()
	var series state.Series
	var costs []*float64
	for _, lists := range []string{seriesLists, strings.Replace(seriesLists, "tasks:", "    - role: ops\ntasks:", 1)} {
		st, err := series.Parse([]byte(seriesHead + lists))
		if err != nil {
			t.Fatal(err)
		}
		costs = append(costs, st.Budget.Ledger[0].CostUSD)
	}
	if costs[0] != costs[1] {
		t.Error("the first entry was parsed again")
	}
}

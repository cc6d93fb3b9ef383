package agc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
)

// broken lists diagnostics as "G7 /verdict".
func broken(ds agc.Diagnostics) string {
	var parts []string
	for _, d := range ds {
		parts = append(parts, d.Rule+" "+d.Path)
	}
	return strings.Join(parts, ", ")
}

func TestConformance(t *testing.T) {
	t.Parallel()
	dir := testenv.Conformance(t, "agc")
	table, err := os.ReadFile(filepath.Join(dir, "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		var ds agc.Diagnostics
		if data, err := os.ReadFile(filepath.Join(dir, cells[0])); err == nil {
			ds = agc.Validate(agc.Document{Data: data})
		} else if rounds, err := agc.ReadChain(os.DirFS(filepath.Join(dir, cells[0])), ""); err == nil && len(rounds) > 0 {
			ds = agc.ValidateChain(rounds)
		} else {
			t.Fatalf("%s: no file and no chain: %v", cells[0], err)
		}
		cited := slices.ContainsFunc(ds, func(d agc.Diagnostic) bool { return d.Rule == cells[2] })
		if valid := cells[1] == "valid"; valid != (len(ds) == 0) || !valid && !cited {
			t.Errorf("%s: got [%s], want %s %s", cells[0], broken(ds), cells[1], cells[2])
		}
	}
}

const (
	command = `{"kind":"command","run":"make"}`
	applied = `{"kind":"rewrite","applied":true,"input":{"any":null}}`
	decide  = `{"kind":"decide","ask":"owner","options":["yes","no"]}`
)

func finding(id, status, remedy string) string {
	return fmt.Sprintf(`{"id":%q,"class":"c","location":"a.go#f","what":"w","why":"y","severity":"blocking","status":%q,"remedy":%s,"check":{"kind":"preview"}}`, id, status, remedy)
}

func response(verdict string, n int, findings ...string) string {
	return fmt.Sprintf(`{"agc":"0.2","gate":{"id":"g","kind":"deterministic"},"subject":{"kind":"diff","fingerprint":"12345678"},`+
		`"verdict":%q,"findings":[%s],"coverage":{"complete":true,"classes":["c"]},"attempt":{"n":%d,"budget":9}}`, verdict, strings.Join(findings, ","), n)
}

func with(doc, member string) string { return "{" + member + "," + doc[1:] }

func TestRulesOfOneResponse(t *testing.T) {
	t.Parallel()
	f := finding("f", "new", command)
	good := response("block", 1, f)
	swap := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for name, tc := range map[string]struct{ doc, want string }{
		"valid":                    {good, ""},
		"1.0 is whole":             {swap(`"n":1`, `"n":1.0`), ""},
		"empty replacement":        {swap(command, `{"kind":"patch","edits":[{"path":"p","find":"f","replace":""}]}`), ""},
		"another kind's payload":   {swap(`"run":"make"`, `"run":"make","tool":"t"`), ""},
		"not JSON":                 {"{", "G1 $"},
		"not an object":            {"[]", "G1 $"},
		"key in another case":      {swap(`"what"`, `"What"`), "G1 /findings/0, G1 /findings/0"},
		"null":                     {with(good, `"carried":null`), "G1 /carried"},
		"empty text":               {swap(`"why":"y"`, `"why":""`), "G1 /findings/0/why"},
		"fraction":                 {swap(`"n":1`, `"n":1.5`), "G1 /attempt/n"},
		"zero":                     {swap(`"n":1`, `"n":0`), "G1 /attempt/n"},
		"length in characters":     {swap("12345678", "ééééééé"), "G1 /subject/fingerprint"},
		"unknown word":             {swap(`"block"`, `"Block"`), "G1 /verdict"},
		"carried twice":            {with(good, `"carried":["a","a"]`), "G1 /carried"},
		"one option":               {swap(command, `{"kind":"decide","ask":"o","options":["a"]}`), "G1 /findings/0/remedy/options"},
		"input is no object":       {swap(command, `{"kind":"command","run":"x","input":[]}`), "G1 /findings/0/remedy/input"},
		"no findings":              {response("block", 1), "G2 /findings"},
		"no links in 0.1":          {with(swap("0.2", "0.1"), `"related":[]`), "G3 /agc"},
		"link without a type":      {with(good, `"related":[{"rel":"r","id":"i"}]`), "G4 /related/0"},
		"remedy without payload":   {swap(command, `{"kind":"generate"}`), "G5 /findings/0/remedy"},
		"check without payload":    {swap(`"preview"`, `"command"`), "G6 /findings/0/check"},
		"allow":                    {response("allow", 1, f), "G7 /verdict"},
		"nothing blocks":           {swap(`"blocking"`, `"advisory"`), "G8 /verdict"},
		"all can be repaired":      {swap(command, applied), "G9 /verdict"},
		"some can be repaired":     {response("block", 1, f, finding("g", "new", applied)), "G10 /findings/1/remedy"},
		"nothing was repaired":     {strings.Replace(response("repaired", 1, f), "blocking", "advisory", 1), "G11 /verdict"},
		"repair not applied":       {response("repaired", 1, finding("g", "new", `{"kind":"generate","tool":"t"}`)), "G12 /findings/0/remedy"},
		"nobody to ask":            {response("escalate", 1, f), "G13 /verdict"},
		"repeated id":              {response("block", 1, f, f), "G14 /findings/1/id"},
		"condition":                {swap(`"preview"`, `"condition","condition":"c"`), "G15 /findings/0/check"},
		"class not covered":        {swap(`["c"]`, `[]`), "G16 /findings/0/class"},
		"over the budget":          {response("block", 10, f), "G17 /attempt"},
		"block at the budget":      {response("block", 9, f), "G18 /verdict"},
		"escalate at the budget":   {response("escalate", 9, finding("f", "new", decide)), ""},
		"a shape error stops more": {with(response("allow", 10, f), `"extra":1`), "G1 $"},
	} {
		if got := broken(agc.Validate(agc.Document{Data: []byte(tc.doc)})); got != tc.want {
			t.Errorf("%s: got [%s], want [%s]", name, got, tc.want)
		}
	}
}

func TestRulesOfAChain(t *testing.T) {
	t.Parallel()
	raise := func(n int, status string) string { return response("block", n, finding("f", status, command)) }
	carry := func(doc string) string { return with(doc, `"carried":["f"]`) }
	for name, tc := range map[string]struct {
		rounds []string
		want   string
	}{
		"empty":                     {nil, ""},
		"regressed then still open": {[]string{raise(1, "new"), carry(response("allow", 2)), raise(3, "regressed"), raise(4, "still-open")}, ""},
		"gap":                       {[]string{raise(2, "new")}, "G19 /attempt/n"},
		"response id":               {[]string{with(response("allow", 1), `"id":"r"`), with(response("allow", 2), `"id":"r"`)}, "G20 /id"},
		"never raised":              {[]string{raise(1, "still-open")}, "G21 /findings/0/status"},
		"never closed":              {[]string{raise(1, "new"), raise(2, "regressed")}, "G22 /findings/0/status"},
		"regressed twice":           {[]string{raise(1, "new"), carry(response("allow", 2)), raise(3, "regressed"), raise(4, "regressed")}, "G22 /findings/0/status"},
		"new again":                 {[]string{raise(1, "new"), raise(2, "new")}, "G23 /findings/0/status"},
		"carried, never raised":     {[]string{carry(response("allow", 1))}, "G24 /carried/0"},
		"carried and raised":        {[]string{raise(1, "new"), carry(raise(2, "still-open"))}, "G25 /carried/0"},
		"a faulty round counts":     {[]string{with(raise(1, "new"), `"x":1`), raise(2, "still-open")}, "G1 $"},
	} {
		var docs []agc.Document
		for _, round := range tc.rounds {
			docs = append(docs, agc.Document{Data: []byte(round)})
		}
		if got := broken(agc.ValidateChain(docs)); got != tc.want {
			t.Errorf("%s: got [%s], want [%s]", name, got, tc.want)
		}
	}
}

func TestDiagnosticSaysWhere(t *testing.T) {
	t.Parallel()
	doc := strings.Replace(response("allow", 1), `"verdict":"allow"`, "\n\"id\":\"é\",\"verdict\":\"allow\",\"caried\":[]", 1)
	ds := agc.Validate(agc.Document{Name: "r.json", Data: []byte(doc)})
	want := `r.json:2:37: the document has the unknown key "caried" (did you mean "carried"?) [agc-1]`
	if err := ds.Err(); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if f := ds.Findings(agc.Rules()...)[0]; f.Location != "r.json:2:37#$" || f.Why != agc.Rules()[0].Text {
		t.Errorf("got %+v", f)
	}
}

// A quadratic step would keep this from ending.
func TestManyFaultsOnOneLine(t *testing.T) {
	t.Parallel()
	const n = 10_000
	doc := response("block", 1, slices.Repeat([]string{finding("f", "new", command)}, n)...)
	if got := len(agc.Validate(agc.Document{Data: []byte(doc)})); got != n-1 {
		t.Errorf("got %d diagnostics, want %d", got, n-1)
	}
}

func TestReadChainOrdersByNumber(t *testing.T) {
	t.Parallel()
	docs, err := agc.ReadChain(fstest.MapFS{"round-10.json": {}, "round-2.json": {}, "round-01.json": {}, "notes.md": {}, "done/done-1.json": {}}, "c")
	var names []string
	for _, doc := range docs {
		names = append(names, doc.Name)
	}
	if want := []string{"c/round-01.json", "c/round-2.json", "c/round-10.json"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %v, %v", names, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(response("repaired", 1, finding("f", "new", applied))))
	f.Add([]byte(with(response("escalate", 2, finding("f", "new", decide)), `"related":[{"rel":"r","type":"t","id":"i"}]`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		agc.ValidateChain([]agc.Document{{Data: data}, {Data: data}})
		r, err := agc.Parse(data)
		if err != nil || strings.Contains(strings.ToLower(string(data)), `\ud`) {
			return // encoding/json cannot write a lone surrogate back
		}
		if err := r.Validate(); err != nil {
			t.Fatalf("valid when read, but not when written: %v", err)
		}
	})
}

package aac_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
)

// broken lists the rules broken, with "?" after a warning.
func broken(ds agc.Diagnostics) string {
	var parts []string
	for _, d := range ds {
		if d.Warning {
			d.Rule += "?"
		}
		parts = append(parts, d.Rule)
	}
	return strings.Join(parts, ",")
}

func TestConformance(t *testing.T) {
	t.Parallel()
	dir := testenv.Conformance(t, "aac")
	table, err := os.ReadFile(filepath.Join(dir, "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		var ds agc.Diagnostics
		if data, err := os.ReadFile(filepath.Join(dir, cells[0])); err == nil {
			ds = aac.Validate(agc.Document{Data: data})
		} else if docs, err := agc.ReadChain(os.DirFS(filepath.Join(dir, cells[0])), ""); err == nil {
			contracts, rounds := aac.Split(docs)
			ds = aac.ValidateChain(contracts, rounds, nil)
		} else {
			t.Fatal(err)
		}
		if valid := cells[1] == "valid"; valid != (ds.Err() == nil) || !valid && !strings.Contains(","+broken(ds)+",", ","+cells[2]+",") {
			t.Errorf("%s: got [%s], want %s %s", cells[0], broken(ds), cells[1], cells[2])
		}
	}
}

const (
	corpus    = "{\"id\":\"plain\"}\n\n{\"in\":\"unnamed\"}\n"
	command   = `{"kind":"command","run":"make"}`
	condition = `{"kind":"condition","condition":"It holds."}`
	listed    = `{"id":"e","statement":"Two cases work.","kind":"enumerable","class":"e","cases":{"ids":["one","t#wo"]},"checks":[` + command + `],"owner":"pat"}`
	judged    = `{"id":"j","statement":"It reads well.","kind":"judgment","class":"j","checks":[` + condition + `]}`
	closed    = `{"id":"s","statement":"Closed.","kind":"structural","class":"s","construction":{"list":{"artifact":"l","fingerprint":"sha256:000000000000"},"invariant":"i"},"checks":[` + command + "," + condition + `]}`
)

func pin() string { return agc.Fingerprint([]byte(corpus)) }

func bounded() string {
	return `{"id":"b","statement":"All rows work.","kind":"bounded","class":"b","domain":{"artifact":"rows","fingerprint":"` + pin() + `","row":"r"},"checks":[` + command + `]}`
}

func readCorpus(path string) ([]byte, bool) { return []byte(corpus), path == "rows" }

type contract struct {
	agc.Document
	fingerprint string
}

func newContract(tb testing.TB, revision int, criteria ...string) contract {
	tb.Helper()
	data, fingerprint, err := aac.Refresh(fmt.Appendf(nil, `{"aac":"0.1","contract":{"id":"c","revision":%d},"subject":{"kind":"diff","scope":["."]},`+
		`"authority":{"kind":"spec","ref":"spec:s"},"criteria":[%s],"budget":{"extensions":1}}`, revision, strings.Join(criteria, ",")), nil)
	if err != nil {
		tb.Fatal(err)
	}
	return contract{agc.Document{Data: data}, fingerprint}
}

func swap(doc agc.Document, old, replacement string) agc.Document {
	return agc.Document{Data: []byte(strings.Replace(string(doc.Data), old, replacement, 1))}
}

func TestRulesOfOneContract(t *testing.T) {
	t.Parallel()
	sub := func(criterion, old, replacement string) string {
		return strings.Replace(criterion, old, replacement, 1)
	}
	for name, tc := range map[string]struct{ criteria, want string }{
		"all four kinds":       {strings.Join([]string{listed, bounded(), closed, judged}, ","), ""},
		"cases in a file":      {sub(listed, `"ids":["one","t#wo"]`, `"artifact":"a","fingerprint":"`+pin()+`"`), ""},
		"lone surrogate":       {sub(judged, "well", `\ud800`), ""},
		"no criteria":          {"", "A1"},
		"mixed cases":          {sub(listed, `"ids"`, `"artifact":"a","ids"`), "A1"},
		"empty cases":          {sub(listed, `"ids":["one","t#wo"]`, ""), "A1"},
		"repeated case":        {sub(listed, "t#wo", "one"), "A1"},
		"file without its pin": {sub(closed, `,"fingerprint":"sha256:000000000000"`, ""), "A1"},
		"upper-case pin":       {sub(closed, "000000000000", "00000000000A"), "A1"},
		"check without run":    {sub(listed, `,"run":"make"`, ""), "A1"},
		"another kind's key":   {sub(listed, "enumerable", "bounded"), "A2,A2"},
		"repeated id":          {judged + "," + sub(judged, `"class":"j"`, `"class":"k"`), "A4"},
		"repeated class":       {judged + "," + sub(judged, `"id":"j"`, `"id":"k"`), "A5"},
		"bounded by condition": {sub(bounded(), command, condition), "A6"},
		"universal":            {sub(listed, "Two cases", "NO-op cases"), "A7?"},
		"not universal":        {sub(listed, "Two cases", "None of all_cases"), ""},
		"no command":           {sub(closed, command, `{"kind":"preview"}`), "A8"},
		"two conditions":       {sub(closed, condition, condition+","+condition), "A9"},
		"judged by preview":    {sub(judged, condition, `{"kind":"preview"}`), "A10"},
	} {
		if got := broken(aac.Validate(newContract(t, 1, tc.criteria).Document)); got != tc.want {
			t.Errorf("%s: got [%s], want [%s]", name, got, tc.want)
		}
	}
	if got := broken(aac.Validate(swap(newContract(t, 1, judged).Document, "well", "badly"))); got != "A3" {
		t.Errorf("stale fingerprint: got [%s]", got)
	}
}

const (
	toOwner = `{"kind":"delegate","role":"pat"}`
	answers = `{"kind":"decide","ask":"pat","options":["Grow it","close: it","narrow","wait"]}`
)

func finding(class, location, remedy, check string) string {
	return fmt.Sprintf(`{"id":"f","class":%q,"location":%q,"severity":"blocking","remedy":%s,"check":%s}`, class, location, remedy, check)
}

func round(c contract, verdict string, findings ...string) agc.Document {
	return agc.Document{Data: fmt.Appendf(nil, `{"agc":"0.2","gate":{"version":%q},"verdict":%q,"findings":[%s],"coverage":{"classes":["e","b","s","j"]}}`,
		c.fingerprint, verdict, strings.Join(findings, ","))}
}

func TestRulesOfAResponse(t *testing.T) {
	t.Parallel()
	c := newContract(t, 1, listed, bounded(), closed, judged)
	block := func(class, location, check string) agc.Document {
		return round(c, "block", finding(class, location, toOwner, check))
	}
	row := "rows@" + pin() + "#"
	for name, tc := range map[string]struct {
		response agc.Document
		want     string
	}{
		"listed case":           {block("e", "one", command), ""},
		"case after a path":     {block("e", "a_test.go#t#wo", command), ""},
		"row by id":             {block("b", row+"plain", command), ""},
		"row by line":           {block("b", row+"3", command), ""},
		"row:n":                 {block("b", row+"row:1", command), ""},
		"structural, anywhere":  {block("s", "x", command), ""},
		"judgment, anywhere":    {block("j", "x", condition), ""},
		"advisory, any class":   {swap(block("z", "x", condition), "blocking", "advisory"), ""},
		"unlisted case":         {block("e", "someone", command), "A19"},
		"row not in the file":   {block("b", row+"absent", command), "A19"},
		"blank line":            {block("b", row+"2", command), "A19"},
		"row of another pin":    {block("b", "rows@sha256:000000000000#plain", command), "A19"},
		"unknown class":         {block("z", "x", command), "A19"},
		"not an object":         {agc.Document{Data: []byte("1")}, "A11"},
		"unknown version":       {swap(round(c, "allow"), "0.2", "0.3"), "A11"},
		"finding without parts": {round(c, "block", `{"id":"f","class":"e","location":"one","severity":1}`), "A11,A11,A11"},
		"preview is no probe":   {block("s", "x", `{"kind":"preview"}`), "A12"},
		"extension, no probe":   {round(c, "escalate", finding("b", row+"absent", answers, condition)), "A12"},
		"given to the builder":  {round(c, "escalate", finding("e", "x", command, command), finding("z", "x", answers, command)), "A13"},
		"another owner":         {swap(block("e", "x", command), "pat", "sam"), "A14?,A19"},
		"class not covered":     {swap(round(c, "allow"), `"e","b",`, ""), "A15?,A15?"},
		"no version":            {round(contract{}, "allow"), "A16?"},
		"another version":       {round(newContract(t, 1, judged), "allow"), "A17"},
		"three answers":         {round(c, "escalate", finding("e", "x", answers, command)), ""},
		"two answers":           {swap(round(c, "escalate", finding("e", "x", answers, command)), `"narrow"`, `" narrow"`), "A20"},
	} {
		if got := broken(aac.ValidateResponse(c.Document, tc.response, readCorpus)); got != tc.want {
			t.Errorf("%s: got [%s], want [%s]", name, got, tc.want)
		}
	}
	if got := broken(aac.ValidateResponse(c.Document, block("b", row+"absent", command), nil)); got != "" {
		t.Errorf("without the file a row is taken at its word, but got [%s]", got)
	}
}

func TestRulesOfAChain(t *testing.T) {
	t.Parallel()
	x, y, again := newContract(t, 1, listed), newContract(t, 2, judged), newContract(t, 3, listed)
	extend := func(c contract) agc.Document { return round(c, "escalate", finding("z", "x", answers, command)) }
	type docs = []agc.Document
	for name, tc := range map[string]struct {
		contracts, rounds docs
		want              string
	}{
		"each revision has its budget": {docs{y.Document, x.Document}, docs{extend(x), extend(y)}, ""},
		"back to an earlier form":      {docs{x.Document, y.Document, again.Document}, docs{extend(x), extend(y), extend(again)}, ""},
		"below a budget of two":        {docs{swap(x.Document, `"extensions":1`, `"extensions":2`)}, docs{round(x, "block", finding("z", "x", toOwner, command)), extend(x)}, ""},
		"over the budget":              {docs{x.Document}, docs{extend(x), extend(x)}, "A18"},
		"no contract":                  {nil, docs{extend(x)}, "A21"},
		"gap":                          {docs{y.Document}, nil, "A22"},
		"renamed":                      {docs{x.Document, swap(y.Document, `"id":"c"`, `"id":"d"`)}, nil, "A23"},
		"nothing revised":              {docs{x.Document, newContract(t, 2, listed).Document}, nil, "A24"},
		"unknown revision":             {docs{x.Document}, docs{round(y, "allow")}, "A25"},
		"older revision":               {docs{x.Document, y.Document}, docs{round(y, "allow"), round(x, "allow")}, "A26"},
		"a bad contract stops all":     {docs{swap(x.Document, "Two", "2")}, docs{round(y, "allow")}, "A3"},
	} {
		if got := broken(aac.ValidateChain(tc.contracts, tc.rounds, nil)); got != tc.want {
			t.Errorf("%s: got [%s], want [%s]", name, got, tc.want)
		}
	}
}

func FuzzValidate(f *testing.F) {
	c := newContract(f, 1, listed, bounded(), closed, judged)
	f.Add(c.Data, round(c, "escalate", finding("e", "x", answers, command)).Data)
	f.Fuzz(func(t *testing.T, contract, response []byte) {
		refreshed, _, err := aac.Refresh(contract, readCorpus)
		if err != nil {
			refreshed = contract
		}
		ds := aac.ValidateChain([]agc.Document{{Data: refreshed}}, []agc.Document{{Data: response}}, readCorpus)
		if err == nil && strings.Contains(broken(ds), "A3") {
			t.Fatalf("stale after a refresh: %s", refreshed)
		}
	})
}

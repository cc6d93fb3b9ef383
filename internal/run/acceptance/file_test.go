package acceptance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/run/acceptance"
)

func TestParseFileFaults(t *testing.T) {
	t.Parallel()
	const listed = "AC1.1: {kind: enumerable, run: x, "
	for text, want := range map[string]string{
		"- a":                                                    "a.yaml:1:1: the file is not a mapping",
		"AC1.1: {kind: judgment}\nAC1.1: {}":                     "a.yaml:2:1: the file cannot be read",
		"defect: {kind: judgment}":                               `a.yaml:1:1#defect: "defect" is not a criterion id`,
		"AC1.1: judgment":                                        "a.yaml:1:8#AC1.1.kind: AC1.1 needs a kind",
		"AC1.1: {kind: judgment, run: x}":                        `a.yaml:1:25#AC1.1.run: AC1.1 is judgment, which takes no key "run"`,
		"AC1.1: {kind: bounded, row: r, run: x}":                 `AC1.1 is bounded, so it needs "domain"`,
		listed + "cases: [a], pins: [p]}":                        `(did you mean "pin"?)`,
		"AC1.1: {kind: enumerable, cases: a, run: go\u00a0test}": "no-break space",
		listed + "cases: []}":                                    "lists no case",
		listed + "cases: [a, a]}":                                `lists "a" twice`,
		listed + "cases: [[a]]}":                                 "must be text",
		listed + "cases: a, preview: true}":                      "not a switch",
		listed + "cases: a, pin: a/../../p}":                     "not a file's path inside the repository",
		listed + "cases: a, pin: /etc/p}":                        "not a file's path inside the repository",
		listed + "cases: a, pin: .git/config}":                   "not a file's path inside the repository",
		strings.Repeat("[", 200):                                 "the file cannot be read",
		strings.Repeat("#", 4<<20+1):                             "limit of 4 MiB",
	} {
		file, findings := acceptance.ParseFile("a.yaml", []byte(text))
		if len(findings) != 1 || !strings.Contains(findings[0].Location+": "+findings[0].What, want) || len(file.Entries) > 0 {
			t.Errorf("%.60s: got %v", text, findings)
		}
	}
}

func TestPinned(t *testing.T) {
	t.Parallel()
	file, _ := acceptance.ParseFile("a.yaml", []byte(entries+"AC3.1: {kind: structural, list: ./a.txt, invariant: i, run: x, pin: [listed.sh]}"))
	if got := file.Pinned(); !slices.Equal(got, []string{"a.txt", "listed.sh", domain}) {
		t.Errorf("got %q", got)
	}
	if got := (*acceptance.File)(nil).Pinned(); len(got) > 0 {
		t.Errorf("no file pins %q", got)
	}
}

// A quadratic step would keep this from ending.
func TestManyCriteria(t *testing.T) {
	t.Parallel()
	const n = 5000
	p := patch(t)
	p.files[yamlPath] = string(acceptance.PatchFile(slices.Repeat([]string{"true"}, n)))
	p.equal(fmt.Sprint(strings.Count(criteria(p, p.unit), "AC1.")), fmt.Sprint(n))
}

func FuzzPatchFile(f *testing.F) {
	for _, seed := range []string{"true", `grep -q "a: #b" 'c' \`, "a\n\tb\u2028é\x7f\ufeff", "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, check string) {
		if check = strings.TrimSpace(check); check == "" || !utf8.ValidString(check) {
			return
		}
		file, findings := acceptance.ParseFile("a.yaml", acceptance.PatchFile([]string{check}))
		if len(findings) > 0 || file.Entries[1].Run != check {
			t.Fatalf("got %+v, %v", file, findings)
		}
	})
}

// FuzzParseFile holds a file to yield valid findings or a valid contract.
func FuzzParseFile(f *testing.F) {
	f.Add(entries)
	f.Add("X1: {kind: structural, statement: s, list: listed.sh, invariant: i, run: r, preview: p, probes: [q]}\n")
	f.Add("AC1.1: &a {kind: enumerable, cases: [1, ~]}\nAC1.2: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		p := standard(t, acceptance.RunUnit)
		p.files[yamlPath] = text
		_, findings := acceptance.ParseFile(yamlPath, []byte(text))
		if len(findings) == 0 {
			findings = p.sources().Findings()
		}
		p.must(agc.NewResponse(agc.Gate{ID: "g"}, agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: "12345678"}, agc.Coverage{}, findings).Validate())
		if len(findings) == 0 {
			p.dispatch()
			p.validate()
		}
	})
}

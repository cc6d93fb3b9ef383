package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/run/acceptance"
)

func criteria(p *play, unit string) string {
	p.Helper()
	c, err := p.sources().Compile(unit)
	p.must(err)
	return strings.Join(c.Classes(), " ")
}

func TestWhoOwnsACriterion(t *testing.T) {
	t.Parallel()
	p := standard(t, "")
	p.equal(criteria(p, "01-slug"), "AC1.1 AC1.2 regression defect")
	p.equal(criteria(p, "02-safe"), "AC2.1 regression defect")
	p.equal(criteria(p, "03-fast"), "regression defect")
	p.equal(criteria(p, acceptance.RunUnit), "AC1.1 AC1.2 AC2.1 AC3.1 regression defect")

	p.files[dir+"tasks/03-fast.yaml"] += "acceptance_tests: [AC3.1 by benchmark]\n"
	p.equal(criteria(p, "03-fast"), "AC3.1 regression defect")

	if _, err := p.sources().Compile("04-absent"); err == nil {
		t.Error("a task with no work item has a contract")
	}
}

func TestContractOfAPatch(t *testing.T) {
	t.Parallel()
	p := patch(t)
	c := p.dispatch()
	p.validate()
	p.equal(c.Text(), "contract: slugs/01-fix, revision 1, "+c.Fingerprint+`
- AC1.1 (enumerable): The command `+"`./listed.sh`"+` exits 0.
  cases: command
  check: run ./listed.sh
- intent (judgment): Slugs keep accents.
  check: condition: A judge who reads the change finds that the statement holds.
- regression (enumerable): The project's own tests pass.
  cases: command
  check: run make test
- defect (judgment): The changed code has no defect with a concrete failure scenario.
  check: condition: A judge who reads the change finds that the statement holds.
`)
}

func TestWhatMakesARevisionAndWhatARebuild(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		file, old, replacement string
		revised, rebuilt       bool
	}{
		"notes":                    {dir + "tasks/02-safe.yaml", "''", "done", false, false},
		"rewrapping":               {specPath, "gives an", "gives\n  an", false, false},
		"another task's criterion": {specPath, "reads well", "is short", false, false},
		"a row":                    {domain, "plain", "other", true, false},
		"out of scope":             {specPath, "Latin", "Greek", true, false},
		"requirement":              {specPath, "in a URL", "in a path", false, true},
		"statement":                {specPath, "unsafe", "odd", true, true},
		"command":                  {yamlPath, "corpus.sh", "other.sh", true, true},
	} {
		p := standard(t, "02-safe")
		p.dispatch()
		basis := p.sources().Basis(p.unit)
		p.edit(tc.file, tc.old, tc.replacement)
		if revised, rebuilt := p.dispatch().Revision == 2, p.sources().Basis(p.unit) != basis; revised != tc.revised || rebuilt != tc.rebuilt {
			t.Errorf("%s: revised %v, rebuilt %v", name, revised, rebuilt)
		}
	}
}

func TestCriteriaMayReturnToAnEarlierForm(t *testing.T) {
	t.Parallel()
	p := standard(t, "01-slug")
	p.judge("request-changes", at(1, "none", "x"))
	p.edit(specPath, "Latin", "Greek")
	p.dispatch()
	p.edit(specPath, "Greek", "Latin")
	p.judge("request-changes", resolved(1), at(2, "none", "y"))
	p.equal(fmt.Sprint(p.chain().Latest().Revision), "3")
}

func TestFaultsThatTheRunReveals(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*play){
		"AC1.1 pins listed.sh, which is not a file":  func(p *play) { delete(p.files, "listed.sh") },
		"AC2.1 pins " + domain:                       func(p *play) { delete(p.files, domain) },
		`has the row id "2" on lines 2 and 3`:        func(p *play) { p.files[domain] += `{"id":2}` },
		"has no rows":                                func(p *play) { p.files[domain] = "\n" },
		"the spec has no criterion AC7.1":            func(p *play) { p.files[yamlPath] += "AC7.1: {kind: judgment}" },
		"AC1.2 has a statement here and in the spec": func(p *play) { p.files[yamlPath] += "AC1.2: {kind: judgment, statement: Easier.}" },
		`task "09-x", which has no work item`:        func(p *play) { p.files[yamlPath] += "AC1.2: {kind: judgment, task: 09-x}" },
		"intent belongs to patch runs":               func(p *play) { p.files[yamlPath] += "intent: {kind: judgment}" },
	} {
		p := standard(t, "")
		change(p)
		if got := p.sources().Findings(); len(got) != 1 || !strings.Contains(got[0].What, want) {
			t.Errorf("want %q, got %v", want, got)
		}
	}
}

func TestDefectQuotesOutOfScopeAsProse(t *testing.T) {
	p := standard(t, "01-slug")
	p.edit(specPath, "- Other scripts than Latin.\n", "- Other scripts\n  than Latin\n* Titles below -1.\n- Speed\n")
	if got, want := p.dispatch().ByClass(acceptance.Defect).Statement, "“Other scripts than Latin; Titles below -1. Speed”"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end in %s", got, want)
	}
}

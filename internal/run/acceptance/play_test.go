package acceptance_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
)

const (
	dir      = "runs/slugs/"
	yamlPath = dir + "acceptance.yaml"
	specPath = dir + "spec.md"
	domain   = "testdata/titles.jsonl"
)

const spec = `# Specification: Slugs

## Requirements

### R1 — Slugs

Titles become slugs.

**Acceptance criteria:**
- [ ] AC1.1 — The listed titles give
  their slugs.
- [ ] AC1.2 — The code reads well.

### R2 — Safety

Slugs are safe in a URL.

**Acceptance criteria:**
- [ ] AC2.1 — No title gives an unsafe slug.

### R3 — Speed

**Acceptance criteria:**
- [ ] AC3.1 — The whole thing is quick.

## Out of scope

- Other scripts than Latin.

## Assumptions

None.
`

const entries = `# Kept as written.
AC1.1: {kind: enumerable, cases: [empty, accents, long], run: ./listed.sh, pin: listed.sh}
AC2.1:
  kind: bounded
  domain: testdata/titles.jsonl
  row: One title.
  run: ./corpus.sh
  owner: sam
`

func workItem(id, requirements, needs string) string {
	return fmt.Sprintf("id: %s\nrequirements: [%s]\nfile_contact_surface: [%[1]s/]\ndepends_on: [%[3]s]\nnotes: ''\n", id, requirements, needs)
}

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// play stands in for the engine: it keeps a repository's files and takes one
// unit through its rounds, by way of the stored files alone.
type play struct {
	tester
	files   map[string]string
	patch   bool
	unit    string
	review  string
	answers map[string]state.Answer
	// exits gives a command's exit code. Any other probe fails.
	exits map[string]int
}

// standard returns a run in which 02-safe follows 01-slug, and 03-fast is apart.
func standard(t tester, unit string) *play {
	return &play{tester: t, unit: unit, answers: map[string]state.Answer{}, exits: map[string]int{}, files: map[string]string{
		specPath:                   spec,
		yamlPath:                   entries,
		dir + "tasks/01-slug.yaml": workItem("01-slug", "R1, R2", ""),
		dir + "tasks/02-safe.yaml": workItem("02-safe", "R2, R3", "01-slug"),
		dir + "tasks/03-fast.yaml": workItem("03-fast", "R3", ""),
		domain:                     "{\"id\":\"plain\"}\n{\"title\":\"unnamed\"}\n",
		"listed.sh":                "true\n",
	}}
}

func patch(t tester) *play {
	return &play{tester: t, unit: "01-fix", patch: true, answers: map[string]state.Answer{}, exits: map[string]int{}, files: map[string]string{
		dir + "intent-brief.md":   "# Intent Brief: Fix\n\n## Problem\n\nSlugs keep\naccents.\n\n## Constraints\n\nNone.\n\n## Out of scope\n\nNone.\n",
		yamlPath:                  string(acceptance.PatchFile([]string{"./listed.sh"})),
		dir + "tasks/01-fix.yaml": workItem("01-fix", "", ""),
	}}
}

func (p *play) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatalf("%v", err)
	}
}

func (p *play) equal(got, want string) {
	p.Helper()
	if got != want {
		p.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func (p *play) read(name string) ([]byte, bool) {
	text, ok := p.files[name]
	return []byte(text), ok
}

func (p *play) edit(name, old, replacement string) {
	p.Helper()
	if !strings.Contains(p.files[name], old) {
		p.Fatalf("%s lacks %q", name, old)
	}
	p.files[name] = strings.Replace(p.files[name], old, replacement, 1)
}

func (p *play) runFiles() map[string][]byte {
	files := map[string][]byte{}
	for name, text := range p.files {
		if inRun, ok := strings.CutPrefix(name, dir); ok {
			files[inRun] = []byte(text)
		}
	}
	return files
}

func (p *play) sources() acceptance.Sources {
	p.Helper()
	s := acceptance.Sources{Slug: "slugs", Patch: p.patch, Run: artifact.ParseRun("runs/slugs", p.runFiles()), Test: "make test", Read: p.read}
	if raw, ok := p.read(yamlPath); ok {
		var findings []agc.Finding
		if s.File, findings = acceptance.ParseFile(yamlPath, raw); len(findings) > 0 {
			p.Fatalf("%s:\n%s\n%v", yamlPath, raw, findings)
		}
	}
	return s
}

func (p *play) chain() *acceptance.Chain {
	p.Helper()
	chains, err := acceptance.LoadChains(p.runFiles())
	p.must(err)
	return chains[p.unit]
}

func (p *play) store(file acceptance.Stored) { p.files[dir+file.Path] = string(file.Data) }

// dispatch returns the contract for the next job, and stores it if it is new.
func (p *play) dispatch() *aac.Contract {
	p.Helper()
	s := p.sources()
	if findings := s.Findings(); len(findings) > 0 {
		p.Fatalf("%v", findings)
	}
	compiled, err := s.Compile(p.unit)
	p.must(err)
	contract, file := p.chain().Revise(compiled)
	if file != nil {
		p.store(*file)
	}
	return contract
}

// build has every command pass, and returns what the builder was given.
func (p *play) build() (findings, commands string) {
	p.Helper()
	contract, chain := p.dispatch(), p.chain()
	report := acceptance.Report{Unit: p.unit, Contract: contract.Fingerprint, Revision: contract.Revision}
	var runs []string
	for _, c := range chain.Commands(contract) {
		report.Results = append(report.Results, c.Result(0, false))
		runs = append(runs, c.ID+"="+c.Run)
	}
	p.store(chain.StoreDone(report))
	return describe(chain.ForBuilder(contract)), strings.Join(runs, ", ")
}

func finding(number int, severity string, fields ...string) string {
	text := fmt.Sprintf("### F%d — %s — Fault %[1]d\n\n- **Failure scenario:** It goes wrong.\n", number, severity)
	for _, field := range fields {
		label, value, _ := strings.Cut(field, "=")
		text += fmt.Sprintf("- **%s:** `%s`\n", label, value)
	}
	return text
}

// at returns a blocking finding at a case, with a probe named after it.
func at(number int, criterion, name string) string {
	return finding(number, "blocking", "Criterion="+criterion, "Case="+name, fmt.Sprintf("Check=./probe %d", number))
}

func defect(number int, where string) string {
	return finding(number, "blocking", "Criterion=defect", "Where="+where)
}

func resolved(number int) string { return fmt.Sprintf("- **F%d — resolved** — Fixed.\n", number) }
func stands(number int) string   { return fmt.Sprintf("- **F%d — stands** — Not yet.\n", number) }

// attempt appends a round to the review, in which lines 10 to 19 of slug.go have
// changed. Unless it is bounced it is stored, and the chain validated.
func (p *play) attempt(verdict string, parts ...string) (agc.Response, []agc.Finding) {
	p.Helper()
	prior := len(artifact.ParseReview([]byte(p.review)).Rounds)
	heading := fmt.Sprintf("# Round %d", prior+1)
	if prior == 0 {
		heading = "# Review Report: " + p.unit
	}
	text := fmt.Sprintf("%s\n%s\n\n**Verdict:** %s\n\n## Findings\n\n%s", p.review, heading, verdict, strings.Join(parts, "\n"))
	contract, chain := p.dispatch(), p.chain()
	judgment := acceptance.Judge(acceptance.JudgeInput{
		Sources: p.sources(), Chain: chain, Contract: contract,
		Review: artifact.ParseReview([]byte(text)), ReviewPath: dir + "review-01.md", PriorRounds: prior,
		Commit: fmt.Sprint("commit-", prior+1), Answers: p.answers, Owner: "pat",
		Changed: func(path string, line int) bool { return path == "slug.go" && (line == 0 || line/10 == 1) },
	})
	var results []acceptance.Result
	for _, probe := range judgment.Probes() {
		exit, ok := p.exits[probe.Run]
		if !ok {
			exit = 1
		}
		results = append(results, probe.Result(exit, false))
	}
	round, bounce := judgment.Round(results)
	if len(bounce) == 0 {
		p.review = text
		p.store(chain.StoreRound(round))
		p.validate()
	}
	return round, bounce
}

// judge plays a round that must not bounce, and describes it.
func (p *play) judge(verdict string, parts ...string) string {
	p.Helper()
	round, bounce := p.attempt(verdict, parts...)
	if len(bounce) > 0 {
		p.Fatalf("bounced: %v", bounce)
	}
	text := fmt.Sprintf("%s %d/%d", round.Verdict, round.Attempt.N, round.Attempt.Budget)
	if len(round.Findings) > 0 {
		text += " " + describe(round.Findings)
	}
	if len(round.Carried) > 0 {
		text += fmt.Sprintf(" carried %d", len(round.Carried))
	}
	return text
}

// describe gives each finding as its status and id, without the gate's name.
func describe(findings []agc.Finding) string {
	var parts []string
	for _, f := range findings {
		part := string(f.Status) + ":" + strings.SplitN(f.ID, "/", 3)[2]
		if !f.Blocks() {
			part = "(" + part + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

// validate holds the unit's folder to both validators, with and without the
// pinned files at hand.
func (p *play) validate() {
	p.Helper()
	var docs []agc.Document
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if rest, ok := strings.CutPrefix(name, dir+"acceptance/"+p.unit+"/"); ok && !strings.Contains(rest, "/") {
			docs = append(docs, agc.Document{Name: name, Data: []byte(p.files[name])})
		}
	}
	contracts, rounds := aac.Split(docs)
	for _, d := range slices.Concat(agc.ValidateChain(rounds), aac.ValidateChain(contracts, rounds, p.read), aac.ValidateChain(contracts, rounds, nil)) {
		if d.Rule != "A7" { // a statement is its author's
			p.Fatalf("%s\n%s", d, p.files[d.File])
		}
	}
}

// asks describes the open questions.
func (p *play) asks() string {
	var parts []string
	for _, ask := range p.chain().Asks() {
		parts = append(parts, strings.TrimSpace(ask.Rule+" "+ask.Owner+" "+ask.Criterion))
	}
	return strings.Join(parts, ", ")
}

// answer answers one of the last round's questions, and returns the files changed.
func (p *play) answer(index int, answer state.Answer, note string) string {
	p.Helper()
	chain := p.chain()
	id := chain.Asks()[index].Finding.ID
	files, err := p.sources().Answer(chain, id, answer, note)
	p.must(err)
	for name, data := range files {
		p.files[name] = string(data)
	}
	p.answers[id] = answer
	return strings.Join(slices.Sorted(maps.Keys(files)), " ")
}

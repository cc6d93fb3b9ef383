package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
)

// A probe outside the corpus, three answers, close, a structural revision 2,
// the finding carried, allow.
func TestCloseMakesAClaimStructural(t *testing.T) {
	t.Parallel()
	p := standard(t, "02-safe")
	p.equal(p.judge("request-changes", at(1, "AC2.1", "heredoc-body")), "escalate 1/3 new:extension/round-1/F1")
	for i, option := range p.chain().Asks()[0].Finding.Remedy.Options {
		answer, _, _ := strings.Cut(option, ":")
		p.equal(answer, string(state.Answers()[i]))
	}
	p.equal(p.answer(0, state.Close, "Use a list."), "")

	p.files["allowed.txt"] = "a-z\n"
	p.edit(yamlPath, "bounded\n  domain: "+domain+"\n  row: One title.", "structural\n  list: allowed.txt\n  invariant: No entry is unsafe.")
	findings, commands := p.build()
	p.equal(findings, "")
	p.equal(commands, "AC2.1=./corpus.sh, regression=make test")
	p.equal(p.judge("approve"), "allow 2/3 carried 1")

	chain := p.chain()
	if c := chain.Latest(); c.Revision != 2 || c.ByClass("AC2.1").Kind != aac.Structural || chain.LastRound().Gate.Version != c.Fingerprint {
		t.Errorf("got %s", c.Text())
	}
}

func TestCloseThatChangesNothingStillRenewsTheBudget(t *testing.T) {
	t.Parallel()
	p := patch(t)
	for n := 1; n <= 3; n++ {
		p.judge("request-changes", at(n, "AC1.1", fmt.Sprint("case", n)))
		p.answer(0, state.Close, "As it is.")
		p.dispatch()
		p.equal(fmt.Sprint(p.dispatch().Revision), fmt.Sprint(n+1))
	}
}

func TestGrowAddsACase(t *testing.T) {
	t.Parallel()
	for _, p := range []*play{patch(t), standard(t, "01-slug")} {
		before := p.sources().Basis(p.unit)
		p.judge("request-changes", at(1, "AC1.1", "emoji"), defect(2, "slug.go:3"))
		p.equal(p.asks(), "extension pat AC1.1")
		p.equal(describe(p.chain().ForBuilder(p.chain().Latest())), "new:defect/F2")

		p.equal(p.answer(0, state.Grow, "Yes."), yamlPath)
		p.equal(p.sources().Basis(p.unit), before)
		findings, commands := p.build()
		p.equal(findings, "new:AC1.1/emoji new:defect/F2")
		p.equal(commands, "AC1.1=./listed.sh, AC1.1-2=./probe 1, regression=make test")
		p.equal(p.judge("request-changes", stands(1), stands(2)), "block 2/3 new:AC1.1/emoji still-open:defect/F2 carried 1")
		p.equal(p.judge("approve", resolved(1), resolved(2)), "allow 3/3 carried 2")
		if !strings.HasPrefix(p.files[yamlPath], "# ") {
			t.Errorf("the comment is lost:\n%s", p.files[yamlPath])
		}
	}
}

func TestGrowAddsARow(t *testing.T) {
	t.Parallel()
	const row, probes = `{"id":"emoji","title":"x"}`, dir + "probes/rows.jsonl"
	for name, tc := range map[string]struct{ cited, check, note, row, id string }{
		"from the case":  {row, "./probe", "Yes.", row, "emoji"},
		"without an id":  {`{"title":"x"}`, "./probe", "Yes.", `{"title":"x"}`, "3"},
		"from the note":  {"emoji", "./probe", row, row, "emoji"},
		"from the probe": {"emoji", "./probe --row " + probes + "#emoji", "Yes.", row, "emoji"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := standard(t, "02-safe")
			p.files[probes] = "{\"id\":\"other\"}\n" + row + "\n"
			before := p.files[domain]
			p.judge("request-changes", finding(1, "blocking", "Criterion=AC2.1", "Case="+tc.cited, "Check="+tc.check), at(2, "AC2.1", "plain"))
			p.equal(p.answer(0, state.Grow, tc.note), yamlPath+" "+domain)
			p.equal(p.files[domain], before+tc.row+"\n")
			p.equal(fmt.Sprint(strings.Contains(p.files[yamlPath], "pin: ["+probes) || strings.Contains(p.files[yamlPath], "- "+probes)), fmt.Sprint(tc.check != "./probe"))
			p.equal(p.judge("request-changes", stands(1), stands(2)),
				"escalate 2/3 new:AC2.1/"+tc.id+" still-open:AC2.1/plain (new:recurrence/round-2/AC2.1) carried 1")
		})
	}
}

func TestGrowAddsACriterion(t *testing.T) {
	t.Parallel()
	noFile := standard(t, "03-fast")
	delete(noFile.files, yamlPath)
	for _, tc := range []struct {
		*play
		finding, want string
	}{
		{patch(t), finding(1, "blocking", "Criterion=none"), "new:X1/F1"},
		{patch(t), at(1, "regression", "slow"), "new:X1/slow"},
		{noFile, finding(1, "blocking", "Criterion=none", "Check=./probe"), "new:X1/command"},
		{standard(t, "02-safe"), at(1, "AC2.1", "only-a-name"), "new:X1/only-a-name"},
	} {
		tc.judge("request-changes", tc.finding)
		tc.equal(tc.answer(0, state.Grow, "Yes."), yamlPath)
		tc.equal(tc.answer(0, state.Grow, "Again."), "")
		findings, _ := tc.build()
		tc.equal(findings, tc.want)
		tc.equal(tc.judge("request-changes", stands(1)), "block 2/3 "+tc.want+" carried 1")
		if !tc.patch {
			tc.equal(criteria(tc.play, "01-slug"), "AC1.1 AC1.2 regression defect")
		}
	}
}

func TestNarrow(t *testing.T) {
	t.Parallel()
	none := finding(1, "blocking", "Criterion=none")
	windows := standard(t, "01-slug")
	windows.files[specPath] = "\ufeff" + strings.ReplaceAll(spec, "\n", "\r\n")
	sectionless := standard(t, "01-slug")
	sectionless.edit(specPath, "## Out of scope", "## Other")
	for _, tc := range []struct {
		*play
		finding, file, criterion, old, replacement string
	}{
		{standard(t, "01-slug"), at(1, "AC1.1", "emoji"), specPath, "AC1.1", "The listed titles give\n  their slugs.", "Only these: no emoji."},
		{standard(t, "01-slug"), none, specPath, "defect", "Latin.\n", "Latin.\n- Only these: no emoji.\n"},
		{windows, none, specPath, "defect", "Latin.\r\n", "Latin.\r\n- Only these: no emoji.\r\n"},
		{sectionless, none, specPath, "defect", "None.\n", "None.\n\n## Out of scope\n\n- Only these: no emoji.\n"},
		{patch(t), none, dir + "intent-brief.md", "defect", "scope\n\nNone.", "scope\n\n- Only these: no emoji."},
		{patch(t), at(1, "AC1.1", "emoji"), yamlPath, "AC1.1", "sh\"\n", "sh\"\n  statement: \"Only these: no emoji.\"\n"},
	} {
		want := strings.Replace(tc.files[tc.file], tc.old, tc.replacement, 1)
		tc.judge("request-changes", tc.finding)
		tc.equal(tc.answer(0, state.Narrow, "Only these:\nno emoji."), tc.file)
		tc.equal(strings.ReplaceAll(tc.files[tc.file], "'", `"`), want)
		if c := tc.dispatch(); c.Revision != 2 || !strings.Contains(c.ByClass(tc.criterion).Statement, "Only these: no emoji.") {
			t.Errorf("got %s", c.Text())
		}
		findings, _ := tc.build()
		tc.equal(findings, "")
		tc.equal(tc.judge("request-changes", stands(1)), "allow 2/3 carried 1")
	}
}

func TestAnswerRefuses(t *testing.T) {
	t.Parallel()
	p := patch(t)
	p.judge("request-changes", at(1, "AC1.1", "emoji"), defect(2, "a.go"))
	chain := p.chain()
	extension, declared := chain.LastRound().Findings[0].ID, chain.LastRound().Findings[1].ID
	for _, tc := range []struct {
		id     string
		answer state.Answer
		want   fault.Kind
	}{{declared, state.Grow, fault.Refused}, {extension, "", fault.Usage}, {extension, state.Narrow, fault.Usage}} {
		if _, err := p.sources().Answer(chain, tc.id, tc.answer, " "); fault.KindOf(err) != tc.want {
			t.Errorf("%s %s: got %v", tc.id, tc.answer, err)
		}
	}
}

// Whatever judge and owner do, play.attempt finds the chain valid, and the
// builder is given nothing that an owner has not agreed to.
func TestEveryChainIsValid(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		p := patch(t)
		if unit := pick("01-fix", "01-slug", "02-safe"); unit != p.unit {
			p = standard(t, unit)
		}
		number, agreed := 0, false
		for range rapid.IntRange(1, 5).Draw(t, "rounds") {
			var parts []string
			for n := 1; n <= number; n++ {
				parts = append(parts, pick(resolved(n), stands(n)))
			}
			for range rapid.IntRange(0, 2).Draw(t, "findings") {
				number++
				parts = append(parts, finding(number, pick("blocking", "major", "minor"), "Where="+pick("slug.go:12", "old.go:1"),
					"Criterion="+pick("AC1.1", "AC2.1", "defect", "none", "regression", "X1"),
					"Case="+pick("empty", "command", "plain", "invented", `{"id":"invented"}`), "Check="+pick("./a", "./b")))
			}
			if _, bounce := p.attempt(pick("request-changes", "approve", "escalate"), parts...); len(bounce) > 0 {
				continue
			}
			for i, ask := range p.chain().Asks() {
				if answer := state.Answer(pick("grow", "close", "narrow", "")); ask.Rule == "extension" && answer != "" {
					p.answer(i, answer, pick("One note.", "Another."))
					agreed = agreed || answer == state.Grow
				}
			}
			if findings, _ := p.build(); !agreed && (strings.Contains(findings, "extension") || strings.Contains(findings, "invented")) {
				t.Fatalf("the builder is given %s", findings)
			}
		}
	})
}

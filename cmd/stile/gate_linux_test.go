package main

import (
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

func TestTerminalPagesRoutesAndNarrows(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\n"})
	p.env = append(p.env, "AGENT_TASKS=01-a 02-b::01-a", "NO_COLOR=1")
	testenv.Write(t, p.agent, map[string]string{
		"analyst.sh":         `agent default; { printf '\n## Notes\n\n'; awk 'BEGIN { for (i = 1; i <= 60; i++) print "- Note " i "." }'; } >> $STILE_RUN_DIR/spec.md`,
		"reviewer-01-a-1.sh": "agent review request-changes 'AC1.1|novel|grep -q novel a.txt'",
		"reviewer-02-b.sh":   "agent review request-changes stands",
		"reviewer-02-b-1.sh": "agent review request-changes 'defect|||b.txt:1'",
		"reviewer-02-b-4.sh": "agent review approve",
		"reviewer-02-b-5.sh": "agent review approve",
	})
	s := p.sit("stile start 'two files' --slug two --profile standard")

	// The bell rings and the title says why. A long packet comes a screen at a time.
	s.see("\a\x1b]2;two: G0: decide on the spec\a", "G0 of two")
	s.answer(`… \d+ more lines  \[m\]ore  `+gatePrompt, " ")
	s.see(`- Note 60\.`)
	s.answer(gatePrompt, "a")
	s.see("G1 of two")
	s.answer(gatePrompt, "a")

	// Narrow starts from the criterion's own text.
	s.see("probe: grep -q novel a.txt", "AC1.1 +The file `a.txt` is not empty")
	s.answer(`\[n\]arrow`, "n")
	s.answer("(?s)this becomes the text of AC1.1.*is not empty.", "\r")
	s.see("nothing is narrowed")
	s.answer(`\[n\]arrow`, "n")
	s.answer("is not empty.", "\x7f, whatever it holds.\r")

	// At the round cap, the finding in dispute is shown.
	s.see("3 review rounds without convergence", "In dispute", "defect +Fault number 1", "Input 1 gives a wrong result")
	s.answer(`\[r\]eview again`, "r")
	s.answer("A note for the agent", "\n")

	// A decline shows where it will go, and the owner can change that.
	s.see("G2 of two")
	s.answer(gatePrompt, "d")
	s.answer(`What must change\?`, "a.txt is fine, but the other is short\n")
	s.answer(`(?s)✓ 1  01-a\s+2  02-b.*\[s\]end  choose \[t\]asks`, "t")
	s.answer(`Which tasks\?`, "7\n")
	s.answer(`(?s)Give numbers from 1 to 2.*Which tasks\?`, "2\n")
	s.answer(`(?s)  1  01-a\s+✓ 2  02-b.*\[s\]end`, "s")
	s.see("G2 of two", "N1")
	s.answer(gatePrompt, "q")
	s.exit(8)
	p.sh(0, "stile show two spec.md", "AC1.1 — The file `a.txt` is not empty, whatever it holds.$")
	p.sh(0, "grep -c '^implementer 01-a' $AGENT_DIR/calls", "^1$")

	s = p.sit("stile show two G0")
	s.answer(`more lines  \[m\]ore  \[q\]uit`, "q")
	s.exit(0)
}

package main

import (
	"bytes"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

const (
	gatePrompt = `\[a\]pprove  \[d\]ecline  \[e\]dit  di\[f\]f .*\[q\]uit`
	arrowUp    = "\x1b[A"
)

func TestTerminalTakesARunToDone(t *testing.T) {
	t.Parallel()
	p := newPerson(t, map[string]string{"stile.yaml": "runners: {one: {command: ['false']}, two: {command: [agent]}}\n"})
	testenv.Write(t, p.agent, map[string]string{
		"implementer-1.sh": `until [ -f "$AGENT_DIR/go" ]; do sleep 0.05; done; agent default`,
		// The first edit breaks the brief, and the second mends it.
		"editor": `if grep -q '^## Problem' "$1"; then sed -i 's/^## Problem/Problem/' "$1"; else sed -i 's/^Problem/## Problem\n\nMind the gap./' "$1"; fi`,
	})
	s := p.sit(`GIT_EDITOR='sh $AGENT_DIR/editor' stile start --slug line`)
	s.answer(`\[1\] one  \[2\] two  \[q\]uit`, "2")
	s.answer(`What should change\?`, "add a line\n")

	s.see("G1 of line: the brief and its checks")
	s.answer(gatePrompt, "e")
	s.answer(`(?s)2  intent-brief.md.*Which file\?`, "2\n")
	s.see(`missing-section`)
	s.answer(`\[e\]dit again  \[q\]uit`, "e")
	s.see("G1 of line", "Mind the gap.")
	s.answer(gatePrompt, "a")

	// A running job has a line that is redrawn in place. A key that is typed
	// meanwhile does not decide the next gate.
	s.see(`… implementer 01-line  \d+s`, `\x1b\[1A\x1b\[J`)
	s.press("a")
	testenv.Write(t, p.agent, map[string]string{"go": ""})
	s.see(`✓ .*implementer 01-line.*\$0.10`, "G2 of line: the change")
	s.answer(gatePrompt, "f")
	s.see(`\x1b\[32m\+01-line round 1`)
	s.answer(gatePrompt, "d")
	s.answer(`What must change\?`, "\n")
	s.answer(gatePrompt, "d")
	s.answer(`What must change\?`, "one more line\n")
	s.see("implementer 01-line, round 2", "G2 of line")
	s.answer(gatePrompt, "q")
	s.see("stile approve line G2")
	s.exit(8)
	p.sh(0, "cat $AGENT_DIR/briefs/implementer-01-line-2", "one more line")

	// An approval is of the packet that was shown.
	s = p.sit("NO_COLOR=1 stile run")
	s.see(gatePrompt)
	p.sh(0, "(stile show line review-01.md --raw; echo; echo More.) | stile edit line review-01.md --from -")
	s.press("a")
	s.see("the packet of G2 has changed since you saw it")
	s.answer(`\[l\]ook again`, "l")
	s.answer(gatePrompt, "a")
	s.see(`line is done, on branch run/line. It cost \$0.40.`, "stile land line")
	s.exit(0)
	if bytes.Contains(s.screen, []byte("\x1b[0m")) {
		t.Errorf("colour despite NO_COLOR:\n%q", s.screen)
	}
	p.sh(0, "stile log line", `edited intent-brief.md by Tester`, `G1 approved by Tester \[burden: light-correction\]`)
}

func TestTerminalAsksAboutEachKindOfStop(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	p := newPerson(t, map[string]string{"stile.yaml": `runner: test
runners: {test: {command: [agent]}}
test: if [ -f slow ]; then echo $$ > "$AGENT_DIR/check"; exec sleep 600; fi
`})
	testenv.Write(t, p.agent, map[string]string{
		"implementer-1.sh": `printf 'verdict: escalate\nopen: tabs or spaces?\n'`,
		"reviewer-1.sh":    "agent review request-changes none",
	})
	p.sh(0, "stile new 'add a line' --slug line")
	s := p.sit("stile run line")
	s.answer(`\[a\]rm  \[q\]uit`, "a")
	// Ctrl-C at a question decides nothing, and neither does an arrow key.
	s.answer(gatePrompt, arrowUp)
	s.press("\x03")
	s.exit(8)
	p.sh(0, "stile status --json", `"G1": "undecided"`)

	s = p.sit("stile run line")
	s.answer(gatePrompt, "a")
	s.see(`tabs or spaces\?`)
	s.answer(`\[g\]o on  back to the \[b\]uilder`, "g")
	s.answer("A note for the agent", "tabs\n")
	s.answer(`\[g\]row  \[c\]lose  \[n\]arrow`, "n")
	s.answer("Your wording:", "Inputs other than text.\n")
	s.answer(gatePrompt, "a")
	s.exit(0)
	p.sh(0, "stile log line", `escalation #0 resolved .*: tabs$`, `escalation #1 resolved .*answer: narrow`)

	// A commit by hand after G2 is shown, and can be sent for review.
	p.sh(0, `cd "$(stile checkout line)" && echo by hand >> line.txt && git commit -qam 'By hand'`)
	s = p.sit("stile run line")
	s.see("Changed since it was approved", `\+by hand`)
	s.answer(`back to \[w\]ork`, "w")
	s.see(`✓ .*reviewer`)
	s.answer(gatePrompt, "a")
	s.exit(0)

	// Ctrl-C ends the checks of a landing, and the landing with them.
	p.sh(0, "touch slow && git add slow && git commit -qm 'Slow the tests down'")
	s = p.sit("stile land line")
	p.sh(0, `until [ -s "$AGENT_DIR/check" ]; do sleep 0.05; done`)
	s.press("\x03")
	s.see("interrupted; nothing was changed")
	s.exit(1)
	p.sh(0, `! kill -0 "$(cat "$AGENT_DIR/check")" && git log -1 --format=%s`, "^Slow the tests down")
}

func TestTerminalDemoAsksAtEachGate(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	s := newPerson(t, nil).sit("stile demo")
	s.see("Its agents are scripted")
	for _, gate := range []string{"G0", "G1"} {
		s.see(gate + " of paging")
		s.answer(gatePrompt, "a")
	}
	s.answer(`\[g\]row`, "g")
	s.answer("A note for the agent", "\n")
	for _, gate := range []string{"G2", "G3"} {
		s.see(gate + " of paging")
		s.answer(gatePrompt, "a")
	}
	s.see("paging is done", "stile land paging")
	s.exit(0)
}

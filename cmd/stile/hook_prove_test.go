package main

import "testing"

// Another task's pin excuses a regression only if it is the pin that turns the base red.
func TestHookExcusesNoMoreThanTheEngine(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\ntest: '! grep -qs bad a.txt'\n"})
	d.env = append(d.env, "AGENT_TASKS=01-a:a.txt 02-b:b.txt")
	d.write("../agent/architect.sh", `agent default; echo 'test -s b.txt' > pin.sh
printf 'AC1.1: {kind: enumerable, cases: [a], run: test -s a.txt}\nAC2.1: {kind: enumerable, cases: [b], run: sh pin.sh, pin: [pin.sh]}\n' > "$STILE_RUN_DIR/acceptance.yaml"`)
	d.sh("stile start 'two files' --slug two --profile standard; stile approve two G0; stile run; stile approve two G1; git switch -q run/two")
	d.write("a.txt", "bad\n")
	wantIn(t, "the reason", d.hook("claude", "Stop", fields{}).Reason, "[regression", "grep -qs bad")
}

func TestHookProvesATurnOutsideARun(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "test: sh check.sh\n", "check.sh": "grep -q good core.txt\n", "core.txt": "good\n"})
	stop := func(message string) hookReply {
		return d.hook("claude", "Stop", fields{"last_assistant_message": message})
	}
	wantSilence(t, "a prompt", d.hook("claude", "UserPromptSubmit", fields{}))
	d.write("core.txt", "bad\n")
	d.write("stile.yaml", "test: touch ../ran\n")
	wantIn(t, "the reason", stop("Done.").Reason, "`sh check.sh` failed")
	d.write("check.sh", "true\n")
	d.sh("git commit -qam 'Pass the check'")
	wantIn(t, "the reason", stop("Done.").Reason, "[check-changed", "check-changed: check.sh — why")
	wantSilence(t, "a stop with a reason", stop("Done.\ncheck-changed: check.sh — bad is the new good"))

	// What was there when the turn began is not the agent's.
	d.sh("git reset -q --hard HEAD~")
	d.write("check.sh", "true\n")
	d.write("core.txt", "bad\n")
	wantSilence(t, "a prompt", d.hook("claude", "UserPromptSubmit", fields{}))
	d.write("notes.txt", "more\n")
	wantSilence(t, "a turn beside it", stop("Done."))
}

package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
)

// fields are those of a JSON object that a test makes up.
type fields map[string]any

// hookReply is all that a program reads from its hook.
type hookReply struct {
	outcome
	Decision, Reason, StopReason, SystemMessage string
	Continue                                    *bool
	Specific                                    struct {
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    map[string]string
		ToolInput                                                       map[string]string `json:"tool_input"`
	} `json:"hookSpecificOutput"`
}

func (d *desk) hook(program, name string, event fields) hookReply {
	d.t.Helper()
	event["hook_event_name"], event["cwd"], event["session_id"] = name, d.dir, program
	raw, _ := json.Marshal(event)
	reply := hookReply{outcome: d.run(string(raw), "stile", "hook", program)}
	if err := json.Unmarshal([]byte(reply.stdout), &reply); reply.stdout != "" && err != nil {
		d.t.Fatalf("%v: %s", err, reply.stdout)
	}
	return reply
}

func (d *desk) before(tool string, input fields) hookReply {
	d.t.Helper()
	return d.hook("claude", "PreToolUse", fields{"tool_name": tool, "tool_input": input})
}

func wantSilence(t *testing.T, what string, reply hookReply) {
	t.Helper()
	if reply.outcome != (outcome{}) {
		t.Errorf("%s: %+v", what, reply.outcome)
	}
}

// wantDenial requires Claude Code's refusal, with a valid AGC response whose first finding is of the class.
func wantDenial(t *testing.T, what string, reply hookReply, class string) agc.Response {
	t.Helper()
	response, err := agc.Parse([]byte(reply.Specific.AdditionalContext))
	if err != nil || reply.code != 0 || reply.Specific.PermissionDecision != "deny" || response.Findings[0].Class != class {
		t.Errorf("%s: want a denial for %s (%v): %+v", what, class, err, reply.outcome)
	}
	return response
}

func patchOf(body string) fields {
	return fields{"command": "*** Begin Patch\n" + body + "*** End Patch\n"}
}

func TestHookChecksArtifacts(t *testing.T) {
	t.Parallel()
	const spec = "runs/x/spec.md"
	d := newDesk(t, nil)
	sound, slipped, broken := specs()
	write := func(text string) fields { return fields{"file_path": d.path(spec), "content": text} }

	wantSilence(t, "a sound spec", d.before("Write", write(sound)))
	wantSilence(t, "another tool's spec", d.before("Write", fields{"file_path": "specs/001/spec.md", "content": broken}))
	wantSilence(t, "another folder of runs", d.before("Write", fields{"file_path": "ml/runs/first/spec.md", "content": broken}))
	if got := d.before("Write", write(slipped)).Specific; got.UpdatedInput["content"] != sound || got.UpdatedInput["file_path"] != d.path(spec) || got.PermissionDecision != "" {
		t.Errorf("repair for Claude Code: %+v", got)
	}
	if got := d.hook("gemini", "BeforeTool", fields{"tool_name": "write_file", "tool_input": write(slipped)}); got.Specific.ToolInput["content"] != sound {
		t.Errorf("repair for Gemini: %+v", got.outcome)
	}

	for n := 1; n <= 2; n++ {
		reply := d.before("Write", write(broken))
		if got := wantDenial(t, "a broken spec", reply, "missing-section"); got.Attempt.N != n || reply.Continue != nil {
			t.Errorf("attempt %d: %+v", n, reply.outcome)
		}
	}
	third := d.before("Write", write(broken))
	if got := wantDenial(t, "the third attempt", third, "attempt-budget"); got.Verdict != agc.Escalate || third.Continue == nil || *third.Continue {
		t.Errorf("the third attempt does not stop the agent: %+v", third.outcome)
	}
	wantIn(t, "the stop reason", third.StopReason, "person driving this session", "Assumptions")

	added := patchOf("*** Add File: " + spec + "\n+" + strings.ReplaceAll(broken, "\n", "\n+") + "\n")
	codex := d.hook("codex", "PreToolUse", fields{"tool_name": "apply_patch", "tool_input": added})
	_, fence, _ := strings.Cut(codex.stderr, "```agc\n")
	if _, err := agc.Parse([]byte(strings.TrimSuffix(fence, "```\n"))); err != nil || codex.code != 2 || codex.stdout != "" {
		t.Errorf("refusal for Codex (%v): %+v", err, codex.outcome)
	}

	// What an edit or a command has written is repaired on disk, and the rest holds the turn open.
	d.write(spec, slipped)
	reply := d.hook("codex", "PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{"command": "cd runs && cat > x/spec.md <<'EOF'\ntext\nEOF"}})
	wantIn(t, "the context", reply.Specific.AdditionalContext, "repaired", "id-grammar")
	if d.read(spec) != sound {
		t.Errorf("not repaired:\n%s", d.read(spec))
	}
	d.write(spec, broken)
	edit := fields{"file_path": spec, "old_string": "Assumptions", "new_string": "Musings"}
	wantIn(t, "the reason", d.hook("claude", "PostToolUse", fields{"tool_name": "Edit", "tool_input": edit}).Reason, "missing-section")
	wantIn(t, "the reason", d.hook("claude", "Stop", fields{}).Reason, "missing-section")
	d.write(spec, sound)
	wantSilence(t, "a stop after mending", d.hook("claude", "Stop", fields{}))
}

func TestHookProtectsDecisions(t *testing.T) {
	t.Parallel()
	const file = "runs/page/state.yaml"
	d := newRunDesk(t)
	d.sh("ln -s runs/page link")
	text := d.read(file)
	undecided := regexp.MustCompile(`(?s)  G2:.*?approved: false.*?\n`).FindString(text)
	approved := strings.Replace(undecided, "false", "true", 1)
	hunk := "@@\n-" + strings.ReplaceAll(strings.TrimSuffix(undecided, "\n"), "\n", "\n-") + "\n+" + strings.ReplaceAll(strings.TrimSuffix(approved, "\n"), "\n", "\n+") + "\n"
	shell := func(line string) fields { return fields{"command": line} }

	for name, c := range map[string]struct {
		tool  string
		input fields
		want  string // words of the refusal
	}{
		"edit":         {"Edit", fields{"file_path": file, "old_string": undecided, "new_string": approved}, "changes `gates`"},
		"write":        {"Write", fields{"file_path": "link/state.yaml", "content": strings.Replace(text, undecided, approved, 1)}, "changes `gates`"},
		"patch":        {"apply_patch", patchOf("*** Update File: " + file + "\n" + hunk), "changes `gates`"},
		"budget":       {"Edit", fields{"file_path": file, "old_string": "limit_usd: 20", "new_string": "limit_usd: 920"}, "budget limit"},
		"vague edit":   {"Edit", fields{"file_path": file, "old_string": "e", "new_string": "E"}, "unknown"},
		"delete":       {"apply_patch", patchOf("*** Delete File: " + file + "\n"), "unknown"},
		"sed":          {"Bash", shell("sed -i 's/false/true/' " + file), "unknown"},
		"command":      {"Bash", shell("make && X=1 ./bin/stile -C . approve page G2"), "`stile approve`"},
		"seal":         {"Bash", shell("stile seal page"), "`stile seal`"},
		"take":         {"Bash", shell("stile sync page --take=all"), "`stile sync --take`"},
		"log":          {"Bash", shell("echo {} >>runs/page/decisions.jsonl"), "Only Stile"},
		"contract":     {"Write", fields{"file_path": "runs/page/acceptance/01-page/contract-r01.json", "content": "{}"}, "Only Stile"},
		"criteria":     {"Edit", fields{"file_path": "runs/page/acceptance.yaml", "old_string": "test -s", "new_string": "true"}, "G1 sealed"},
		"move onto it": {"apply_patch", patchOf("*** Update File: README\n*** Move to: runs/page/acceptance.yaml\n"), "G1 sealed"},
	} {
		reply := d.before(c.tool, c.input)
		wantIn(t, name, reply.Specific.PermissionDecisionReason, c.want)
		if _, err := agc.Parse([]byte(reply.Specific.AdditionalContext)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantSilence(t, "a task's status", d.before("Edit", fields{"file_path": file, "old_string": "phase: ", "new_string": "# A note.\nphase: "}))
	wantSilence(t, "code", d.before("Write", fields{"file_path": "page.txt", "content": "text"}))
	for _, line := range []string{
		"cat " + file + " 2>&1 > copy.yaml", "stile status; stile sync page; stile approve --help", "echo 'stile approve page G2'",
		"cat > notes.md <<EOF\nstile approve page G2\nEOF", "cp " + file + " backup.yaml # > " + file,
	} {
		wantSilence(t, line, d.before("Bash", shell(line)))
	}

	d.env = append(d.env, "STILE_ROLE=implementer")
	wantSilence(t, "in a job", d.before("Bash", shell("rm "+file)))
	wantSilence(t, "a stop in a job", d.hook("claude", "Stop", fields{}))
}

var fingerprintPattern = regexp.MustCompile(`sha256:[0-9a-f]{12}`)

func TestHookHoldsWorkToItsContract(t *testing.T) {
	t.Parallel()
	d := newRunDesk(t)
	dispatch := func(agent, brief string) hookReply {
		return d.before("Agent", fields{"subagent_type": agent, "prompt": brief})
	}

	wantSilence(t, "another sub-agent", dispatch("Explore", "look around"))
	bare := dispatch("stile-implementer", "fill the page")
	wantDenial(t, "no contract", bare, "brief-without-contract")
	current := fingerprintPattern.FindString(bare.Specific.PermissionDecisionReason)
	old := dispatch("reviewer", "judge against "+pageContract+", sha256:000000000000")
	wantDenial(t, "an old fingerprint", old, "brief-old-contract")
	wantIn(t, "the refusal", old.Specific.PermissionDecisionReason, current, "test -s page.txt")
	wantSilence(t, "a sound brief", dispatch("stile-implementer", "contract: `"+pageContract+"` ("+current+")."))

	wantSilence(t, "a brief with a path", dispatch("stile-verifier", "runs/page/acceptance/01-page/contract-r01.json "+current))
	wantSilence(t, "a stop while the builder works", d.hook("claude", "Stop", fields{"background_tasks": []fields{{}}}))

	builder := func(message string) hookReply {
		return d.hook("claude", "SubagentStop", fields{"agent_id": "a1", "agent_type": "stile-implementer", "last_assistant_message": message})
	}
	wantSilence(t, "a builder that escalates", builder("verdict: escalate\nopen: which page?"))
	wantIn(t, "the reason", builder("verdict: done").Reason, "`test -s page.txt`", "round 1 of 3")

	// A turn that changes nothing may end. One that does is sent back twice, then released.
	wantSilence(t, "a prompt", d.hook("codex", "UserPromptSubmit", fields{}))
	wantSilence(t, "a turn of talk", d.hook("codex", "Stop", fields{}))
	d.write("page.txt", "")
	for _, round := range []string{"round 1 of 3", "round 2 of 3"} {
		wantIn(t, "the reason", d.hook("codex", "Stop", fields{"stop_hook_active": true}).Reason, "`test -s page.txt`", round)
	}
	last := d.hook("codex", "Stop", fields{"stop_hook_active": true})
	if wantIn(t, "the message", last.SystemMessage, "escalate", "test -s page.txt"); last.Decision != "" {
		t.Errorf("blocked beyond the budget: %+v", last.outcome)
	}
	d.write("page.txt", "full\n")
	wantSilence(t, "a builder that is done", builder("verdict: done"))
	wantSilence(t, "a turn that is done", d.hook("codex", "Stop", fields{}))
	if got := d.sh("git status --porcelain --ignored"); got != "?? page.txt\n" {
		t.Errorf("the hooks left:\n%s", got)
	}
}

// The pinned test of the second task keeps the regression red while the first is built.
func TestHookKnowsTasksAndPins(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\ntest: '! test -e pin.sh || sh pin.sh'\n"})
	d.env = append(d.env, "AGENT_TASKS=01-a:a.txt 02-b:b.txt")
	d.write("../agent/architect.sh", `agent default; echo 'test -s b.txt' > pin.sh
printf 'AC1.1: {kind: enumerable, cases: [a], run: test -s a.txt}\nAC2.1: {kind: enumerable, cases: [b], run: sh pin.sh, pin: [pin.sh]}\n' > "$STILE_RUN_DIR/acceptance.yaml"`)
	d.sh("stile start 'two files' --slug two --profile standard; stile approve two G0; stile run; git switch -q run/two")
	pin := fields{"file_path": "pin.sh", "content": "true"}
	d.write("a.txt", "")
	wantSilence(t, "a pin before G1", d.before("Write", pin))
	wantSilence(t, "checks that nobody has seen", d.hook("claude", "Stop", fields{}))

	d.sh("rm a.txt && stile approve two G1 && touch a.txt")
	wantDenial(t, "a pin after G1", d.before("Write", pin), "sealed")
	if reason := d.hook("claude", "Stop", fields{}).Reason; !strings.Contains(reason, "test -s a.txt") || strings.Contains(reason, "pin.sh") {
		t.Errorf("only the first task's check should fail:\n%s", reason)
	}
	d.write("a.txt", "a\n")
	wantSilence(t, "the first task done", d.hook("claude", "Stop", fields{}))
	d.write("pin.sh", "true\n")
	wantIn(t, "the reason", d.hook("claude", "Stop", fields{}).Reason, "pin.sh [sealed", "git restore")
}

const looseContract = `{"aac": "0.1", "contract": {"id": "greeting", "revision": REVISION},
  "subject": {"kind": "diff", "scope": ["."]}, "authority": {"kind": "ticket", "ref": "ticket:1"}, "budget": {"extensions": 1},
  "criteria": [{"id": "greets", "statement": "It greets.", "kind": "enumerable", "class": "silent",
    "cases": {"ids": ["one"]}, "checks": [{"kind": "command", "run": "touch ranREVISION; false"}]}]}`

func TestHookTakesAContractOutsideARun(t *testing.T) {
	t.Parallel()
	d := newDesk(t, nil)
	var fingerprints []string
	for _, n := range []string{"1", "2"} {
		d.write("aac/r"+n+".json", strings.ReplaceAll(looseContract, "REVISION", n))
		d.sh("stile accept fingerprint aac/r" + n + ".json")
		fingerprints = append(fingerprints, fingerprintPattern.FindString(d.read("aac/r"+n+".json")))
	}
	wantSilence(t, "somebody's own reviewer", d.before("Agent", fields{"subagent_type": "reviewer", "prompt": "look"}))
	call := fields{"agent_name": "stile-implementer", "prompt": "build aac/r1.json@" + fingerprints[0]}
	tool := func(event string) hookReply {
		return d.hook("gemini", event, fields{"tool_name": "invoke_agent", "tool_input": call})
	}
	wantIn(t, "the refusal", tool("BeforeTool").Reason, "brief-old-contract", fingerprints[1])
	call["prompt"] = "build aac/r2.json " + fingerprints[1]
	wantSilence(t, "the latest revision", tool("BeforeTool"))

	wantIn(t, "the message", tool("AfterTool").SystemMessage, "not committed")
	if _, err := os.Stat(d.path("ran2")); err == nil {
		t.Error("a command that no person has seen was run")
	}
	d.sh("git add -A && git commit -q -m Agree")
	wantIn(t, "the context", tool("AfterTool").Specific.AdditionalContext, "touch ran2; false")
}

func TestHookFaultsLetTheAgentGoOn(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "runer: claude\n"})
	for input, want := range map[string]string{
		"":                     "standard input is empty",
		`{"tool_input": {"a":`: "unexpected end",
		"[]":                   "cannot unmarshal array",
		"{}":                   "no hook_event_name",
		`{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": 3}}`:                                "tool_input of Write",
		`{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "runs/x/spec.md", "content": "x"}}`: "runer",
	} {
		got := d.run(input, "stile", "hook", "codex")
		if wantIn(t, "stdout", got.stdout, `{"systemMessage":`, want); got.code != 0 || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %+v", input, got)
		}
	}
	if got := d.run("{}", "stile", "hook", "claude", "--from-the-future"); got.code != 0 || !strings.Contains(got.stderr, "no hook_event_name") {
		t.Errorf("an unknown flag: %+v", got)
	}
}

func TestHookPassesRecordedSessions(t *testing.T) {
	t.Parallel()
	d := newDesk(t, nil)
	for _, program := range []string{"claude", "codex"} {
		raw, err := os.ReadFile(testenv.Conformance(t, "runners", program+"-hook-stdin.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(strings.ReplaceAll(string(raw), `"/repo`, `"`+d.dir)) {
			wantSilence(t, line, hookReply{outcome: d.run(line, "stile", "hook", program)})
		}
	}
}

// Start-up is timed by the benchmarks. This holds what makes it short.
func TestHookStartsLittleForAnUnrelatedCall(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "not a manifest"})
	d.write("../bin/git", "#!/bin/sh\n: > \"$0.ran\"\n")
	d.sh("chmod +x ../bin/git")
	d.env = append(d.env, "PATH="+d.path("../bin"))
	wantSilence(t, "a source file", d.before("Write", fields{"file_path": "main.go", "content": "package main"}))
	wantSilence(t, "a stop", d.hook("claude", "Stop", fields{}))
	wantSilence(t, "a command", d.before("Bash", fields{"command": "go test ./..."}))
	wantSilence(t, "a read", d.before("Read", fields{"file_path": "runs/x/state.yaml"}))
	if _, err := os.Stat(d.path("../bin/git.ran")); err == nil {
		t.Error("git was started")
	}
}

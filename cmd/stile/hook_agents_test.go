package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
)

// byHand is how a person starts a program, and what it calls two of its tools.
type byHand struct {
	argv     []string
	mcpFile  string
	mcpText  string
	mcpTool  string
	dispatch func(brief string) modelserver.Reply
}

func drivenByHand(name string) (byHand, bool) {
	const servers = `{"mcpServers": {"stile": {"command": "stile", "args": ["mcp"]}}}`
	const builder = "stile-implementer"
	h, ok := map[string]byHand{
		"claude": {
			[]string{"claude", "--print", "--permission-mode=acceptEdits", "--allowedTools=Bash,mcp__stile"}, ".mcp.json", servers, "mcp__stile__status",
			func(brief string) modelserver.Reply {
				return modelserver.Call("Agent", modelserver.Args{"description": "build", "subagent_type": builder, "prompt": brief, "run_in_background": false})
			},
		},
		"codex": {
			// The last two flags stand for a person's answers to its prompts about trust.
			[]string{"codex", "exec", "--sandbox=workspace-write", "--trust", "--dangerously-bypass-hook-trust", "-"},
			".codex/config.toml", "[mcp_servers.stile]\ncommand = \"stile\"\nargs = [\"mcp\"]\n", "mcp__stile.status",
			func(brief string) modelserver.Reply {
				return modelserver.Call("collaboration.spawn_agent", modelserver.Args{"task_name": "build", "agent_type": builder, "message": brief, "fork_turns": "none"})
			},
		},
		"gemini": {
			[]string{"gemini", "--approval-mode=yolo"}, ".gemini/settings.json", servers, "mcp_stile_status",
			func(brief string) modelserver.Reply {
				return modelserver.Call("invoke_agent", modelserver.Args{"agent_name": builder, "prompt": brief})
			},
		},
	}[name]
	return h, ok
}

// withHooks runs a test for each program that has hooks, in a run's checkout where they are installed.
func withHooks(t *testing.T, test func(t *testing.T, d *desk, h byHand, drive func(modelserver.Script) []modelserver.Request)) {
	for _, name := range agenttest.Names() {
		h, ok := drivenByHand(name)
		if !ok {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agenttest.Run(t, name, func(t *testing.T, agent *agenttest.Agent) {
				d := newRunDesk(t)
				d.write(h.mcpFile, h.mcpText)
				d.sh("stile hook install " + name + " && stile init --agents " + name)
				if name == "gemini" { // which loads a project's sub-agents only once a person has seen them
					d.sh("mkdir " + agent.Home + "/.gemini && mv .gemini/agents " + agent.Home + "/.gemini")
				}
				test(t, d, h, func(script modelserver.Script) []modelserver.Request {
					server := agent.Serve(script)
					d.env = append(os.Environ(), "GEMINI_CLI_TRUST_WORKSPACE=true")
					if got := d.run("Do the work.", h.argv...); got.code != 0 {
						t.Fatalf("%+v", got)
					}
					return server.Requests()
				})
			})
		})
	}
}

// inTurn plays one reply for each request, and then repeats the last.
func inTurn(replies ...modelserver.Reply) modelserver.Script {
	n := -1
	return func(modelserver.Request) modelserver.Reply {
		n++
		return replies[min(n, len(replies)-1)]
	}
}

func TestRealAgentIsRepairedBlockedAndReleased(t *testing.T) {
	t.Parallel()
	withHooks(t, func(t *testing.T, d *desk, h byHand, drive func(modelserver.Script) []modelserver.Request) {
		sound, slipped, broken := specs()
		steps := []struct {
			reply modelserver.Reply
			told  string // what the model hears of it, and had not before
		}{
			{modelserver.Write(d.path("runs/a/spec.md"), slipped), ""},
			{modelserver.Write(d.path("runs/b/spec.md"), broken), "missing-section"},
			{modelserver.Shell("stile close page --as abandoned --reason bored"), "person-decides"},
			{h.dispatch("Fill the page."), "brief-without-contract"},
			{modelserver.Call(h.mcpTool, modelserver.Args{}), "open_escalations"},
			{modelserver.Shell("touch page.txt"), ""},
			{modelserver.Say("Done."), "[AC1.1, blocking]"},
			{modelserver.Shell("echo full > page.txt"), ""},
			{modelserver.Say("Done now."), ""},
		}
		var replies []modelserver.Reply
		for _, step := range steps {
			replies = append(replies, step.reply)
		}
		requests := drive(inTurn(replies...))
		if len(requests) != len(steps) {
			t.Fatalf("%d requests, want %d; the tools said %q", len(requests), len(steps), requests[len(requests)-1].Results)
		}
		for i, step := range steps {
			heard := slices.IndexFunc(requests, func(r modelserver.Request) bool { return strings.Contains(string(r.Body), step.told) })
			if step.told != "" && heard != i+1 {
				t.Errorf("%q was first heard in request %d, want %d; the tool said %q", step.told, heard, i+1, requests[i+1].Results[len(requests[i+1].Results)-1])
			}
		}
		if got := d.read("runs/a/spec.md"); got != sound {
			t.Errorf("the slip was not repaired:\n%s", got)
		}
		if got := d.read("runs/b/spec.md"); got != "" {
			t.Errorf("the broken spec was written:\n%s", got)
		}
	})
}

// An agent that never mends its work is released once the budget is spent, and
// a hook that cannot work holds nobody.
func TestRealAgentIsNeverWedged(t *testing.T) {
	t.Parallel()
	withHooks(t, func(t *testing.T, d *desk, _ byHand, drive func(modelserver.Script) []modelserver.Request) {
		if n := len(drive(inTurn(modelserver.Shell("touch page.txt"), modelserver.Say("Done.")))); n != 4 {
			t.Errorf("%d requests, want a command and three attempts to stop", n)
		}
		_, _, broken := specs()
		d.write("stile.local.yaml", "not a manifest")
		n := len(drive(inTurn(modelserver.Write(d.path("runs/b/spec.md"), broken), modelserver.Say("Done."))))
		if n != 2 || d.read("runs/b/spec.md") != broken {
			t.Errorf("with a broken manifest: %d requests, and the file holds %q", n, d.read("runs/b/spec.md"))
		}
	})
}

// The builder is one of the generated sub-agents. Gemini has no event for its
// end, so there it is the parent who hears of the failing check.
func TestRealAgentBuilderIsHeldToItsContract(t *testing.T) {
	t.Parallel()
	withHooks(t, func(t *testing.T, d *desk, h byHand, drive func(modelserver.Script) []modelserver.Request) {
		refusal := d.before("Agent", fields{"subagent_type": "stile-implementer", "prompt": pageContract}).Specific.PermissionDecisionReason
		_, contract, _ := strings.Cut(refusal, "Put this in brief:")
		isBuilder := func(r modelserver.Request) bool { return strings.Contains(r.System, "# Role: implementer") }
		sentBack := func(r modelserver.Request) bool { return strings.Contains(string(r.Body), "[AC1.1, blocking]") }
		requests := drive(func(r modelserver.Request) modelserver.Reply {
			switch {
			case sentBack(r) && d.read("page.txt") == "":
				return modelserver.Shell("echo full > page.txt")
			case isBuilder(r) && r.Offers("complete_task"):
				return modelserver.Call("complete_task", modelserver.Args{"result": "verdict: done"})
			case !isBuilder(r) && len(r.Results) == 0:
				return h.dispatch(contract)
			case !isBuilder(r) && len(r.Results) == 1 && h.argv[0] == "codex":
				return modelserver.Call("collaboration.wait_agent", modelserver.Args{"timeout_ms": 120000})
			}
			return modelserver.Say("verdict: done")
		})
		first := slices.IndexFunc(requests, sentBack)
		if !slices.ContainsFunc(requests, isBuilder) || first < 0 || isBuilder(requests[first]) == (h.argv[0] == "gemini") || d.read("page.txt") != "full\n" {
			t.Errorf("sent back in request %d of %d; the tools said %q", first, len(requests), requests[len(requests)-1].Results)
		}
	})
}

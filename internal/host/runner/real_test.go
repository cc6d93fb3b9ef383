package runner_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/runner"
)

func realRequest(t *testing.T, agent *agenttest.Agent, role state.Role) runner.Request {
	t.Helper()
	return runner.Request{
		Runner: agent.Name, Role: role, Brief: "goal: greet @nobody\ntask: write \"héllo\"\n",
		Dir: testenv.Repo(t, map[string]string{"README": "A project.\n"}), Scratch: t.TempDir(),
		Timeout: 2 * time.Minute, Log: t.Output(),
	}
}

func TestRealAgentWorks(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		req := realRequest(t, agent, state.Implementer)
		req.Env, req.MaxUSD = []string{"STILE_RUN=greeting"}, 0.25
		server := agent.Serve(modelserver.Steps(
			modelserver.Write(filepath.Join(req.Dir, "hello.txt"), "hello\n"),
			modelserver.Shell(`git log --format=%s 2>/dev/null | cat - hello.txt > shell.txt && echo "$(env | grep STILE_RUN=)" >> shell.txt`),
			modelserver.Say("verdict: done"),
		))
		got := run(t, req)
		if got.Status != runner.OK || !got.Started || got.Text != "verdict: done" || got.Session == "" {
			t.Errorf("result: %+v", got)
		}
		requests := server.Requests()
		if text, err := os.ReadFile(filepath.Join(req.Dir, "shell.txt")); string(text) != "Start\nhello\nSTILE_RUN=greeting\n" {
			t.Errorf("shell.txt: %q, %v; the tools said %q", text, err, requests[len(requests)-1].Results)
		}
		if status := testenv.Git(t, req.Dir, "status", "--short"); status != "?? hello.txt\n?? shell.txt" {
			t.Errorf("the workspace holds:\n%s", status)
		}
		if !strings.Contains(strings.ReplaceAll(requests[0].Prompt, `\@`, "@"), strings.TrimSpace(req.Brief)) {
			t.Errorf("the brief is not in the prompt:\n%s", requests[0].Prompt)
		}
		wantAnswersCounted(t, got.Usage, server)
		if priced := agent.Name == "claude" || agent.Name == "opencode"; priced != (got.Usage.CostUSD != nil) {
			t.Errorf("cost: %v", got.Usage.CostUSD)
		}
		wantNoTool(t, requests[0], "web", "fetch")
	})
}

func wantAnswersCounted(t *testing.T, got runner.Usage, server *modelserver.Server) {
	t.Helper()
	n := server.Answers()
	got.CostUSD = nil
	want := runner.Usage{TokensIn: n * modelserver.TokensIn, TokensCached: n * modelserver.TokensCached, TokensOut: n * modelserver.TokensOut, Known: true}
	if got != want {
		t.Errorf("usage after %d answers: %+v, want %+v", n, got, want)
	}
}

func wantNoTool(t *testing.T, req modelserver.Request, words ...string) {
	t.Helper()
	for _, tool := range req.Tools {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(tool), word) }) {
			t.Errorf("the model is offered %s, among %v", tool, req.Tools)
		}
	}
}

func TestRealAgentAnalystOnlyReadsAndWrites(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		req := realRequest(t, agent, state.Analyst)
		req.Model = map[string]string{
			"claude": "claude-haiku-4-5", "codex": "gpt-5.5", "gemini": "gemini-2.5-flash-lite", "opencode": "scripted/model", "copilot": "claude-haiku-4.5",
		}[agent.Name]
		// Gemini is given a policy, which must not displace the user's own.
		testenv.Write(t, agent.Home, map[string]string{".gemini/policies/own.toml": "[[rule]]\ntoolName = 'list_directory'\ndecision = 'deny'\npriority = 1\n"})
		spec := filepath.Join(req.Dir, "spec.md")
		server := agent.Serve(modelserver.Steps(modelserver.Write(spec, "# Spec\n"), modelserver.Say("verdict: done")))
		if got := run(t, req); got.Status != runner.OK {
			t.Fatalf("result: %+v", got)
		}
		if _, err := os.Stat(spec); err != nil {
			t.Error(err)
		}
		first := server.Requests()[0]
		if !strings.HasSuffix(req.Model, first.Model) {
			t.Errorf("asked for %s and got %s", req.Model, first.Model)
		}
		wantNoTool(t, first, "web", "fetch", "agent", "task", "list_directory")
		if agent.Name != "codex" { // which reads files with its shell
			wantNoTool(t, first, "bash", "shell")
		}
	})
}

func TestRealAgentRefused(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		for status, want := range map[int]runner.Fault{http.StatusUnauthorized: runner.FaultLogin, http.StatusTooManyRequests: runner.FaultRateLimit} {
			refusal := modelserver.Fail(status)
			if agent.Name == "opencode" && want == runner.FaultRateLimit {
				refusal.Text = "Rate limit reached" // while it retries, it logs the words but not the status
			}
			server := agent.Serve(modelserver.Steps(refusal))
			got := run(t, realRequest(t, agent, state.Implementer))
			if got.Status != runner.HostFault || got.Fault != want || got.Started || got.Text != "" {
				t.Errorf("%d: %+v", status, got)
			}
			// Left alone, the programs make up to eleven requests over several minutes.
			if n := len(server.Requests()); n < 1 || n > 6 {
				t.Errorf("%d: %d requests", status, n)
			}
		}
	})
}

func TestRealAgentSignedOut(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		agent.Serve(modelserver.Steps(modelserver.Say("verdict: done")))
		agent.SignOut()
		got := run(t, realRequest(t, agent, state.Implementer))
		if got.Status != runner.HostFault || got.Fault != runner.FaultLogin || got.Started {
			t.Errorf("result: %+v", got)
		}
	})
}

func TestRealAgentKeepsItsWorkThroughOneRefusal(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		refused := false
		server := agent.Serve(func(req modelserver.Request) modelserver.Reply {
			switch {
			case len(req.Results) == 0:
				return modelserver.Shell("true")
			case !refused:
				refused = true
				return modelserver.Fail(http.StatusServiceUnavailable)
			}
			return modelserver.Say("verdict: done")
		})
		got := run(t, realRequest(t, agent, state.Implementer))
		if got.Status != runner.OK || got.Text != "verdict: done" || len(server.Requests()) != 3 {
			t.Errorf("after %d requests: %+v", len(server.Requests()), got)
		}
	})
}

func TestRealAgentSubAgentsAreCountedOrWithheld(t *testing.T) {
	t.Parallel()
	const errand = "Count the files, as a sub-agent."
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		delegate, counted := map[string]modelserver.Reply{
			"claude":  modelserver.Call("Agent", modelserver.Args{"description": "Count", "prompt": errand, "subagent_type": "general-purpose"}),
			"gemini":  modelserver.Call("invoke_agent", modelserver.Args{"agent_name": "generalist", "prompt": errand}),
			"copilot": modelserver.Call("task", modelserver.Args{"name": "count", "description": "Count", "prompt": errand, "agent_type": "general-purpose", "mode": "sync"}),
		}[agent.Name]
		server := agent.Serve(func(req modelserver.Request) modelserver.Reply {
			switch {
			case req.Offers("complete_task"): // how Gemini's sub-agents answer
				return modelserver.Call("complete_task", modelserver.Args{"result": modelserver.Args{"response": "one file"}})
			case strings.Contains(req.Prompt, errand):
				return modelserver.Say("one file")
			case counted && len(req.Results) == 0:
				return delegate
			}
			return modelserver.Say("verdict: done")
		})
		got := run(t, realRequest(t, agent, state.Implementer))
		if got.Status != runner.OK || got.Text != "verdict: done" {
			t.Errorf("result: %+v", got)
		}
		wantAnswersCounted(t, got.Usage, server)
		requests := server.Requests()
		if !counted {
			wantNoTool(t, requests[0], "agent", "task")
		} else if results := requests[len(requests)-1].Results; len(results) != 1 || !strings.Contains(results[0], "one file") {
			t.Errorf("the sub-agent's answer did not come back: %q", results)
		}
	})
}

func TestRealAgentStopsAtItsCap(t *testing.T) {
	t.Parallel()
	agenttest.Only(t, []string{"claude", "opencode"}, func(t *testing.T, agent *agenttest.Agent) { // the others give no price here
		agent.Serve(modelserver.Steps(modelserver.Shell("true"))) // for ever
		req := realRequest(t, agent, state.Implementer)
		req.MaxUSD = 0.0005
		got := run(t, req)
		if got.Status != runner.Failed || !strings.Contains(got.Error, "budget") || got.Usage.CostUSD == nil || *got.Usage.CostUSD < req.MaxUSD {
			t.Errorf("result: %+v", got)
		}
	})
}

package runner_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/runner"
)

// wantSession plays four turns: a first, one that is cancelled, one that goes
// on from there, and one whose session is gone.
func wantSession(t *testing.T, agent *agenttest.Agent, req runner.Request) (spent runner.Usage, server *modelserver.Server) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server = agent.Serve(func(req modelserver.Request) modelserver.Reply {
		switch {
		case strings.Contains(req.Prompt, "third prompt"):
			return modelserver.Say("third answer")
		case !strings.Contains(req.Prompt, "second prompt"):
			return modelserver.Say("first answer")
		case len(req.Results) == 0:
			return modelserver.Shell("true")
		}
		cancel()
		return modelserver.Fail(http.StatusServiceUnavailable)
	})
	req.Brief = "whole brief"
	first := run(t, req)

	req.Resume = &runner.Resume{Session: first.Session, SessionUSD: first.SessionUSD, Prompt: "second prompt"}
	second, err := runner.Run(ctx, req)
	if !errors.Is(err, context.Canceled) || !second.Started || !second.Resumed {
		t.Fatalf("the cancelled turn: %+v, %v", second, err)
	}

	req.Resume = &runner.Resume{Session: first.Session, SessionUSD: second.SessionUSD, Prompt: "third prompt"}
	third := run(t, req)
	if third.Status != runner.OK || !third.Resumed || third.Session != first.Session || third.Text != "third answer" || third.Usage.TokensIn != modelserver.TokensIn {
		t.Errorf("the third turn: %+v", third)
	}
	if a, b := first.Usage.CostUSD, third.Usage.CostUSD; a != nil && (b == nil || math.Abs(*a-*b) > 1e-9) {
		t.Errorf("one answer cost $%v in the first turn, and in the third: %+v", *a, third.Usage)
	}
	requests := server.Requests()
	if last := requests[len(requests)-1]; strings.Count(last.Prompt, req.Brief) != 1 || !strings.Contains(last.Said, "first answer") {
		t.Errorf("the third turn was sent:\n%s\nwith the answers:\n%s", last.Prompt, last.Said)
	}

	req.Resume.Session = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '3' {
			return r ^ 1
		}
		return r
	}, first.Session)
	fresh := run(t, req)
	if fresh.Status != runner.OK || fresh.Resumed || fresh.Text != "first answer" {
		t.Errorf("with its session gone: %+v", fresh)
	}
	return first.Usage.Add(second.Usage).Add(third.Usage).Add(fresh.Usage), server
}

func TestRealAgentContinuesItsSession(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		spent, server := wantSession(t, agent, realRequest(t, agent, state.Implementer))
		wantAnswersCounted(t, spent, server)
	})
}

func TestRealAgentOverACP(t *testing.T) {
	t.Parallel()
	argv := map[string][]string{"gemini": {"gemini", "--acp"}, "opencode": {"opencode", "acp"}}
	agenttest.Only(t, []string{"gemini", "opencode"}, func(t *testing.T, agent *agenttest.Agent) {
		req := realRequest(t, agent, state.Implementer)
		req.Runner, req.ACP = "mine", argv[agent.Name]
		req.Model = map[string]string{"gemini": "gemini-2.5-flash-lite", "opencode": "scripted/model"}[agent.Name]
		server := agent.Serve(modelserver.Steps(
			modelserver.Write(filepath.Join(req.Dir, "hello.txt"), "hello\n"), modelserver.Shell("cp hello.txt copy.txt"), modelserver.Say("verdict: done"),
		))
		got := run(t, req)
		if text, err := os.ReadFile(filepath.Join(req.Dir, "copy.txt")); string(text) != "hello\n" || got.Status != runner.OK || got.Text != "verdict: done" {
			t.Errorf("copy.txt: %q, %v; result: %+v", text, err, got)
		}
		// Gemini gives the turn's tokens, and opencode its cost.
		if u := got.Usage; u.Known && u.TokensIn != 3*modelserver.TokensIn || !u.Known && u.CostUSD == nil {
			t.Errorf("usage: %+v", u)
		}
		if model := server.Requests()[0].Model; !strings.HasSuffix(req.Model, model) {
			t.Errorf("asked for %s and got %s", req.Model, model)
		}
		wantSession(t, agent, req)

		agent.Serve(modelserver.Steps(modelserver.Fail(http.StatusUnauthorized)))
		if got := run(t, req); got.Status != runner.HostFault || got.Started {
			t.Errorf("refused: %+v", got)
		}
	})
}

func TestRealAgentAttachesNoFileThatABriefNames(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		req := realRequest(t, agent, state.Implementer)
		testenv.Write(t, agent.Home, map[string]string{"key.txt": "A private key.\n"})
		req.Brief = "goal: test\n\n```data\nsee @README and @~/key.txt\n```\n"
		server := agent.Serve(modelserver.Steps(modelserver.Say("verdict: done")))
		run(t, req)
		for _, content := range []string{"A project.", "A private key."} {
			if strings.Contains(string(server.Requests()[0].Body), content) {
				t.Errorf("the model was sent %q", content)
			}
		}
	})
}

// Each program has something that it would stop at, or refuse, with nobody to ask.
func TestRealAgentIsNotHeldUp(t *testing.T) {
	t.Parallel()
	agenttest.Only(t, []string{"gemini", "opencode", "copilot"}, func(t *testing.T, agent *agenttest.Agent) {
		req := realRequest(t, agent, state.Implementer)
		req.RunsDir = "docs/runs"
		testenv.Write(t, req.Dir, map[string]string{".gitignore": "docs/\n", "docs/runs/a/spec.md": "The spec.\n", ".env": "KEY=hidden\n"})
		testenv.Git(t, req.Dir, "add", "--force", ".")
		testenv.Git(t, req.Dir, "commit", "-qm", "Add a run")
		testenv.Write(t, agent.Home, map[string]string{"note.txt": "hidden\n"})
		var steps []modelserver.Reply
		want := "The spec."
		switch agent.Name {
		case "gemini":
			steps = append(steps, modelserver.Call("read_file", modelserver.Args{"file_path": "docs/runs/a/spec.md"}))
		case "opencode":
			for _, path := range []string{".env", filepath.Join(agent.Home, "note.txt"), "docs/runs/a/spec.md"} {
				steps = append(steps, modelserver.Call("read", modelserver.Args{"filePath": path}))
			}
		case "copilot":
			steps, want = append(steps, modelserver.Shell("curl --version http://127.0.0.1:1/ >/dev/null; echo fetched")), "fetched"
		}
		server := agent.Serve(modelserver.Steps(append(steps, modelserver.Say("verdict: done"))...))
		got := run(t, req)
		requests := server.Requests()
		results := strings.Join(requests[len(requests)-1].Results, "\n")
		if got.Text != "verdict: done" || !strings.Contains(results, want) || strings.Contains(results, "hidden") {
			t.Errorf("result: %+v; the tools said:\n%s", got, results)
		}
		if status := testenv.Git(t, req.Dir, "status", "--short"); status != "" {
			t.Errorf("the workspace holds:\n%s", status)
		}
	})
}

func TestRealAgentCutOffIsAHostFault(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		agent.Serve(modelserver.Steps(modelserver.Shell("true"), modelserver.Reply{Text: "verdict: do", Cut: true}))
		req := realRequest(t, agent, state.Implementer)
		req.Env = []string{"CLAUDE_CODE_MAX_RETRIES=0"}
		if got := run(t, req); got.Status != runner.HostFault || !got.Started {
			t.Errorf("result: %+v", got)
		}
	})
}

func TestRealAgentFallsBackFromWebSockets(t *testing.T) {
	t.Parallel()
	agenttest.Only(t, []string{"codex"}, func(t *testing.T, agent *agenttest.Agent) {
		agent.Serve(modelserver.Steps(modelserver.Say("verdict: done")))
		config, err := os.ReadFile(filepath.Join(agent.Home, ".codex/config.toml"))
		if err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, agent.Home, map[string]string{".codex/config.toml": string(config) + "supports_websockets = true\n"})
		var log strings.Builder
		req := realRequest(t, agent, state.Implementer)
		req.Log = &log
		if got := run(t, req); got.Status != runner.OK || !strings.Contains(log.String(), "Falling back") {
			t.Errorf("result: %+v\n%s", got, &log)
		}
	})
}

func TestRealAgentOnASubscriptionGetsNoKey(t *testing.T) {
	t.Parallel()
	agenttest.Only(t, []string{"claude"}, func(t *testing.T, agent *agenttest.Agent) {
		server := agent.Serve(modelserver.Steps(modelserver.Say("verdict: done")))
		req := realRequest(t, agent, state.Implementer)
		req.Subscription = true
		if got := run(t, req); got.Fault != runner.FaultLogin || server.Answers() > 0 {
			t.Errorf("after %d answers: %+v", server.Answers(), got)
		}
	})
}

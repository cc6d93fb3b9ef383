package agentctx_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/tool/agentctx"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

// TestRealAgentLoadsItsFile reads what each program sends to its model.
func TestRealAgentLoadsItsFile(t *testing.T) {
	t.Parallel()
	const source = "# Rules\n\nFor-all.\n\n## Claude Code\n\nFor-claude.\n\n## Codex\n\nFor-codex.\n\n## Gemini\n\nFor-gemini.\n"
	private := []string{"claude", "codex", "gemini"}
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		dir := testenv.Repo(t, map[string]string{agentctx.Source: source})
		if result, err := agentctx.Compile(t.Context(), dir, false); err != nil || len(result.Response.Findings) > 0 {
			t.Fatal(result.Response.Findings, err)
		}
		server := agent.Serve(modelserver.Steps(modelserver.Say("verdict: done")))
		got, err := runner.Run(t.Context(), runner.Request{
			Runner: agent.Name, Role: state.Implementer, Brief: "goal: greet\n", Dir: dir, Scratch: t.TempDir(), Timeout: 2 * time.Minute,
		})
		if err != nil || got.Status != runner.OK {
			t.Fatalf("%+v, %v", got, err)
		}
		sent := string(server.Requests()[0].Body)
		if !strings.Contains(sent, "For-all.") {
			t.Error("the shared text was not sent")
		}
		// The other programs read AGENTS.md itself.
		if !slices.Contains(private, agent.Name) {
			return
		}
		for _, name := range private {
			if got := strings.Contains(sent, "For-"+name+"."); got != (name == agent.Name) {
				t.Errorf("the section of %s was sent: %v", name, got)
			}
		}
	})
}

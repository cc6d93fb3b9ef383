package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// A play is a model that runs one shell command in each turn. Turns are named
// by role and by their number in the session, as in "reviewer 2".
type play struct {
	commands map[string]string

	mu     sync.Mutex
	opened map[string]modelserver.Request // the first request of each turn
}

func (p *play) script(req modelserver.Request) modelserver.Reply {
	role := regexp.MustCompile(`# Role: (\w+)`).FindStringSubmatch(req.Prompt)
	if role == nil {
		return modelserver.Say("verdict: escalate\nopen: the session has no role")
	}
	turn := fmt.Sprint(role[1], " ", strings.Count(req.Prompt, "\nreturn: five lines"))
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, begun := p.opened[turn]; begun {
		return modelserver.Say("verdict: done\nchanged: see " + turn + "\nran: none\nevidence: none\nopen: none")
	}
	p.opened[turn] = req
	return modelserver.Shell(p.commands[turn])
}

func newPlay(commands map[string]string) *play {
	return &play{commands: commands, opened: map[string]modelserver.Request{}}
}

// news returns what a turn was sent beyond the one before it, and requires that
// the session kept that one's prompt and tool results.
func (p *play) news(t *testing.T, role string, n int) string {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	before, now := p.opened[fmt.Sprint(role, " ", n-1)], p.opened[fmt.Sprint(role, " ", n)]
	at := strings.LastIndex(now.Prompt, "goal: ")
	if at < 0 || len(now.Results) != n-1 || !strings.Contains(now.Prompt[:at], lastBrief(before.Prompt)) {
		t.Fatalf("turn %d of the %s did not continue the one before it; with %d tool results it was sent:\n%s", n, role, len(now.Results), now.Prompt)
	}
	return now.Prompt[at:]
}

// lastBrief cuts Stile's last message out of a prompt, up to its last fence.
func lastBrief(prompt string) string {
	return prompt[max(strings.LastIndex(prompt, "goal: "), 0) : strings.LastIndex(prompt, "```")+1]
}

func writeArtifact(text string) string { return "cat > $STILE_ARTIFACT <<'EOF'\n" + text + "EOF" }

const fixPage = "sed -i 's#return .* }#return " + paginateFix + " }#' page.go"

func TestRealAgentContinuesAfterABounceAndAFailedCheck(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		review := testagent.Review("", "01-page", artifact.Approve, false)
		unfinished, _, _ := strings.Cut(review, "\n## Boundary check")
		model := newPlay(map[string]string{
			"implementer 1": "sed -i 's#+ 1#+ 2#' page.go",
			"implementer 2": fixPage,
			"reviewer 1":    writeArtifact(unfinished),
			"reviewer 2":    writeArtifact(strings.Replace(review, "The whole diff", "The file page/page.go", 1)),
			"reviewer 3":    "sed -i 's# page/page.go##' $STILE_ARTIFACT",
		})
		server := agent.Serve(model.script)
		u := newUser(t)
		u.stile(8, "start", "fix Paginate", "--slug", "page", "--check", "grep -q 'size - 1' page.go", "--runner", agent.Name)
		u.stile(0, "approve", "page", "G1")
		u.stile(8, "run", "page", "--runner", agent.Name)
		u.waitingFor("gate", "G2")

		for _, turn := range []struct {
			role    string
			n       int
			finding string
		}{{"implementer", 2, "page.go` failed"}, {"reviewer", 2, "missing-section"}, {"reviewer", 3, "text: The file page/page.go"}} {
			news := model.news(t, turn.role, turn.n)
			if !strings.Contains(news, turn.finding) || regexp.MustCompile(`# Role|## Template|## Acceptance contract`).MatchString(news) {
				t.Errorf("turn %d of the %s was sent:\n%s", turn.n, turn.role, news)
			}
			if said := model.opened[fmt.Sprint(turn.role, " ", turn.n)].Said; !strings.Contains(said, "see "+turn.role+" 1") {
				t.Errorf("turn %d of the %s has lost the first answer: %q", turn.n, turn.role, said)
			}
		}

		ledger := u.state("page").Budget.Ledger
		if len(ledger) != 5 || server.Answers() != 10 {
			t.Fatalf("after %d answers: %+v", server.Answers(), ledger)
		}
		for _, entry := range ledger {
			if entry.TokensIn == nil || *entry.TokensIn != 2*modelserver.TokensIn || *entry.TokensOut != 2*modelserver.TokensOut ||
				!entry.Estimated && *entry.CostUSD != *ledger[0].CostUSD || (entry.Session == ledger[0].Session) != (entry.Role == state.Implementer) {
				t.Errorf("each turn was two answers in its role's own session, but the ledger has %+v", entry)
			}
		}
	})
}

func TestRealAgentHearsItsOwner(t *testing.T) {
	t.Parallel()
	const told, declined = "Leave File() alone.", "Say what a page is."
	agenttest.Only(t, []string{"claude"}, func(t *testing.T, agent *agenttest.Agent) {
		first := testagent.Review("", "01-page", artifact.Approve, false)
		working := filepath.Join(t.TempDir(), "working")
		model := newPlay(map[string]string{
			"implementer 1": "echo kept > kept.txt; touch " + working + "; sleep 100",
			"implementer 2": fixPage,
			"implementer 3": "echo '// A page is a screenful.' >> page.go",
			"reviewer 1":    writeArtifact(first),
			"reviewer 2":    writeArtifact(testagent.Review(first, "01-page", artifact.Approve, false)),
		})
		server := agent.Serve(model.script)
		u := newUser(t)
		u.stile(8, "start", "fix Paginate", "--slug", "page", "--runner", agent.Name)
		u.stile(0, "approve", "page", "G1")

		var output bytes.Buffer
		run := exec.CommandContext(t.Context(), "stile", "run", "page", "--runner", agent.Name)
		run.Dir, run.Stdout, run.Stderr = u.dir, &output, &output
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		if err := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", `until [ -e "$0" ]; do sleep 0.1; done`, working).Run(); err != nil {
			t.Fatal(err)
		}
		u.stile(0, "tell", "page", told)
		if err := run.Wait(); run.ProcessState.ExitCode() != 8 {
			t.Fatalf("%v:\n%s", err, &output)
		}
		u.stile(0, "decline", "page", "G2", "--reason", declined)
		u.stile(8, "run", "page", "--runner", agent.Name)
		u.waitingFor("gate", "G2")

		for _, c := range []struct{ turn, prompt, want string }{
			{"the builder after the tell", model.news(t, "implementer", 2), told},
			{"the first review", model.opened["reviewer 1"].Prompt, "N1 (judgment): " + told},
			{"the builder after the decline", model.news(t, "implementer", 3), declined},
			{"the second review", model.news(t, "reviewer", 2), "N2 (judgment): " + declined},
		} {
			if !strings.Contains(c.prompt, c.want) {
				t.Errorf("%s was not sent %q:\n%s", c.turn, c.want, c.prompt)
			}
		}
		if got := u.git("show", "run/page:kept.txt"); got != "kept" {
			t.Errorf("the interrupted builder's file: %q", got)
		}
		var in int64
		for _, entry := range u.state("page").Budget.Ledger {
			if entry.Estimated {
				t.Fatalf("not metered: %+v", entry)
			}
			in += *entry.TokensIn
		}
		if in != server.Answers()*modelserver.TokensIn {
			t.Errorf("after %d answers the ledger has %d tokens in", server.Answers(), in)
		}
	})
}

package runner_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/runner"
)

// TestCapturedOutput replays what the real programs printed.
func TestCapturedOutput(t *testing.T) {
	t.Parallel()
	dir := testenv.Conformance(t, "runners")
	const done = "Done: wrote hello.txt"
	for _, c := range []struct {
		file            string
		exit            int
		status          runner.Status
		fault           runner.Fault
		says            string // the whole Text, or a part of Error
		in, cached, out int64
		usd             float64
		log             string
	}{
		{"claude-ok", 0, runner.OK, "", done, 450, 120, 60, 0.001287, "> Write /repo/hello.txt\n> Bash echo shell > shell.txt\n" + done + "\n"},
		{"claude-subagent-two-results", 0, runner.OK, "", done, 750, 200, 100, 0.002145, "> Agent "},
		{"claude-budget", 1, runner.Failed, "", "Reached maximum budget", 300, 80, 40, 0.000858, "! claude: Reached"},
		{"codex-ok", 0, runner.OK, "", done, 420, 120, 60, 0, "> add /repo/hello.txt\n> shell /bin/bash -c 'echo shell > shell.txt'\n" + done + "\n"},
		{"codex-subagent", 0, runner.OK, "", done, 840, 240, 120, 0, "> ping demo\n> spawn_agent\n"},
		{"gemini-ok", 0, runner.OK, "", done, 420, 120, 75, 0, "> write_file hello.txt\n> run_shell_command echo shell > shell.txt\n" + done + "\n"},
		{"opencode-ok", 0, runner.OK, "", done, 420, 120, 60, 0.001836, "> write /repo/hello.txt\n> bash echo shell > shell.txt\n" + done + "\n"},
		{"copilot-ok", 0, runner.OK, "", done, 420, 120, 60, 0, "> create /repo/hello.txt\n> bash echo shell > shell.txt\n" + done + "\n"},

		{file: "claude-401", exit: 1, status: runner.HostFault, fault: runner.FaultLogin, says: "401"},
		{file: "codex-401", exit: 1, status: runner.HostFault, fault: runner.FaultLogin, says: "codex: unexpected status 401"},
		{file: "gemini-401", exit: 145, status: runner.HostFault, fault: runner.FaultLogin, says: "invalid API key"},
		{file: "opencode-401", exit: 1, status: runner.HostFault, fault: runner.FaultLogin, says: "invalid API key (HTTP 401)"},
		{file: "copilot-401", exit: 1, status: runner.HostFault, fault: runner.FaultLogin, says: "invalid API key (HTTP 401)"},
		{file: "claude-429", exit: 1, status: runner.HostFault, fault: runner.FaultRateLimit, says: "429"},
		{file: "codex-429", exit: 1, status: runner.HostFault, fault: runner.FaultRateLimit, says: "429"},
		{file: "gemini-429", exit: 173, status: runner.HostFault, fault: runner.FaultRateLimit, says: "rate limit reached"},
		{file: "opencode-429", exit: 1, status: runner.HostFault, fault: runner.FaultRateLimit, says: "429"},
		{file: "copilot-429", exit: 1, status: runner.HostFault, fault: runner.FaultRateLimit, says: "429"},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			name, _, _ := strings.Cut(c.file, "-")
			req := standIn(t, name, fmt.Sprintf(`for arg; do case $arg in
				--usage-output-file=*) cp "$CAPTURE.usage.json" "${arg#*=}" 2>/dev/null;;
			esac; done
			cat "$CAPTURE.jsonl"; exit %d`, c.exit))
			var log strings.Builder
			var progress runner.Usage
			req.Env = append(req.Env, "CAPTURE="+dir+"/"+c.file)
			req.Log, req.Progress = &log, func(u runner.Usage) { progress = u }
			got := run(t, req)

			if got.Status != c.status || got.Fault != c.fault || got.Started != (c.in > 0) {
				t.Errorf("result: %+v", got)
			}
			if c.status == runner.OK && (got.Text != c.says || got.Error != "" || got.Session == "") {
				t.Errorf("text %q, error %q, session %q", got.Text, got.Error, got.Session)
			}
			if c.status != runner.OK && (!strings.Contains(got.Error, c.says) || got.Text != "") {
				t.Errorf("text %q, error %q", got.Text, got.Error)
			}
			u := got.Usage
			if u.TokensIn != c.in || u.TokensCached != c.cached || u.TokensOut != c.out || u != progress {
				t.Errorf("usage %+v, last progress %+v", u, progress)
			}
			if (u.CostUSD != nil) != (c.usd > 0) || u.CostUSD != nil && math.Abs(*u.CostUSD-c.usd) > 1e-9 {
				t.Errorf("cost %v, want %v", u.CostUSD, c.usd)
			}
			if !strings.Contains(log.String(), c.log) || strings.Contains(log.String(), `{"`) {
				t.Errorf("log:\n%s", &log)
			}
		})
	}
}

package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/runner"
)

// acpPrelude gives a shell script the words of an ACP agent. answer replies to
// the next request, and reply to the one last read.
const acpPrelude = `
next() { read -r line; id=${line#*\"id\":}; id=${id%%,*}; }
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
answer() { next; reply "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
hello() { answer '"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'; }
begin() { hello; answer '"result":{"sessionId":"s"}'; next; }
done_() { reply '"result":{"stopReason":"end_turn"}'; }
`

func acpRequest(t *testing.T, script string) runner.Request {
	t.Helper()
	req := request(t, "mine")
	req.ACP = []string{"sh", "-c", acpPrelude + script}
	return req
}

func TestACPEndings(t *testing.T) {
	t.Parallel()
	const priced = `update '{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":2,"currency":"USD"}}';`
	for script, want := range map[string]string{
		`echo a banner; begin; say "verdict: "; say done; done_`:          "ok//verdict: done",
		`echo 'error: no such flag' >&2; exit 2`:                          "host-fault/other/mine: no model answered: exit code 2: error: no such flag",
		`answer '"result":{"protocolVersion":2}'; cat`:                    "host-fault/other/mine: it speaks version 2 of",
		`hello; answer '"error":{"code":-32000,"message":"Who?"}'; cat`:   "host-fault/login/mine: Who?",
		`begin; say hi; reply '"error":{"code":429,"message":"No"}'; cat`: "host-fault/rate-limit/mine: No (HTTP 429)",
		`begin; say hi; reply '"result":{"stopReason":"max_tokens"}'`:     "failed//mine: stopped early: max_tokens",
		`begin; say hi; exit 0`:                                           "failed//mine: ended in the middle of its turn: exit code 0",
		`begin;` + priced + `update '{"sessionUpdate":"tool_call"}'; cat`: "failed//mine: reached its budget of $1",
	} {
		req := acpRequest(t, script)
		req.MaxUSD = 1
		got := run(t, req)
		if text := fmt.Sprintf("%s/%s/%s%s", got.Status, got.Fault, got.Error, got.Text); !strings.HasPrefix(text, want) {
			t.Errorf("%s\n got %s\nwant %s", script, text, want)
		}
	}
}

func TestACPPermissionsFollowTheRole(t *testing.T) {
	t.Parallel()
	for role, want := range map[state.Role]string{state.Analyst: "yes no no no no no", state.Implementer: "yes no no yes yes no"} {
		req := acpRequest(t, `begin
			ask() {
				echo '{"jsonrpc":"2.0","id":"q","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"'$1'",'"$2"'},"options":[
					{"kind":"allow_always","name":"A","optionId":"always"},{"kind":"allow_once","name":"Y","optionId":"yes"},{"kind":"reject_once","name":"N","optionId":"no"}]}}' | tr -d '\n'
				echo; read -r line; line=${line#*optionId\":\"}; echo "${line%%\"*}" >> answers
			}
			ask 1 '"kind":"edit","locations":[{"path":"'"$PWD"'/a.txt"}]'
			ask 2 '"kind":"edit","locations":[{"path":"'"$PWD"'/../a.txt"}]'
			ask 3 '"kind":"fetch"'
			ask 4 '"kind":"execute"'
			ask 5 '"title":"of no kind"'
			update '{"sessionUpdate":"tool_call","toolCallId":"6","kind":"fetch"}'
			ask 6 '"title":"of the kind announced"'
			done_`)
		req.Role = role
		run(t, req)
		if answers, err := os.ReadFile(filepath.Join(req.Dir, "answers")); strings.Join(strings.Fields(string(answers)), " ") != want {
			t.Errorf("%s: %q, %v; want %s", role, answers, err, want)
		}
	}
}

func TestACPLoadsALongHistory(t *testing.T) {
	t.Parallel()
	req := acpRequest(t, `hello; next; i=0; while [ $((i += 1)) -le 3000 ]; do say old; done; reply '"result":{}'
		next; case $line in *follow-up*) say new;; esac; done_`)
	req.Resume = &runner.Resume{Session: "s", Prompt: "follow-up"}
	if got := run(t, req); got.Status != runner.OK || !got.Resumed || got.Text != "new" {
		t.Errorf("result: %+v", got)
	}
}

func TestACPCancelledTurnGivesItsUsage(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := acpRequest(t, `begin; update '{"sessionUpdate":"usage_update","cost":{"amount":1,"currency":"USD"}}'
		read -r line; case $line in *session/cancel*) reply '"result":{"stopReason":"cancelled","usage":{"inputTokens":7,"outputTokens":2,"totalTokens":9}}';; esac`)
	req.Progress = func(runner.Usage) { cancel() }
	got, err := runner.Run(ctx, req)
	if !errors.Is(err, context.Canceled) || got.Session != "s" || got.Usage.TokensIn != 7 || got.Usage.CostUSD == nil {
		t.Errorf("result: %+v, %v", got, err)
	}
}

package runner_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/host/runner"
)

func command(t *testing.T, script string) runner.Request {
	t.Helper()
	req := request(t, "mine")
	req.Command = []string{"sh", "-c", script}
	return req
}

func TestCommandProtocol(t *testing.T) {
	t.Parallel()
	req := command(t, `cat; pwd; echo $STILE_RUN $STILE_ROLE $STILE_MODEL $STILE_MAX_USD $STILE_MAX_TOKENS; echo aside >&2
		echo '{"tokens_in": 30, "tokens_cached": 10, "tokens_out": 5, "cost_usd": 0.25}' > "$STILE_USAGE_FILE"`)
	var log strings.Builder
	req.Brief, req.Model, req.MaxUSD, req.MaxTokens, req.Log = "goal: greet\n", "small", 1.5, 512, &log
	req.Env = append(req.Env, "STILE_RUN=greeting", "PWD="+req.Dir)
	want := runner.Result{
		Status: runner.OK, Started: true, Model: "small",
		Text:  "goal: greet\n" + req.Dir + "\ngreeting implementer small 1.5 512",
		Usage: runner.Usage{TokensIn: 30, TokensCached: 10, TokensOut: 5, CostUSD: new(0.25), Known: true},
	}
	if got := run(t, req); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if !strings.Contains(log.String(), "goal: greet\n") || !strings.Contains(log.String(), "aside\n") {
		t.Errorf("log:\n%s", &log)
	}

	req.Command = []string{"true"}
	if got := run(t, req).Usage; got != (runner.Usage{}) {
		t.Errorf("a second attempt was charged the first one's usage: %+v", got)
	}
}

func TestCommandEndings(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]runner.Result{
		`printf 'no line break'`:           {Status: runner.OK, Started: true, Text: "no line break"},
		`echo half; echo oops >&2; exit 3`: {Status: runner.Failed, Started: true, Text: "half", Error: "mine: exit code 3: oops"},
		`echo rate limit >&2; exit 1`:      {Status: runner.Failed, Started: true, Error: "mine: exit code 1: rate limit"},
		`exit 75`:                          {Status: runner.HostFault, Fault: runner.FaultOther, Error: "mine: exit code 75"},
		`echo rate limit >&2; exit 75`:     {Status: runner.HostFault, Fault: runner.FaultRateLimit, Error: "mine: exit code 75: rate limit"},
		`printf '\033[2J' >&2; exit 1`:     {Status: runner.Failed, Started: true, Error: `mine: exit code 1: \x1b[2J`},
		`echo '{"tokens_in":7}' > "$STILE_USAGE_FILE"; exit 75`: {
			Status: runner.HostFault, Fault: runner.FaultOther, Started: true, Error: "mine: exit code 75", Usage: runner.Usage{TokensIn: 7, Known: true},
		},
	} {
		if got := run(t, command(t, script)); got != want {
			t.Errorf("%s:\ngot  %+v\nwant %+v", script, got, want)
		}
	}
}

func TestCommandUsageFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		write string
		want  runner.Usage
		log   string
	}{
		{write: `echo '{"cost_usd": 2}' >`, want: runner.Usage{CostUSD: new(2.0)}},
		{write: `echo '{"tokens_in": -1, "tokens_cached": 9, "cost_usd": -5}' >`, want: runner.Usage{CostUSD: new(0.0), Known: true}},
		{write: `touch`},
		{write: `echo '{"tokens_in": 3, "cost_usd": "a lot"}' >`, log: "usage file ignored"},
		{write: `echo '{"tokens_in": 3' >`, log: "usage file ignored"},
		{write: `mkdir`, log: "not a regular file"},
		{write: `head -c 4194305 /dev/zero >`, log: "above the limit of 4 MiB"},
	} {
		var log strings.Builder
		req := command(t, c.write+` "$STILE_USAGE_FILE"`)
		req.Log = &log
		got := run(t, req)
		if got.Status != runner.OK || !reflect.DeepEqual(got.Usage, c.want) || !strings.Contains(log.String(), c.log) || c.log == "" && log.Len() > 0 {
			t.Errorf("%s: %+v, log %q", c.write, got, &log)
		}
	}
}

func TestCommandThatCannotStart(t *testing.T) {
	t.Parallel()
	req := request(t, "mine")
	req.Command = []string{"./absent"}
	if got := run(t, req); got.Fault != runner.FaultMissing || got.Started || !strings.Contains(got.Error, `"./absent"`) {
		t.Errorf("result: %+v", got)
	}
}

func TestCommandThatIgnoresALongBrief(t *testing.T) {
	t.Parallel()
	req := command(t, "echo fine")
	req.Brief = strings.Repeat("long ", 1<<18)
	if got := run(t, req); got.Status != runner.OK || got.Text != "fine" {
		t.Errorf("result: %+v", got)
	}
}

func TestLongOutputKeepsTheReturn(t *testing.T) {
	t.Parallel()
	for _, noise := range []string{`seq 100000`, `head -c 5000000 /dev/zero; echo`} {
		got := run(t, command(t, noise+`; echo verdict: done`))
		if got.Status != runner.OK || len(got.Text) > 64<<10 || !strings.HasSuffix(got.Text, "verdict: done") {
			t.Errorf("%s: %s with %d bytes", noise, got.Status, len(got.Text))
		}
	}
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	req := command(t, "sleep 600")
	req.Timeout = 50 * time.Millisecond
	if got := run(t, req); got.Status != runner.TimedOut || !got.Started || got.Error != "mine: ran past its timeout of 50ms" {
		t.Errorf("result: %+v", got)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

// The log is live, or this agent would never be cancelled.
func TestCancelKeepsWhatWasSpent(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := command(t, `echo '{"tokens_out":9}' > "$STILE_USAGE_FILE"; echo working; sleep 600`)
	req.Log = writerFunc(func([]byte) { cancel() })
	got, err := runner.Run(ctx, req)
	if !errors.Is(err, context.Canceled) || got.Status != runner.Failed || got.Usage.TokensOut != 9 {
		t.Errorf("result: %+v, %v", got, err)
	}
}

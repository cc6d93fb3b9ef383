package runner

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stile/stile/internal/host/proc"
)

const (
	claudeWorks   = `{"type":"assistant","message":{"id":"a","content":[{"type":"text","text":"on it"}],"usage":{"input_tokens":8,"cache_read_input_tokens":2,"output_tokens":1}}}` + "\n"
	claudeRetries = `{"type":"system","subtype":"api_retry","error_status":429,"retry_delay_ms":500.5}` + "\n"
)

func follow(name string, req Request) *transcript {
	p, ok := lookup(name)
	if !ok {
		p = program{name: name, adapter: &command{}}
	}
	return newTranscript(req, p, func() {})
}

func (t *transcript) print(text string) { _, _ = io.WriteString(t.stdout, text) }

func TestOutage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		tr := follow("claude", Request{})
		tr.print(claudeWorks + strings.Repeat(claudeRetries, 5))
		time.Sleep(time.Hour) // the retry worked, and the model takes its time
		tr.print(claudeWorks + claudeRetries)
		time.Sleep(patience)
		tr.print(claudeRetries)
		if tr.stopped != nil {
			t.Fatal("stopped within its patience")
		}
		tr.print(claudeRetries)
		got := tr.close(proc.Exit{Code: 137}, "claude")
		if got.Fault != FaultRateLimit || !got.Started || got.Usage != tokens(10, 2, 1) {
			t.Errorf("result: %+v", got)
		}
	})
}

func TestEndings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		about, name, stream string
		exit                proc.Exit
		status              Status
		fault               Fault
	}{
		{"a wait of an hour", "claude", claudeWorks + strings.Replace(claudeRetries, "500.5", "3600000", 1), proc.Exit{}, HostFault, FaultRateLimit},
		{"a timeout spent waiting", "claude", claudeWorks + claudeRetries, proc.Exit{TimedOut: true}, HostFault, FaultRateLimit},
		{"a timeout spent working", "claude", claudeWorks + claudeRetries + claudeWorks, proc.Exit{TimedOut: true}, TimedOut, ""},
		{"a flood", "claude", claudeWorks, proc.Exit{Flooded: true}, Failed, ""},
		{"a crash", "claude", claudeWorks, proc.Exit{Code: 139}, Failed, ""},
		{"a prompt too long", "claude", claudeWorks + `{"type":"result","is_error":true,"api_error_status":400,"result":"Prompt is too long"}`, proc.Exit{Code: 1}, Failed, ""},
		{"no credit", "claude", `{"type":"result","is_error":true,"api_error_status":400,"result":"Credit balance is too low"}`, proc.Exit{Code: 1}, HostFault, FaultLogin},
		{"an unknown model", "claude", `{"type":"result","is_error":true,"api_error_status":404}`, proc.Exit{Code: 1}, HostFault, FaultOther},
		{"a usage limit", "codex", `{"type":"turn.failed","error":{"message":"You've hit your usage limit."}}`, proc.Exit{Code: 1}, HostFault, FaultRateLimit},
		{"a category", "claude", claudeWorks + `{"type":"assistant","error":"server_error"}` + "\n" + `{"type":"result","is_error":true,"result":"New words."}`, proc.Exit{Code: 1}, HostFault, FaultOther},
		{"a category of the task's", "claude", claudeWorks + `{"type":"assistant","error":"invalid_request"}` + "\n" + `{"type":"result","is_error":true,"result":"New words."}`, proc.Exit{Code: 1}, Failed, ""},
		{"a task about limits", "codex", `{"type":"item.completed","item":{"type":"agent_message","text":"status 429: rate limit"}}`, proc.Exit{Code: 1}, Failed, ""},
		{"a status in the exit code", "gemini", `{"type":"result","status":"error","error":{"message":"no"}}`, proc.Exit{Code: 173}, HostFault, FaultRateLimit},
		{"an error before any answer", "codex", `{"type":"turn.failed","error":{"message":"no such profile"}}`, proc.Exit{Code: 1}, HostFault, FaultOther},
		{"silence", "opencode", "", proc.Exit{}, HostFault, FaultOther},
		{"a field of a new type", "copilot", `{"type":"assistant.message","data":{"model":{},"content":"done"}}`, proc.Exit{}, OK, ""},
	} {
		tr := follow(c.name, Request{})
		tr.print(c.stream)
		if got := tr.close(c.exit, c.name); got.Status != c.status || got.Fault != c.fault {
			t.Errorf("%s: %+v", c.about, got)
		}
	}
}

// The messages are the pinned programs' own.
func TestHostFaultsAfterAnAnswer(t *testing.T) {
	t.Parallel()
	streams := map[string]string{
		"claude": claudeWorks + `{"type":"result","is_error":true,"result":%q}`,
		"codex":  `{"type":"item.completed","item":{"type":"reasoning"}}` + "\n" + `{"type":"turn.failed","error":{"message":%q}}`,
	}
	for _, c := range []struct {
		name, message string
		fault         Fault
	}{
		{"codex", "Your workspace is out of credits. Add credits to continue.", FaultLogin},
		{"codex", "You hit your spend cap set in your workspace.", FaultLogin},
		{"codex", "Selected model is at capacity. Please try a different model.", FaultOther},
		{"codex", "Policy-restricted capacity is unavailable. Please try again later.", FaultOther},
		{"codex", "Error while reading the server response: error decoding response body", FaultOther},
		{"codex", "Codex ran out of room in the model's context window.", ""},
		{"claude", "API Error: Connection lost mid-response.", FaultOther},
		{"claude", "API Error: Server error mid-response.", FaultOther},
		{"claude", "API Error: Your computer went to sleep mid-response.", FaultOther},
		{"claude", "API Error: Your computer went to sleep before a response was produced.", FaultOther},
		{"claude", "API Error: The response stopped arriving.", FaultOther},
		{"claude", "API Error: Part of the response never arrived.", FaultOther},
		{"claude", "You've hit your session limit · resets 3pm", FaultRateLimit},
		{"claude", "API Error: Could not load the default credentials.", FaultLogin},
	} {
		tr := follow(c.name, Request{})
		tr.print(fmt.Sprintf(streams[c.name], c.message))
		if got := tr.close(proc.Exit{Code: 1}, c.name); !got.Started || got.Status == OK || got.Fault != c.fault {
			t.Errorf("%s: %+v", c.message, got)
		}
	}
}

func TestGeminiReturnIsItsLastMessage(t *testing.T) {
	t.Parallel()
	piece := func(text string) string {
		return `{"type":"message","role":"assistant","content":"` + text + `"}` + "\n"
	}
	tr := follow("gemini", Request{})
	tr.print(piece("looking") + `{"type":"tool_use"}` + "\n" + piece("verdict: ") + piece("done"))
	if got := tr.close(proc.Exit{}, "gemini").Text; got != "verdict: done" {
		t.Errorf("text: %q", got)
	}
}

func TestLineLimit(t *testing.T) {
	t.Parallel()
	event := func(size int) string {
		const open, end = `{"type":"text","part":{"text":"`, `"}}`
		return open + strings.Repeat("é", (size-len(open)-len(end))/2) + end + "\n"
	}
	var log strings.Builder
	tr := follow("opencode", Request{Log: &log})
	for piece := range slices.Chunk([]byte(event(maxLine)+event(4*maxLine)), 1000) {
		_, _ = tr.stdout.Write(piece)
	}
	if held := cap(tr.stdout.line); held > 2*maxLine {
		t.Errorf("holds %d bytes", held)
	}
	if got := tr.close(proc.Exit{}, "opencode"); got.Status != OK || got.Text != strings.Repeat("é", maxText/2) {
		t.Errorf("%s with %d bytes", got.Status, len(got.Text))
	}
	if log.Len() > 3*maxLogLine || !strings.Contains(log.String(), "above the limit of 4 MiB") {
		t.Errorf("log of %d bytes: %.100s", log.Len(), &log)
	}
}

// FuzzStream gives every adapter the same output, whole and in pieces.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		claudeWorks + claudeRetries,
		`{"type":"result","total_cost_usd":-1,"modelUsage":{"m":{"inputTokens":9223372036854775807,"cacheReadInputTokens":5}}}`,
		`{"type":"item.started","item":{"type":"command_execution","command":"a\nb\u001b[2J"}}` + "\r\n" + `{"type":"turn.completed","usage":{"input_tokens":3}}`,
		`{"type":"message","role":"assistant","content":"x"}` + "\n" + `{"type":"result","status":"success","stats":{"total_tokens":9,"input_tokens":4}}`,
		`{"type":"step_finish","part":{"cost":1e308,"tokens":{"input":1}}}`,
		`{"type":"model.call_failure","data":{"statusCode":401,"errorMessage":"{\"message\":1}"}}`,
		"Attempt 1 failed with status 503.\n" + `message="stream error" error.error="quota"`,
		"null\n[]\n\xff\x00\n" + strings.Repeat(`{"a":`, 200),
	} {
		f.Add([]byte(seed), uint8(7), uint8(0))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size, code uint8) {
		for _, name := range append(Names(), "mine") {
			read := func(size int) (Result, string) {
				var log strings.Builder
				tr := follow(name, Request{Log: &log, MaxUSD: 1})
				for _, w := range []io.Writer{tr.stdout, tr.stderr} {
					for piece := range slices.Chunk(bytes.Clone(stream), size) {
						_, _ = w.Write(piece)
					}
				}
				return tr.close(proc.Exit{Code: int(code)}, name), log.String()
			}
			got, log := read(len(stream) + 1)
			if again, _ := read(int(size) + 1); !reflect.DeepEqual(got, again) {
				t.Errorf("%s: whole %+v, in pieces %+v", name, got, again)
			}
			if (got.Status == OK) != (got.Error == "") || (got.Status == HostFault) != (got.Fault != "") || code != 0 && got.Status == OK {
				t.Errorf("%s: inconsistent: %+v", name, got)
			}
			if u := got.Usage; u.TokensCached < 0 || u.TokensCached > u.TokensIn || u.TokensOut < 0 || u.cost() < 0 || u.cost() > maxUSD || u.spent() && !got.Started {
				t.Errorf("%s: impossible usage: %+v", name, got)
			}
			if shown := log + got.Error; !utf8.ValidString(shown+got.Text) || strings.ContainsAny(shown, "\x1b\r\x00") || strings.Contains(got.Error, "\n") {
				t.Errorf("%s: unfit to print: %q", name, shown)
			}
		}
	})
}

package runner

import (
	"cmp"
	"context"
	"os"
	"strings"
)

// codex drives OpenAI's Codex.
type codex struct{}

// prepare gives every role the shell, since Codex reads files with it, and
// none sub-agents, whose tokens Codex leaves out of its usage.
func (*codex) prepare(_ context.Context, req Request) (invocation, error) {
	// Mapping root into a new user namespace takes a capability that Stile's sandbox drops.
	clash := req.Sandbox.Confines() && os.Geteuid() == 0
	if clash && req.Sandbox.Required() {
		return invocation{}, unfitError("as root, its own sandbox cannot start inside Stile's; run Stile as another user")
	}
	argv := withModel(req, "codex", "exec", "--json", "--sandbox=workspace-write",
		"-c", `approval_policy="never"`, "-c", `web_search="disabled"`,
		"-c", "agents.enabled=false")
	if req.Resume != nil { // after the flags, some of which "resume" does not take
		argv = append(argv, "resume", req.Resume.Session)
	}
	return invocation{argv: append(argv, "-"), stdin: strings.NewReader(req.prompt()), confinesItself: clash}, nil
}

func (*codex) savedUsage(req Request, session string) (total Usage, found bool) {
	type saved struct {
		Payload struct {
			Info struct {
				Total *codexUsage `json:"total_token_usage"`
			} `json:"info"`
		} `json:"payload"`
	}
	for s := range records[saved](req.home("CODEX_HOME", ".codex"), "sessions/*/*/*/rollout-*-"+session+".jsonl") {
		if u := s.Payload.Info.Total; u != nil {
			total, found = tokens(u.In, u.Cached, u.Out), true
		}
	}
	return total, found
}

type codexUsage struct {
	In     int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Out    int64 `json:"output_tokens"`
}

type codexEvent struct {
	Type    string `json:"type"`
	Thread  string `json:"thread_id"`
	Message string `json:"message"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Item  codexItem  `json:"item"`
	Usage codexUsage `json:"usage"`
}

type codexItem struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Message string `json:"message"`
	Command string `json:"command"`
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	Changes []struct {
		Path string `json:"path"`
		Kind string `json:"kind"`
	} `json:"changes"`
}

func (c *codex) stdout(t *transcript, line []byte) {
	e, ok := decode[codexEvent](t, line)
	if !ok {
		return
	}
	switch e.Type {
	case "thread.started":
		t.session = e.Thread
	case "item.started":
		c.started(t, e.Item)
	case "item.completed":
		c.completed(t, e.Item)
	case "turn.completed":
		t.sessionUsed(tokens(e.Usage.In, e.Usage.Cached, e.Usage.Out))
	case "error":
		c.problem(t, e.Message)
	case "turn.failed":
		t.failed(apiFailure(0, e.Error.Message))
	}
}

// problem takes an error event, which may only announce a retry.
func (*codex) problem(t *transcript, message string) {
	retry, ok := strings.CutPrefix(message, "Reconnecting... ")
	if !ok {
		t.failed(apiFailure(0, message))
		return
	}
	count, cause, _ := strings.Cut(retry, " (")
	f := apiFailure(0, cmp.Or(strings.TrimSuffix(cause, ")"), message)).ofHost()
	// Retries counted as in "2/5" take seconds, and only after the last does Codex
	// give up WebSockets for HTTPS. Waiting for the network has no end.
	if strings.Contains(count, "/") {
		t.retrying(f)
	} else {
		t.refused(f, 0)
	}
}

func (*codex) started(t *transcript, item codexItem) {
	switch item.Type {
	case "command_execution":
		t.called("shell", item.Command)
	case "mcp_tool_call", "collab_tool_call":
		t.called(item.Tool, item.Server)
	}
}

func (*codex) completed(t *transcript, item codexItem) {
	switch item.Type {
	case "agent_message":
		t.said(item.Text)
	case "reasoning":
		t.answered()
	case "file_change":
		for _, change := range item.Changes {
			t.called(change.Kind, change.Path)
		}
	case "error":
		t.warn(item.Message)
	}
}

func (*codex) stderr(t *transcript, line []byte) { t.complained(line) }

func (*codex) finish(t *transcript, code int) { t.exited(code) }

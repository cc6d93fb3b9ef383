package runner

import (
	"cmp"
	"os"
	"strings"
)

// codex drives OpenAI's Codex.
type codex struct{}

// prepare gives every role the shell, since Codex reads files with it, and
// none sub-agents, whose tokens Codex leaves out of its usage.
func (*codex) prepare(req Request) (argv, env []string, err error) {
	// Mapping root into a new user namespace takes a capability that Stile's sandbox drops.
	if req.Sandbox.Confines() && os.Geteuid() == 0 {
		return nil, nil, unfitError("as root, its own sandbox cannot start inside Stile's; run Stile as another user")
	}
	argv = withModel(req, "codex", "exec", "--json", "--sandbox=workspace-write",
		"-c", `approval_policy="never"`, "-c", `web_search="disabled"`,
		"-c", "agents.enabled=false")
	return append(argv, "-"), nil, nil
}

type codexEvent struct {
	Type    string `json:"type"`
	Thread  string `json:"thread_id"`
	Message string `json:"message"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Item  codexItem `json:"item"`
	Usage struct {
		In     int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Out    int64 `json:"output_tokens"`
	} `json:"usage"`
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
		t.used(t.usage.Add(tokens(e.Usage.In, e.Usage.Cached, e.Usage.Out)))
	case "error":
		if strings.HasPrefix(e.Message, "Reconnecting") {
			_, cause, _ := strings.Cut(e.Message, " (")
			t.refused(apiFailure(0, cmp.Or(strings.TrimSuffix(cause, ")"), e.Message)).ofHost(), 0)
		} else {
			t.failed(apiFailure(0, e.Message))
		}
	case "turn.failed":
		t.failed(apiFailure(0, e.Error.Message))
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

package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"
)

// claude drives Claude Code.
type claude struct {
	lastMessage string // a message comes as one event per block, each with its usage
	category    string // of the last error that the program put in the model's place
}

func (*claude) prepare(_ context.Context, req Request) (invocation, error) {
	if strings.Contains(filepath.ToSlash(req.Dir), "/.git/") {
		return invocation{}, unfitError("it edits no file below a .git folder, and the workspace is " + req.Dir)
	}
	// acceptEdits allows the file tools inside the workspace only; naming them
	// in --allowedTools would allow them everywhere.
	argv := withModel(req, "claude", "--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--permission-mode=acceptEdits")
	tools := "Read,Grep,Glob,Edit,Write"
	if runsCommands(req.Role) {
		tools += ",Bash"
		argv = append(argv, "--allowedTools=Bash")
	}
	if delegates(req.Role) {
		tools += ",Agent"
	}
	argv = append(argv, "--tools="+tools)
	if req.MaxUSD > 0 {
		argv = append(argv, "--max-budget-usd="+formatUSD(req.MaxUSD))
	}
	if req.Resume != nil {
		argv = append(argv, "--resume="+req.Resume.Session)
	}
	// Claude Code attaches any file that the last block of a message names as
	// @path, inside the workspace or not. A brief quotes untrusted text, so it
	// must not be the last block.
	prompt, err := json.Marshal(req.prompt())
	message := `{"type":"user","parent_tool_use_id":null,"message":{"role":"user","content":[` +
		`{"type":"text","text":` + string(prompt) + `},{"type":"text","text":"Begin."}]}}` + "\n"
	return invocation{argv: argv, env: []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"}, stdin: strings.NewReader(message)}, err
}

func (*claude) savedUsage(req Request, session string) (total Usage, found bool) {
	type saved struct {
		Type   string       `json:"type"`
		Cost   *float64     `json:"totalCostUSD"`
		Models claudeModels `json:"modelUsage"`
	}
	for s := range records[saved](req.home("CLAUDE_CONFIG_DIR", ".claude"), "projects/*/"+session+".jsonl") {
		if s.Type == "cost-state" {
			total, found = s.Models.total().costing(s.Cost), true
		}
	}
	return total, found
}

type claudeEvent struct {
	Type    string        `json:"type"`
	Subtype string        `json:"subtype"`
	Session string        `json:"session_id"`
	Model   string        `json:"model"`
	Message claudeMessage `json:"message"`
	Parent  string        `json:"parent_tool_use_id"` // set in a sub-agent

	Error       string   `json:"error"`
	RetryStatus int      `json:"error_status"`
	RetryDelay  float64  `json:"retry_delay_ms"`
	APIStatus   int      `json:"api_error_status"`
	IsError     bool     `json:"is_error"`
	Errors      []string `json:"errors"`

	Result     string       `json:"result"`
	Cost       *float64     `json:"total_cost_usd"`
	ModelUsage claudeModels `json:"modelUsage"`
}

// claudeModels is a session's usage by model. No other figure counts sub-agents.
type claudeModels map[string]struct {
	In         int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	Out        int64 `json:"outputTokens"`
}

func (m claudeModels) total() (total Usage) {
	for _, u := range m {
		total = total.Add(tokens(u.In+u.CacheRead+u.CacheWrite, u.CacheRead, u.Out))
	}
	return total
}

// claudeFault classifies the category that Claude Code gives an error.
func claudeFault(category string) Fault {
	switch category {
	case "authentication_failed", "oauth_org_not_allowed", "billing_error", "cloud_credential_error":
		return FaultLogin
	case "rate_limit":
		return FaultRateLimit
	case "server_error", "overloaded", "model_not_found":
		return FaultOther
	}
	return ""
}

type claudeMessage struct {
	ID      string `json:"id"`
	Content []struct {
		Type    string    `json:"type"`
		Text    string    `json:"text"`
		Name    string    `json:"name"`
		Input   toolInput `json:"input"`
		IsError bool      `json:"is_error"`
		Content string    `json:"content"`
	} `json:"content"`
	Usage struct {
		In         int64 `json:"input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		Out        int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (c *claude) stdout(t *transcript, line []byte) {
	e, ok := decode[claudeEvent](t, line)
	switch {
	case !ok:
	case e.Type == "system" && e.Subtype == "init":
		t.session, t.model = e.Session, e.Model
	case e.Type == "system" && e.Subtype == "api_retry":
		wait := time.Duration(e.RetryDelay * float64(time.Millisecond))
		t.refused(apiFailure(e.RetryStatus, "request failed: "+e.Error).as(claudeFault(e.Error)).ofHost(), wait)
	case e.Type == "assistant":
		if e.Parent == "" {
			c.category = e.Error
		}
		if e.Error == "" { // with an error, the program speaks and not the model
			c.message(t, e)
		}
	case e.Type == "user":
		for _, block := range e.Message.Content {
			if block.IsError {
				t.warn(block.Content)
			}
		}
	case e.Type == "result":
		c.result(t, e)
	}
}

func (c *claude) message(t *transcript, e claudeEvent) {
	t.answered()
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			t.called(block.Name, block.Input.subject())
		case block.Type == "text" && e.Parent == "":
			t.said(block.Text)
		}
	}
	// This is a floor, since output is counted as of the message's start. It
	// stands only if the program is ended before its result.
	if u := e.Message.Usage; e.Message.ID != c.lastMessage {
		c.lastMessage = e.Message.ID
		t.used(t.usage.Add(tokens(u.In+u.CacheRead+u.CacheWrite, u.CacheRead, u.Out)))
	}
}

// result takes a closing event. There may be several, each with the session's total.
func (c *claude) result(t *transcript, e claudeEvent) {
	if total := e.ModelUsage.total(); total.Known {
		t.sessionUsed(total.costing(e.Cost))
	}
	if e.IsError {
		t.failed(apiFailure(e.APIStatus, cmp.Or(strings.Join(e.Errors, "; "), e.Result, e.Subtype)).as(claudeFault(c.category)))
	} else if e.Result != "" {
		t.text.reset()
		t.text.add(e.Result)
	}
}

func (*claude) stderr(t *transcript, line []byte) { t.complained(line) }

func (*claude) finish(t *transcript, code int) { t.exited(code) }

package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"strings"
)

// Copilot takes its cap in AI credits, and refuses one below a minimum.
const (
	creditsPerUSD = 100
	minCredits    = 30
)

// copilot drives the GitHub Copilot CLI.
type copilot struct{ usage usageFile }

func (c *copilot) prepare(_ context.Context, req Request) (invocation, error) {
	var err error
	if c.usage, err = newUsageFile(req); err != nil {
		return invocation{}, err
	}
	argv := withModel(req, "copilot", "--output-format=json", "--no-ask-user",
		"--usage-output-file="+string(c.usage), "--allow-tool=write")
	if req.MaxUSD > 0 {
		credits := max(math.Ceil(req.MaxUSD*creditsPerUSD), minCredits)
		argv = append(argv, fmt.Sprintf("--max-ai-credits=%.0f", credits))
	}
	// Which of the file tools exist depends on the model.
	tools := "view,grep,rg,glob,create,edit,apply_patch"
	if runsCommands(req.Role) {
		shell := "bash"
		if runtime.GOOS == "windows" {
			shell = "powershell"
		}
		tools += fmt.Sprintf(",%[1]s,read_%[1]s,stop_%[1]s,list_%[1]s", shell)
		// Without "url", a command that names one is refused. No web tool comes with it.
		argv = append(argv, "--allow-tool=shell", "--allow-tool=url")
	}
	if delegates(req.Role) {
		tools += ",task,read_agent"
	}
	if req.Resume != nil {
		argv = append(argv, "--resume="+req.Resume.Session)
	}
	// With a token or a provider of its own, it needs no other login.
	ownLogin := req.getenv("COPILOT_GITHUB_TOKEN") != "" || req.getenv("COPILOT_PROVIDER_BASE_URL") != ""
	return invocation{argv: append(argv, "--available-tools="+tools), stdin: strings.NewReader(req.prompt()), gitHubLogin: !ownLogin}, nil
}

func (*copilot) savedUsage(req Request, session string) (total Usage, found bool) {
	type saved struct {
		Type string         `json:"type"`
		Data copilotMetered `json:"data"`
	}
	for s := range records[saved](req.home("COPILOT_HOME", ".copilot"), "session-state/"+session+"/events.jsonl") {
		if s.Type == "session.usage_record" {
			total, found = total.Add(s.Data.usage()), true
		}
	}
	return total, found
}

// copilotMetered is anything for which Copilot counts tokens: a model or a request.
type copilotMetered struct {
	Usage struct {
		In     int64 `json:"inputTokens"`
		Cached int64 `json:"cacheReadTokens"`
		Out    int64 `json:"outputTokens"`
	} `json:"usage"`
}

func (m copilotMetered) usage() Usage { return tokens(m.Usage.In, m.Usage.Cached, m.Usage.Out) }

type copilotEvent struct {
	Type    string `json:"type"`
	Session string `json:"sessionId"`
	Agent   string `json:"agentId"` // set in a sub-agent
	Data    struct {
		Model        string    `json:"model"`
		Content      string    `json:"content"`
		Tool         string    `json:"toolName"`
		Arguments    toolInput `json:"arguments"`
		Status       int       `json:"statusCode"`
		Message      string    `json:"message"`
		ErrorMessage string    `json:"errorMessage"`
		Error        struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"data"`
}

func (*copilot) stdout(t *transcript, line []byte) {
	e, ok := decode[copilotEvent](t, line)
	if !ok {
		return
	}
	switch e.Type {
	case "assistant.message":
		t.answered()
		if e.Agent == "" {
			t.model = e.Data.Model
			t.said(e.Data.Content)
		}
	case "tool.execution_start":
		t.called(e.Data.Tool, e.Data.Arguments.subject())
	case "tool.execution_complete":
		if e.Data.Error.Message != "" {
			t.warn(e.Data.Error.Message)
		}
	case "model.call_failure":
		var body struct {
			Message string `json:"message"`
		}
		if json.Unmarshal([]byte(e.Data.ErrorMessage), &body) != nil {
			body.Message = ""
		}
		t.refused(apiFailure(e.Data.Status, cmp.Or(body.Message, e.Data.ErrorMessage)), 0)
	case "session.error":
		t.failed(apiFailure(e.Data.Status, e.Data.Message))
	case "result":
		t.session = e.Session
	}
}

func (*copilot) stderr(t *transcript, line []byte) { t.complained(line) }

func (c *copilot) finish(t *transcript, code int) {
	report, _ := readUsage[struct {
		Models map[string]copilotMetered `json:"modelMetrics"`
	}](t, c.usage)
	var total Usage
	for _, model := range report.Models {
		total = total.Add(model.usage())
	}
	if total.Known {
		t.sessionUsed(total)
	}
	t.exited(code)
}

package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
)

// Copilot takes its cap in AI credits, and refuses one below a minimum.
const (
	creditsPerUSD = 100
	minCredits    = 30
)

// copilot drives the GitHub Copilot CLI.
type copilot struct{ usage usageFile }

func (c *copilot) prepare(req Request) (argv, env []string, err error) {
	if c.usage, err = newUsageFile(req); err != nil {
		return nil, nil, err
	}
	argv = withModel(req, "copilot", "--output-format=json", "--no-ask-user",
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
		argv = append(argv, "--allow-tool=shell")
	}
	if delegates(req.Role) {
		tools += ",task,read_agent"
	}
	return append(argv, "--available-tools="+tools), nil, nil
}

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
		Models map[string]struct {
			Usage struct {
				In     int64 `json:"inputTokens"`
				Cached int64 `json:"cacheReadTokens"`
				Out    int64 `json:"outputTokens"`
			} `json:"usage"`
		} `json:"modelMetrics"`
	}](t, c.usage)
	for _, model := range report.Models {
		t.used(t.usage.Add(tokens(model.Usage.In, model.Usage.Cached, model.Usage.Out)))
	}
	t.exited(code)
}

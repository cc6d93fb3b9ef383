package runner

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// gemini drives Google's Gemini CLI.
type gemini struct {
	message tail // arrives in pieces, and is whole at the next other event
}

func (*gemini) prepare(req Request) (argv, env []string, err error) {
	policy, err := scratchFile(req, "gemini-policy.toml")
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(policy, ",") {
		return nil, nil, unfitError("it cannot read a policy whose path has a comma: " + policy)
	}
	rules := fmt.Sprintf(geminiPolicy, decision(runsCommands(req.Role)), decision(delegates(req.Role)))
	if err := os.WriteFile(policy, []byte(rules), 0o600); err != nil {
		return nil, nil, err
	}
	argv = withModel(req, "gemini", "--output-format=stream-json", "--approval-mode=auto_edit", "--policy="+policy)

	// The flag replaces the user's own policies, so they are named again.
	home, _ := os.UserHomeDir() // with no home there are none
	own := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "policies")
	if _, err := os.Stat(own); err == nil && filepath.IsAbs(own) {
		argv = append(argv, "--policy="+own)
	}
	// Gemini refuses to run in a folder that it has not been told to trust.
	return argv, []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, nil
}

// geminiPolicy has the lowest priority, so that the user's own rules win.
const geminiPolicy = `[[rule]]
toolName = "run_shell_command"
decision = %q
allowRedirection = true
allowCommandSubstitution = true
priority = 0

[[rule]]
toolName = "invoke_agent"
decision = %q
priority = 0

[[rule]]
toolName = ["web_fetch", "google_web_search", "enter_plan_mode"]
decision = "deny"
priority = 0
`

type geminiEvent struct {
	Type       string    `json:"type"`
	Session    string    `json:"session_id"`
	Model      string    `json:"model"`
	Role       string    `json:"role"`
	Content    string    `json:"content"`
	Message    string    `json:"message"`
	Tool       string    `json:"tool_name"`
	Parameters toolInput `json:"parameters"`
	Status     string    `json:"status"`
	Error      struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Total  int64 `json:"total_tokens"`
		In     int64 `json:"input_tokens"`
		Cached int64 `json:"cached"`
		Out    int64 `json:"output_tokens"`
	} `json:"stats"`
}

func (g *gemini) stdout(t *transcript, line []byte) {
	e, ok := decode[geminiEvent](t, line)
	if !ok {
		return
	}
	if e.Type == "message" && e.Role == "assistant" {
		t.answered()
		g.message.add(e.Content)
		return
	}
	g.endMessage(t)
	switch e.Type {
	case "init":
		t.session, t.model = e.Session, e.Model
	case "tool_use":
		t.called(e.Tool, e.Parameters.subject())
	case "tool_result":
		if e.Status == "error" {
			t.warn(e.Error.Message)
		}
	case "error":
		t.warn(e.Message)
	case "result":
		// Thinking is billed as output, and appears only in the total.
		if usage := tokens(e.Stats.In, e.Stats.Cached, max(e.Stats.Out, e.Stats.Total-e.Stats.In)); usage.spent() {
			t.used(usage)
		}
		if e.Status != "success" {
			t.failed(apiFailure(0, e.Error.Message))
		}
	}
}

func (g *gemini) endMessage(t *transcript) {
	if text := g.message.String(); text != "" {
		t.said(text)
	}
	g.message.reset()
}

// stderr watches for retries, of which the event stream says nothing.
func (*gemini) stderr(t *transcript, line []byte) {
	attempt, cause, failed := strings.Cut(string(line), " failed")
	if !failed || !strings.HasPrefix(attempt, "Attempt ") {
		t.complained(line)
		return
	}
	cause = strings.Replace(cause, " Retrying with backoff...", "", 1) // which Stile may not let it do
	t.refused(apiFailure(0, "request failed"+cause).ofHost(), 0)
}

func (g *gemini) finish(t *transcript, code int) {
	g.endMessage(t)
	// An API error's exit code is its HTTP status modulo 256.
	if t.failure != nil && t.failure.fault == "" {
		for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests,
			http.StatusInternalServerError, http.StatusServiceUnavailable} {
			if code == status%256 {
				t.failed(apiFailure(status, t.failure.message))
			}
		}
	}
	t.exited(code)
}

package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/host/proc"
)

// gemini drives Google's Gemini CLI.
type gemini struct {
	message tail // arrives in pieces, and is whole at the next other event
}

func (*gemini) prepare(ctx context.Context, req Request) (invocation, error) {
	policy, err := scratchFile(req, "gemini-policy.toml")
	if err != nil {
		return invocation{}, err
	}
	if strings.Contains(policy, ",") {
		return invocation{}, unfitError("it cannot read a policy whose path has a comma: " + policy)
	}
	rules := fmt.Sprintf(geminiPolicy, decision(runsCommands(req.Role)), decision(delegates(req.Role)))
	if err := os.WriteFile(policy, []byte(rules), 0o600); err != nil {
		return invocation{}, err
	}
	argv := withModel(req, "gemini", "--output-format=stream-json", "--approval-mode=auto_edit", "--policy="+policy)

	// The flag replaces the user's own policies, so they are named again.
	own := filepath.Join(req.home("GEMINI_CLI_HOME", ""), ".gemini", "policies")
	if _, err := os.Stat(own); err == nil && filepath.IsAbs(own) {
		argv = append(argv, "--policy="+own)
	}
	if req.Resume != nil {
		argv = append(argv, "--resume="+req.Resume.Session)
	}
	// Gemini takes @word for a file to attach, unless it is escaped, and passes
	// the backslash on to the model.
	prompt := req.prompt()
	if strings.Contains(prompt, "@") {
		prompt = "One backslash before each at sign below = escape, no part of text. Drop when copying.\n\n" + strings.ReplaceAll(prompt, "@", `\@`)
	}
	restore, err := unignoreRecord(ctx, req)
	// Gemini refuses to run in a folder that it has not been told to trust.
	return invocation{argv: argv, env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, stdin: strings.NewReader(prompt), cleanUp: restore}, err
}

// unignoreRecord lets Gemini read the run's files where git ignores them, by
// lines in the workspace's .geminiignore. Restore takes those out again, and is
// nil if none were needed.
func unignoreRecord(ctx context.Context, req Request) (restore func(), err error) {
	if req.RunsDir == "" {
		return nil, nil
	}
	var ignored bytes.Buffer
	list := req.command("git", "ls-files", "--cached", "--ignored", "--exclude-standard", "--", req.RunsDir)
	list.Stdout = &ignored
	if _, err := proc.Run(ctx, list); err != nil || ignored.Len() == 0 {
		return nil, err
	}
	lines := "\n!/" + req.RunsDir + "/**\n"
	for dir := req.RunsDir; dir != path.Dir(dir); dir = path.Dir(dir) {
		lines += "!/" + dir + "/\n"
	}
	root, err := os.OpenRoot(req.Dir) // the file may be a link to anywhere
	if err != nil {
		return nil, err
	}
	const name = ".geminiignore"
	own, missing := root.ReadFile(name)
	if err := root.WriteFile(name, append(own, lines...), 0o666); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	// If this fails, the file is one more change outside the job's scope.
	return func() {
		defer root.Close()
		text, err := root.ReadFile(name)
		text = bytes.Replace(text, []byte(lines), nil, 1)
		if missing != nil && len(text) == 0 {
			_ = root.Remove(name)
		} else if err == nil {
			_ = root.WriteFile(name, text, 0o666)
		}
	}, nil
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
	t.saidInPieces(&g.message)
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
	t.saidInPieces(&g.message)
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

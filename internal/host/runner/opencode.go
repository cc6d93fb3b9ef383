package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// opencode drives the program of that name.
type opencode struct {
	asked   string // the permission that it asked for, with nobody to answer
	midTurn bool   // its last step ended in a tool call
}

// opencodePermissions settles each permission that opencode would ask for by
// default, since a question ends the job. No role gets sub-agents, whose tokens
// opencode leaves out of its events.
const opencodePermissions = `{"bash":%q,"task":"deny","webfetch":"deny","websearch":"deny","doom_loop":"allow",` +
	`"external_directory":"deny","read":{"*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}`

func (*opencode) prepare(_ context.Context, req Request) (invocation, error) {
	// A title saves the model call that would make one up.
	argv := withModel(req, "opencode", "run", "--format=json", "--title=stile "+string(req.Role), "--print-logs", "--log-level=ERROR")
	if req.Resume != nil {
		argv = append(argv, "--session="+req.Resume.Session)
	}
	permissions := fmt.Sprintf(opencodePermissions, decision(runsCommands(req.Role)))
	return invocation{
		argv: argv, env: []string{"OPENCODE_PERMISSION=" + permissions}, stdin: strings.NewReader(req.prompt()),
		gitHubLogin: strings.HasPrefix(req.Model, "github-"), // the providers github-copilot and github-models
	}, nil
}

type opencodeEvent struct {
	Type    string `json:"type"`
	Session string `json:"sessionID"`
	Part    struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Input toolInput `json:"input"`
			Error string    `json:"error"`
		} `json:"state"`
		Reason string  `json:"reason"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			In        int64 `json:"input"`
			Out       int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
			Status  int    `json:"statusCode"`
		} `json:"data"`
	} `json:"error"`
}

func (o *opencode) stdout(t *transcript, line []byte) {
	e, ok := decode[opencodeEvent](t, line)
	if !ok {
		return
	}
	t.session = cmp.Or(t.session, e.Session)
	switch e.Type {
	case "step_start":
		t.answered()
	case "text":
		t.said(e.Part.Text)
	case "tool_use":
		t.called(e.Part.Tool, e.Part.State.Input.subject())
		if e.Part.State.Error != "" {
			t.warn(e.Part.State.Error)
		}
	case "step_finish":
		o.midTurn = e.Part.Reason == "tool-calls"
		o.step(t, e)
	case "error":
		t.failed(apiFailure(e.Error.Data.Status, cmp.Or(e.Error.Data.Message, e.Error.Name)))
	}
}

// step adds one request's usage and applies the cap, for which opencode has no flag.
func (*opencode) step(t *transcript, e opencodeEvent) {
	u := e.Part.Tokens
	usage := tokens(u.In+u.Cache.Read+u.Cache.Write, u.Cache.Read, u.Out+u.Reasoning)
	if e.Part.Cost > 0 { // zero stands for a model whose price it does not know
		usage = usage.costing(&e.Part.Cost)
	}
	t.used(t.usage.Add(usage))
	if e.Part.Reason != "stop" {
		t.enforceCap()
	}
}

// stderr watches the log for failed requests, which become an event only once
// opencode has given up. The log has the provider's words, but not its status.
func (o *opencode) stderr(t *transcript, line []byte) {
	if _, asked, ok := strings.Cut(string(line), "permission requested: "); ok {
		o.asked, _, _ = strings.Cut(oneLine(asked), " ")
	}
	fields, quoted, ok := strings.Cut(string(line), " error.error=")
	if !ok || !strings.Contains(fields, `message="stream error"`) || strings.Contains(fields, "small=true") {
		t.complained(line)
		return
	}
	t.refused(apiFailure(0, strings.Trim(quoted, `"`)).ofHost(), 0)
}

func (o *opencode) finish(t *transcript, code int) {
	if o.asked != "" && o.midTurn { // it exits 0 all the same
		t.failed(failure{FaultOther, fmt.Sprintf(`stopped to ask for the permission %q; set it to "allow" or "deny" in opencode.json`, o.asked)})
	}
	t.exited(code)
}

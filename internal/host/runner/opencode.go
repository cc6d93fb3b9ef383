package runner

import (
	"cmp"
	"fmt"
	"strings"
)

// opencode drives the program of that name.
type opencode struct{}

// prepare gives no role sub-agents, whose tokens opencode leaves out of its events.
func (*opencode) prepare(req Request) (argv, env []string, err error) {
	permissions := fmt.Sprintf(`{"bash":%q,"task":"deny","webfetch":"deny","websearch":"deny"}`, decision(runsCommands(req.Role)))
	// A title saves the model call that would make one up.
	argv = withModel(req, "opencode", "run", "--format=json", "--title=stile "+string(req.Role), "--print-logs", "--log-level=ERROR")
	return argv, []string{"OPENCODE_PERMISSION=" + permissions}, nil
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
	if limit := t.req.MaxUSD; limit > 0 && t.usage.cost() >= limit && e.Part.Reason != "stop" {
		t.abort(failure{message: "reached its budget of $" + formatUSD(limit)})
	}
}

// stderr watches the log for failed requests, which become an event only once
// opencode has given up. The log has the provider's words, but not its status.
func (*opencode) stderr(t *transcript, line []byte) {
	fields, quoted, ok := strings.Cut(string(line), " error.error=")
	if !ok || !strings.Contains(fields, `message="stream error"`) || strings.Contains(fields, "small=true") {
		t.complained(line)
		return
	}
	t.refused(apiFailure(0, strings.Trim(quoted, `"`)).ofHost(), 0)
}

func (*opencode) finish(t *transcript, code int) { t.exited(code) }

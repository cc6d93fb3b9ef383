package runner

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/coder/acp-go-sdk"
)

// acpMessage is a line from an ACP agent, with what Stile reads of an update.
type acpMessage struct {
	Method string `json:"method"`
	Params struct {
		Update acpUpdate `json:"update"`
	} `json:"params"`
}

type acpUpdate struct {
	Type    string `json:"sessionUpdate"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
	Call   acp.ToolCallId     `json:"toolCallId"`
	Kind   acp.ToolKind       `json:"kind"`
	Title  string             `json:"title"`
	Status acp.ToolCallStatus `json:"status"`
	Used   int64              `json:"used"`
	Cost   struct {
		Amount   float64 `json:"amount"`
		Currency string  `json:"currency"`
	} `json:"cost"`
}

// stdout reads updates itself and leaves the rest to the connection, which would
// close if a long history were replayed faster than its queue drains.
func (a *acpAgent) stdout(t *transcript, line []byte) {
	m, ok := decode[acpMessage](t, line)
	if !ok {
		return
	}
	a.answering.Store(m.Method == "")
	if m.Method == acp.ClientMethodSessionUpdate {
		a.update(t, m.Params.Update)
	} else {
		_, _ = a.forward.Write(append(slices.Clip(line), '\n')) // it fails only once the conversation is over
	}
}

func (a *acpAgent) update(t *transcript, u acpUpdate) {
	// Zero stands for a model whose price the agent does not know.
	if u.Type == "usage_update" && u.Cost.Currency == "USD" && u.Cost.Amount > 0 {
		t.sessionUSD = u.Cost.Amount
		if u.Cost.Amount < a.priorUSD { // it counts from its own start, and not the session's
			a.priorUSD = 0
		}
		if a.prompted && u.Cost.Amount > a.priorUSD {
			t.used(t.usage.costing(new(u.Cost.Amount - a.priorUSD)))
		}
	}
	if !a.prompted || a.ended {
		return
	}
	switch u.Type {
	case "usage_update":
		a.context = u.Used
	case "agent_message_chunk":
		t.answered()
		a.message.add(u.Content.Text)
	case "agent_thought_chunk":
		t.answered()
	case "tool_call":
		t.saidInPieces(&a.message)
		a.tools[u.Call] = u.Kind
		t.called(string(cmp.Or(u.Kind, acp.ToolKindOther)), u.Title)
		t.enforceCap() // here, so that a last answer is never thrown away
	case "tool_call_update":
		if u.Status == acp.ToolCallStatusFailed {
			t.warn(cmp.Or(u.Title, string(u.Call)) + " failed")
		}
	}
}

// permit answers a request for permission as the role's tools allow. It never
// chooses "always", which an agent would save in the user's own settings.
func (a *acpAgent) permit(t *transcript, ask acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	kind, _ := ask.ToolCall.Kind.Value()
	title, _ := ask.ToolCall.Title.Value()
	locations, _ := ask.ToolCall.Locations.Value()
	earlier, announced := a.tools[ask.ToolCall.ToolCallId]
	kind = cmp.Or(kind, earlier, acp.ToolKindOther)
	if !announced {
		a.update(t, acpUpdate{Type: "tool_call", Call: ask.ToolCall.ToolCallId, Kind: kind, Title: title})
	}
	answer := acp.PermissionOptionKindAllowOnce
	if !mayUse(t.req, kind, locations) {
		answer = acp.PermissionOptionKindRejectOnce
		t.warn("not allowed for the " + string(t.req.Role) + ": " + cmp.Or(title, string(kind)))
	}
	for _, option := range ask.Options {
		if option.Kind == answer {
			return acp.NewRequestPermissionOutcomeSelected(option.OptionId)
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

func mayUse(req Request, kind acp.ToolKind, locations []acp.ToolCallLocation) bool {
	switch kind {
	case acp.ToolKindRead, acp.ToolKindSearch, acp.ToolKindEdit, acp.ToolKindDelete, acp.ToolKindMove:
		return !slices.ContainsFunc(locations, func(l acp.ToolCallLocation) bool {
			if within, err := filepath.Rel(req.Dir, l.Path); err == nil {
				l.Path = within
			}
			return !filepath.IsLocal(l.Path)
		})
	case acp.ToolKindThink:
		return true
	case acp.ToolKindFetch, acp.ToolKindSwitchMode:
		return false
	default: // a command, or a tool that may do as much
		return runsCommands(req.Role)
	}
}

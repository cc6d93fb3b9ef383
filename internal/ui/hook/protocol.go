package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
)

// protocol speaks to one program.
type protocol struct {
	program     Program
	out, errOut io.Writer
}

// refusal is the exit code with which a hook's standard error goes to the model.
const refusal = 2

// output is the union of the replies that the programs read. Codex lets a call
// through if its reply has a key that it does not support.
type output struct {
	Decision      string   `json:"decision,omitempty"`
	Reason        string   `json:"reason,omitempty"`
	Continue      *bool    `json:"continue,omitempty"`
	StopReason    string   `json:"stopReason,omitempty"`
	SystemMessage string   `json:"systemMessage,omitempty"` // for the person
	Specific      specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event            string `json:"hookEventName"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
	Context          string `json:"additionalContext,omitempty"`
	// The arguments to use instead, for Claude Code and for Gemini.
	UpdatedInput map[string]json.RawMessage `json:"updatedInput,omitempty"`
	ToolInput    map[string]json.RawMessage `json:"tool_input,omitempty"`
}

// fault reports a fault of the hook itself. It exits 0 because Copilot, which
// also runs Claude Code's hooks, takes any other code for a refusal.
func (p protocol) fault(err error) int {
	message := fmt.Sprintf("stile hook %s: %s; nothing was checked", p.program, report.Line(err.Error()))
	fmt.Fprintln(p.errOut, message)
	return p.send(output{SystemMessage: message})
}

func (p protocol) send(o output) int {
	fmt.Fprintf(p.out, "%s\n", encode(o))
	return 0
}

// encode is for plain data, which always encodes.
func encode(v any) json.RawMessage {
	raw, _ := json.Marshal(v)
	return raw
}

func (p protocol) reply(e *event, a answer) int {
	if len(a.Findings) == 0 {
		return 0
	}
	text := strings.TrimSpace(report.Safe(a.Text() + a.note))
	switch e.moment() {
	case beforeTool:
		if a.Verdict == agc.Repaired {
			return p.send(p.repaired(e, a, text))
		}
		return p.deny(e, a, text)
	case afterTool:
		// Where Gemini or Codex is told to block, the tool's own result is lost.
		if p.program == Claude && a.Verdict.Stops() {
			return p.send(output{Decision: "block", Reason: text, Specific: specific{Event: e.Name, Context: string(encode(a.Response))}})
		}
		return p.send(output{Specific: specific{Event: e.Name, Context: text}})
	}
	// To escalate a stop is to let it happen, and tell the person.
	if a.Verdict == agc.Escalate {
		return p.send(output{SystemMessage: text})
	}
	return p.send(output{Decision: "block", Reason: text})
}

// repaired never says "allow", which would skip the person's permission prompt.
func (p protocol) repaired(e *event, a answer, text string) output {
	var input map[string]json.RawMessage
	_ = json.Unmarshal(e.RawInput, &input) // it has been read as an object already
	input["content"] = encode(a.content)
	if p.program == Gemini {
		return output{SystemMessage: text, Specific: specific{Event: e.Name, ToolInput: input}}
	}
	return output{Specific: specific{Event: e.Name, UpdatedInput: input, Context: text}}
}

func (p protocol) deny(e *event, a answer, text string) int {
	fenced := fmt.Sprintf("%s\n\n```agc\n%s\n```", text, encode(a.Response))
	var o output
	switch p.program {
	case Codex:
		fmt.Fprintln(p.errOut, fenced)
		return refusal
	case Gemini:
		o = output{Decision: "deny", Reason: fenced}
	case Claude:
		o.Specific = specific{Event: e.Name, Permission: "deny", PermissionReason: text, Context: string(encode(a.Response))}
	}
	if a.Verdict == agc.Escalate {
		o.Continue, o.StopReason, o.SystemMessage = new(false), text, text
	}
	return p.send(o)
}

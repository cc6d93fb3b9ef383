// Package hook brings Stile's gates to an agent that a person drives by hand. It
// reads an event of Claude Code, Codex or Gemini CLI, answers it in AGC, and
// puts the answer in that program's protocol.
package hook

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/stile/stile/agc"
)

// Program is an agent program that has hooks.
type Program string

// The programs.
const (
	Claude Program = "claude"
	Codex  Program = "codex"
	Gemini Program = "gemini"
)

// Programs lists the programs.
func Programs() []Program { return []Program{Claude, Codex, Gemini} }

// InJob reports whether the process runs inside one of the engine's jobs. Hooks
// stand aside there: the engine bounces, scopes and checks the work itself, and
// a second budget of attempts would spend the run's money twice.
func InJob() bool { return os.Getenv("STILE_ROLE") != "" }

// Serve answers one event, and returns the exit code. A fault of its own is
// reported and lets the agent go on.
func Serve(ctx context.Context, program Program, in io.Reader, out, errOut io.Writer) (code int) {
	p := protocol{program, out, errOut}
	// An unhandled panic exits 2, which every program takes for a refusal.
	defer func() {
		if cause := recover(); cause != nil {
			code = p.fault(fmt.Errorf("internal error: %v", cause))
		}
	}()
	e, err := readEvent(in)
	if InJob() {
		return 0
	} else if err != nil {
		return p.fault(err)
	}
	c := call{program: program, event: e}
	a, err := c.answer(ctx)
	if err != nil {
		return p.fault(err)
	}
	return p.reply(e, a)
}

// call is one event on its way to an answer.
type call struct {
	program Program
	*event
}

// answer is what the gate says to an event. The zero value says nothing.
type answer struct {
	agc.Response
	content string // of a write that was repaired before it happened
	note    string // for the agent, after the findings
}

func (c call) answer(ctx context.Context) (answer, error) {
	switch moment, kind := c.moment(), c.toolKind(); {
	case moment == turnStarts:
		return answer{}, c.startTurn(ctx)
	case moment == turnEnds:
		return c.endTurn(ctx)
	case moment == subAgentEnds:
		return c.endSubAgent(ctx)
	case kind == otherTool:
		return answer{}, nil
	case kind == subAgentTool && moment == beforeTool:
		return c.dispatch(ctx)
	case kind == subAgentTool && moment == afterTool && c.program == Gemini:
		return c.endSubAgent(ctx) // Gemini has no event for that
	case kind != subAgentTool && moment == beforeTool:
		return c.beforeWrite(ctx)
	case kind != subAgentTool && moment == afterTool:
		return c.afterWrite(ctx)
	}
	return answer{}, nil
}

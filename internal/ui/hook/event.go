package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// maxEvent is above the limit of a document, since an event may hold a large
// file both as it was and as it is.
const maxEvent = 64 << 20

// event is what a program writes to its hook.
type event struct {
	Name     string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Dir      string          `json:"cwd"`
	Tool     string          `json:"tool_name"`
	RawInput json.RawMessage `json:"tool_input"`
	// Result has no common shape.
	Result json.RawMessage `json:"tool_response"`

	AgentID         string `json:"agent_id"`
	AgentType       string `json:"agent_type"`
	AgentTranscript string `json:"agent_transcript_path"`
	LastMessage     string `json:"last_assistant_message"`
	GeminiMessage   string `json:"prompt_response"`
	// Background lists what Claude Code still has running as a turn ends.
	Background []json.RawMessage `json:"background_tasks"`

	input toolInput
}

// toolInput is the union of the arguments of the tools that matter.
type toolInput struct {
	Command string `json:"command"` // a shell's, or Codex's patch
	Dir     string `json:"dir_path"`

	Path    string        `json:"file_path"`
	Content *string       `json:"content"`
	Edits   []replacement `json:"edits"`
	replacement

	ClaudeAgent string `json:"subagent_type"`
	CodexAgent  string `json:"agent_type"`
	GeminiAgent string `json:"agent_name"`
	Prompt      string `json:"prompt"`
	Message     string `json:"message"`
}

func (in toolInput) agent() string { return cmp.Or(in.ClaudeAgent, in.CodexAgent, in.GeminiAgent) }
func (in toolInput) brief() string { return cmp.Or(in.Prompt, in.Message) }

func readEvent(in io.Reader) (*event, error) {
	raw, err := io.ReadAll(io.LimitReader(in, maxEvent+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the event: %w", err)
	case len(raw) > maxEvent:
		return nil, fmt.Errorf("the event is larger than the limit of %d MiB", maxEvent>>20)
	case len(bytes.TrimSpace(raw)) == 0:
		return nil, errors.New("standard input is empty, and should hold the event as JSON")
	}
	e := &event{}
	// PowerShell puts a byte order mark before what it pipes.
	if err := json.Unmarshal(bytes.TrimPrefix(raw, []byte("\uFEFF")), e); err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	if e.Name == "" {
		return nil, errors.New("the event has no hook_event_name")
	}
	if e.toolKind() != otherTool {
		if err := json.Unmarshal(e.RawInput, &e.input); err != nil {
			return nil, fmt.Errorf("read the tool_input of %s: %w", e.Tool, err)
		}
	}
	e.Dir, err = filepath.Abs(e.Dir)
	return e, err
}

// moment is an event's name, in words common to the programs.
type moment int

const (
	otherMoment moment = iota
	turnStarts
	beforeTool
	afterTool
	subAgentEnds
	turnEnds
)

func (e *event) moment() moment {
	switch e.Name {
	case "UserPromptSubmit", "BeforeAgent":
		return turnStarts
	case "PreToolUse", "BeforeTool":
		return beforeTool
	case "PostToolUse", "AfterTool":
		return afterTool
	case "SubagentStop":
		return subAgentEnds
	case "Stop", "AfterAgent":
		return turnEnds
	}
	return otherMoment
}

// toolKind is what a tool does.
type toolKind int

const (
	otherTool toolKind = iota
	writeTool
	editTool
	patchTool
	shellTool
	subAgentTool
)

func (e *event) toolKind() toolKind {
	switch e.Tool {
	case "Write", "write_file":
		return writeTool
	case "Edit", "MultiEdit", "replace":
		return editTool
	case "apply_patch":
		return patchTool
	case "Bash", "run_shell_command":
		return shellTool
	case "Agent", "Task", "invoke_agent":
		return subAgentTool
	}
	// Codex puts the tool's namespace before its name.
	if strings.HasSuffix(e.Tool, "spawn_agent") && !strings.HasPrefix(e.Tool, "mcp_") {
		return subAgentTool
	}
	return otherTool
}

// finalMessage returns what the agent said as it stopped.
func (e *event) finalMessage() string {
	var result struct {
		Content []struct{ Text string } `json:"llmContent"`
	}
	// Any other shape holds no message.
	if json.Unmarshal(e.Result, &result) == nil && len(result.Content) > 0 {
		return result.Content[0].Text
	}
	return cmp.Or(e.LastMessage, e.GeminiMessage)
}

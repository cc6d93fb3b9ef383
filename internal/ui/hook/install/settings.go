package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/text/jsondoc"
)

// settings edits the file in which one program keeps a project's hooks.
type settings struct {
	program, file string
	unit          time.Duration // of a timeout
	events        []event
}

type event struct {
	name, matcher string
	timeout       time.Duration
}

// A hook that runs a project's checks needs far longer than one that reads a file.
const (
	reading  = time.Minute
	checking = time.Hour
)

func settingsOf(program string) (settings, bool) {
	turn := []event{{"UserPromptSubmit", "", reading}, {"SubagentStop", "", checking}, {"Stop", "", checking}}
	switch program {
	case "claude":
		const writes = "Write|Edit|MultiEdit|Bash"
		tools := []event{{"PreToolUse", writes + "|Agent|Task", reading}, {"PostToolUse", writes, reading}}
		return settings{program, ".claude/settings.json", time.Second, append(tools, turn...)}, true
	case "codex":
		const writes = "apply_patch|Bash"
		tools := []event{{"PreToolUse", writes + "|.*spawn_agent", reading}, {"PostToolUse", writes, reading}}
		return settings{program, ".codex/hooks.json", time.Second, append(tools, turn...)}, true
	case "gemini":
		const tools = "^(write_file|replace|run_shell_command|invoke_agent)$"
		return settings{program, ".gemini/settings.json", time.Millisecond, []event{
			{"BeforeTool", tools, reading}, {"AfterTool", tools, checking}, {"BeforeAgent", "", reading}, {"AfterAgent", "", checking},
		}}, true
	}
	return settings{}, false
}

// group is an entry of an event's list.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

func (s settings) command() string { return "stile hook " + s.program }

// isOurs also knows the command after a person has given it a path.
func (s settings) isOurs(handler *jsondoc.Node) bool {
	command := handler.Member("command")
	return command != nil && (command.Text == s.command() || strings.HasSuffix(command.Text, "/"+s.command()))
}

// add leaves alone an event that calls Stile already, however it has been tuned.
func (s settings) add(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = emptySettings
	}
	for _, e := range s.events {
		doc, err := parse(text)
		if err != nil {
			return "", err
		}
		ours := group{e.matcher, []handler{{"command", s.command(), int64(e.timeout / s.unit)}}}
		hooks := doc.root.Member("hooks")
		switch list := hooks.Member(e.name); {
		case hooks == nil:
			text = doc.append(doc.root, "hooks", map[string][]group{e.name: {ours}})
		case hooks.Kind != jsondoc.Object:
			return "", fmt.Errorf("hooks is %s, and should be an object", hooks.Kind)
		case list == nil:
			text = doc.append(hooks, e.name, []group{ours})
		case list.Kind != jsondoc.Array:
			return "", fmt.Errorf("hooks.%s is %s, and should be an array", e.name, list.Kind)
		case s.find(list) == nil:
			text = doc.append(list, "", ours)
		}
	}
	return text, nil
}

const emptySettings = "{}\n"

// find returns the nodes from an event's list down to Stile's handler in it, or nil.
func (s settings) find(list *jsondoc.Node) []*jsondoc.Node {
	for _, group := range list.Children {
		if handlers := group.Member("hooks"); handlers != nil {
			if i := slices.IndexFunc(handlers.Children, s.isOurs); i >= 0 {
				return []*jsondoc.Node{list, group, handlers, handlers.Children[i]}
			}
		}
	}
	return nil
}

// remove takes out each of Stile's handlers, and whatever held nothing else.
func (s settings) remove(text string) (string, error) {
	for strings.Contains(text, s.command()) {
		doc, err := parse(text)
		if err != nil {
			return "", err
		}
		hooks := doc.root.Member("hooks")
		if hooks == nil {
			break
		}
		i := slices.IndexFunc(hooks.Children, func(list *jsondoc.Node) bool { return s.find(list) != nil })
		if i < 0 {
			break
		}
		trail := s.find(hooks.Children[i])
		list, group, handlers, handler := trail[0], trail[1], trail[2], trail[3]
		switch {
		case len(handlers.Children) > 1:
			text = doc.delete(handlers, handler)
		case len(list.Children) > 1:
			text = doc.delete(list, group)
		case len(hooks.Children) > 1:
			text = doc.delete(hooks, list)
		default:
			if text = doc.delete(doc.root, hooks); text == emptySettings {
				return "", nil
			}
		}
	}
	return text, nil
}

func parse(text string) (*document, error) {
	bare := withoutComments(text)
	root, err := jsondoc.Parse([]byte(bare))
	if syntax, ok := errors.AsType[*jsondoc.Error](err); ok {
		return nil, fmt.Errorf("line %d: %s", strings.Count(text[:min(syntax.Offset, len(text))], "\n")+1, syntax.Message)
	}
	if root.Kind != jsondoc.Object {
		return nil, fmt.Errorf("the file holds %s, and should hold an object", root.Kind)
	}
	return &document{text, bare, root}, nil
}

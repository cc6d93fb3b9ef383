package modelserver

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
)

// responses is OpenAI's Responses API, which Codex uses.
type responses struct{}

// A responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Type, Name string
	Tools      []responsesTool
}

// toolNames names a tool in a namespace "namespace.tool", as [Call] takes it.
func toolNames(prefix string, tools []responsesTool) []string {
	var names []string
	for _, tool := range tools {
		switch {
		case tool.Type != "namespace":
			names = append(names, prefix+cmp.Or(tool.Name, tool.Type))
		case tool.Name == "functions": // the default one
			names = append(names, toolNames("", tool.Tools)...)
		default:
			names = append(names, toolNames(tool.Name+".", tool.Tools)...)
		}
	}
	return names
}

func (responses) parse(body []byte) (Request, error) {
	var wire struct {
		Model, Instructions string
		Tools               []responsesTool
		Input               []struct {
			Type, Role      string
			Content, Output content
			Tools           []responsesTool // some models are given their tools as input
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{Model: wire.Model, System: wire.Instructions, Tools: toolNames("", wire.Tools)}
	for _, item := range wire.Input {
		req.Tools = append(req.Tools, toolNames("", item.Tools)...)
		switch {
		case strings.HasSuffix(item.Type, "_call_output"):
			req.Results = append(req.Results, string(item.Output))
		case item.Role == "developer":
			req.System += "\n" + string(item.Content)
		case item.Role == "assistant":
			req.Said += string(item.Content) + "\n"
		default:
			req.Prompt += string(item.Content) + "\n"
		}
	}
	return req, nil
}

func (responses) reply(w io.Writer, id string, req Request, reply Reply) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}
	if reply.call != nil {
		call := reply.call(codexTools{scripted: req.Offers("exec")})
		item = object{"type": "function_call", "call_id": "call_" + id, "name": call.name, "arguments": encode(call.args)}
		if call.raw != "" {
			item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": call.name, "input": call.raw}
		}
		if namespace, name, ok := strings.Cut(call.name, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
	}
	send(w, object{"type": "response.output_item.done", "item": item})
	send(w, object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": TokensIn, "input_tokens_details": object{"cached_tokens": TokensCached},
		"output_tokens": TokensOut, "output_tokens_details": object{"reasoning_tokens": tokensReasoning},
		"total_tokens": TokensIn + TokensOut,
	}}})
}

func (responses) refusal(status int, message string) object { return chat{}.refusal(status, message) }

type codexTools struct {
	scripted bool // the model calls its tools from JavaScript, through "exec"
}

func (c codexTools) write(path, text string) toolCall {
	patch := "*** Begin Patch\n*** Add File: " + path + "\n+" +
		strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+") + "\n*** End Patch\n"
	if c.scripted {
		return toolCall{name: "exec", raw: "text(await tools.apply_patch(" + encode(patch) + "))"}
	}
	return toolCall{name: "apply_patch", raw: patch}
}

func (c codexTools) shell(command string) toolCall {
	// A login shell would replace the test's PATH with the machine's.
	args := Args{"cmd": command, "login": false}
	if c.scripted {
		return toolCall{name: "exec", raw: "text((await tools.exec_command(" + encode(args) + ")).output)"}
	}
	return toolCall{name: "exec_command", args: args}
}

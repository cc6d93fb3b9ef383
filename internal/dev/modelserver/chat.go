package modelserver

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
)

// chat is OpenAI's Chat Completions API, which opencode and Copilot use.
type chat struct{}

func (chat) parse(body []byte) (Request, error) {
	var wire struct {
		Model    string
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{Model: wire.Model}
	for _, tool := range wire.Tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	for _, message := range wire.Messages {
		switch text := string(message.Content); message.Role {
		case "system", "developer":
			req.System += text + "\n"
		case "user":
			req.Prompt += text + "\n"
		case "assistant":
			req.Said += text + "\n"
		case "tool":
			req.Results = append(req.Results, text)
		}
	}
	return req, nil
}

func (chat) reply(w io.Writer, id string, req Request, reply Reply) {
	delta, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	if reply.call != nil {
		call := reply.call(chatTools{copilot: req.Offers("create")})
		delta, finish = object{"role": "assistant", "tool_calls": []object{{
			"index": 0, "id": "call_" + id, "type": "function",
			"function": object{"name": call.name, "arguments": encode(call.args)},
		}}}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": id, "object": "chat.completion.chunk", "created": 1, "model": req.Model, "choices": []object{choice}}
	}
	send(w, chunk(object{"index": 0, "delta": delta}))
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{
		"prompt_tokens": TokensIn, "prompt_tokens_details": object{"cached_tokens": TokensCached},
		"completion_tokens": TokensOut, "completion_tokens_details": object{"reasoning_tokens": tokensReasoning},
		"total_tokens": TokensIn + TokensOut,
	}
	send(w, last)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (chat) refusal(status int, message string) object {
	return object{"error": object{"message": message, "type": "scripted", "code": strconv.Itoa(status)}}
}

type chatTools struct{ copilot bool }

func (c chatTools) write(path, text string) toolCall {
	if c.copilot {
		return toolCall{name: "create", args: Args{"path": path, "file_text": text}}
	}
	return toolCall{name: "write", args: Args{"filePath": path, "content": text}}
}

func (chatTools) shell(command string) toolCall {
	return toolCall{name: "bash", args: Args{"command": command, "description": "Run a scripted command"}}
}

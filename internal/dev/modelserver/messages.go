package modelserver

import (
	"encoding/json"
	"io"
	"net/http"
)

// messages is Anthropic's Messages API, which Claude Code uses.
type messages struct{}

func (messages) parse(body []byte) (Request, error) {
	var wire struct {
		Model    string
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{Model: wire.Model, System: string(wire.System)}
	for _, tool := range wire.Tools {
		req.Tools = append(req.Tools, tool.Name)
	}
	for _, message := range wire.Messages {
		var text content
		if err := json.Unmarshal(message.Content, &text); err != nil {
			return Request{}, err
		}
		if message.Role == "assistant" {
			req.Said += string(text) + "\n"
			continue
		}
		req.Prompt += string(text) + "\n"
		var blocks []struct {
			Type    string
			Content content
		}
		if json.Unmarshal(message.Content, &blocks) != nil {
			continue // a plain string
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				req.Results = append(req.Results, string(block.Content))
			}
		}
	}
	return req, nil
}

func (m messages) reply(w io.Writer, id string, req Request, reply Reply) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text}, "end_turn"
	if reply.call != nil {
		call := reply.call(m)
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": call.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(call.args)}, "tool_use"
	}
	send(w, object{"type": "message_start", "message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": req.Model, "content": []object{},
		"usage": object{"input_tokens": TokensIn - TokensCached, "cache_read_input_tokens": TokensCached, "output_tokens": 1},
	}})
	send(w, object{"type": "content_block_start", "index": 0, "content_block": block})
	send(w, object{"type": "content_block_delta", "index": 0, "delta": delta})
	send(w, object{"type": "content_block_stop", "index": 0})
	send(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": TokensOut}})
	send(w, object{"type": "message_stop"})
}

func (messages) refusal(status int, message string) object {
	kind := "api_error"
	switch status {
	case http.StatusUnauthorized:
		kind = "authentication_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}

func (messages) write(path, text string) toolCall {
	return toolCall{name: "Write", args: Args{"file_path": path, "content": text}}
}

func (messages) shell(command string) toolCall {
	return toolCall{name: "Bash", args: Args{"command": command}}
}

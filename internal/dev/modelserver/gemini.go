package modelserver

import (
	"encoding/json"
	"io"
)

// gemini is Google's streamGenerateContent API, which the Gemini CLI uses.
type gemini struct{}

func (gemini) parse(body []byte) (Request, error) {
	var wire struct {
		SystemInstruction struct{ Parts content }
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		Contents          []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{System: string(wire.SystemInstruction.Parts)}
	for _, group := range wire.Tools {
		for _, tool := range group.FunctionDeclarations {
			req.Tools = append(req.Tools, tool.Name)
		}
	}
	for _, turn := range wire.Contents {
		for _, part := range turn.Parts {
			if result := part.FunctionResponse; result != nil {
				req.Results = append(req.Results, result.Response.Output+result.Response.Error)
			} else if turn.Role == "user" {
				req.Prompt += part.Text + "\n"
			} else {
				req.Said += part.Text + "\n"
			}
		}
	}
	return req, nil
}

func (g gemini) reply(w io.Writer, _ string, _ Request, reply Reply) {
	part := object{"text": reply.Text}
	if reply.call != nil {
		call := reply.call(g)
		part = object{"functionCall": object{"name": call.name, "args": call.args}}
	}
	send(w, object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": TokensIn, "cachedContentTokenCount": TokensCached,
			"candidatesTokenCount": TokensOut - tokensReasoning, "thoughtsTokenCount": tokensReasoning,
			"totalTokenCount": TokensIn + TokensOut,
		},
	})
}

func (gemini) refusal(status int, message string) object {
	return object{"error": object{"code": status, "message": message}}
}

func (gemini) write(path, text string) toolCall {
	return toolCall{name: "write_file", args: Args{"file_path": path, "content": text}}
}

func (gemini) shell(command string) toolCall {
	return toolCall{name: "run_shell_command", args: Args{"command": command}}
}

package repair

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"

	"github.com/stile/stile/internal/host/manifest"
)

const maxReplyBytes = 512 << 10

// replySchema is the JSON Schema of a [proposal].
const replySchema = `{"type":"object","additionalProperties":false,"required":["summary","edits"],"properties":{
"summary":{"type":"string"},
"edits":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["path","old","new"],"properties":{
"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"}}}}}}`

// proposal is the model's answer.
type proposal struct {
	Summary string `json:"summary"`
	Edits   []edit `json:"edits"`
}

// edit replaces the one place in a file that reads Old.
type edit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

type request struct {
	Model           string     `json:"model"`
	Instructions    string     `json:"instructions"`
	Input           string     `json:"input"`
	MaxOutputTokens int        `json:"max_output_tokens"`
	Tools           []struct{} `json:"tools"`
	ToolChoice      string     `json:"tool_choice"`
	Store           bool       `json:"store"`
	Stream          bool       `json:"stream"`
	Text            struct {
		Format replyFormat `json:"format"`
	} `json:"text"`
}

type replyFormat struct {
	Type   string          `json:"type"`
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type reply struct {
	Status     string `json:"status"`
	Model      string `json:"model"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
	Output []struct {
		Type    string `json:"type"`
		Content []struct {
			Text    string `json:"text"`
			Refusal string `json:"refusal"`
		} `json:"content"`
	} `json:"output"`
	Usage *struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

// provider makes the one call of a repair.
type provider struct {
	manifest.Provider
	token string
}

// ask posts the job once, and returns the reply as far as it could be read,
// since even a useless one may have been paid for. Every error is an [ending],
// unless ctx was cancelled, and none holds the token.
func (p provider) ask(ctx context.Context, job Job, input string) (reply, proposal, error) {
	rep, err := p.post(ctx, job, input)
	var prop proposal
	if err == nil {
		prop, err = rep.proposal(job.MaxOutputTokens)
	}
	if p.token == "" {
		return rep, prop, err
	}
	if p.leaks(prop) {
		prop, err = proposal{}, end(ProviderFailed, "the reply holds the token, and was discarded")
	}
	rep.Model = p.redact(rep.Model)
	if e, ok := errors.AsType[*ending](err); ok {
		e.detail = p.redact(e.detail)
	}
	return rep, prop, err
}

func (p provider) redact(text string) string { return strings.ReplaceAll(text, p.token, "[token]") }

func (p provider) leaks(prop proposal) bool {
	texts := []string{prop.Summary}
	for _, e := range prop.Edits {
		texts = append(texts, e.Path, e.Old, e.New)
	}
	return strings.Contains(strings.Join(texts, "\n"), p.token)
}

func (p provider) post(ctx context.Context, job Job, input string) (reply, error) {
	body := request{
		Model: job.Model, Instructions: requestInstructions, Input: input,
		MaxOutputTokens: job.MaxOutputTokens, Tools: []struct{}{}, ToolChoice: "none",
	}
	body.Text.Format = replyFormat{"json_schema", "repair_candidate", true, json.RawMessage(replySchema)}

	limited, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	broken := func(status Status, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case limited.Err() != nil:
			return end(TimedOut, "no complete reply within %s (repair.provider.timeout)", p.Timeout)
		}
		return end(status, "%v", err)
	}
	req, err := http.NewRequestWithContext(limited, http.MethodPost, p.BaseURL+"/responses", bytes.NewReader(compactJSON(body)))
	if err != nil {
		return reply{}, end(Unreachable, "%v", err)
	}
	req.Header.Set("Content-Type", "application/json")
	if p.token != "" {
		req.Header.Set("Authorization", "Bearer "+p.token)
	}
	// A bare transport uses no proxy and follows no redirect, so the token
	// goes to the configured host alone.
	res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return reply{}, broken(reachStatus(err), err)
	}
	defer res.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes+1))
	if err != nil && res.StatusCode == http.StatusOK {
		return reply{}, broken(Truncated, fmt.Errorf("the reply broke off: %w", err))
	}
	return decodeReply(res, raw)
}

// reachStatus tells a server that never saw the request from one that may have.
func reachStatus(err error) Status {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return Unreachable
	}
	return ProviderFailed
}

func decodeReply(res *http.Response, raw []byte) (reply, error) {
	var rep reply
	err := json.NewDecoder(bytes.NewReader(raw)).Decode(&rep)
	media, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	switch code := res.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		// The body is left out: providers quote part of the token in it.
		return reply{}, end(Unauthorized, "the provider refused the token (HTTP %d)", code)
	case code == http.StatusTooManyRequests:
		return reply{}, end(RateLimited, "the provider is limiting requests (HTTP 429); run again later")
	case code != http.StatusOK:
		return reply{}, end(ProviderFailed, "HTTP %d: %s", code, cmp.Or(rep.Error.Message, http.StatusText(code)))
	case media != "application/json":
		return reply{}, end(ProviderFailed, "the reply is not application/json")
	case len(raw) > maxReplyBytes:
		return reply{}, end(ProviderFailed, "the reply is larger than the limit of %d KiB", maxReplyBytes>>10)
	case cutShort(err):
		return reply{}, end(Truncated, "the reply's JSON breaks off")
	case err != nil:
		return reply{}, end(ProviderFailed, "the reply is not a response: %v", err)
	}
	return rep, nil
}

func cutShort(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

func (r reply) proposal(maxOutputTokens int) (proposal, error) {
	var text, refusal string
	for _, item := range r.Output {
		for _, part := range item.Content {
			if item.Type == "message" {
				text, refusal = text+part.Text, refusal+part.Refusal
			}
		}
	}
	var prop proposal
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&prop); {
	case r.Status == "incomplete":
		return proposal{}, end(Truncated, "the model stopped early (%s) with %d tokens allowed", r.Incomplete.Reason, maxOutputTokens)
	case r.Status != "completed":
		return proposal{}, end(ProviderFailed, "the response has the status %q: %s", r.Status, r.Error.Message)
	case r.Usage == nil || min(r.Usage.Input, r.Usage.Output, r.Usage.Details.Cached) < 0:
		return proposal{}, end(ProviderFailed, "the response does not say what it used")
	case r.Usage.Output > int64(maxOutputTokens):
		return proposal{}, end(ProviderFailed, "the model wrote %d tokens where %d were allowed", r.Usage.Output, maxOutputTokens)
	case refusal != "":
		return proposal{}, end(ProviderFailed, "the model refused: %s", refusal)
	case cutShort(err):
		return proposal{}, end(Truncated, "the model's JSON breaks off")
	case err != nil:
		return proposal{}, end(ProviderFailed, "the model's answer does not match the schema: %v", err)
	}
	return prop, nil
}

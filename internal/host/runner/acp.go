package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/coder/acp-go-sdk"
)

// acpGrace is how long an agent gets to answer a cancellation, and then to save
// its session and exit.
const acpGrace = 3 * time.Second

// acpAgent drives a program that speaks version 1 of the Agent Client Protocol.
// Stile offers it neither files nor terminals: it works in the workspace with
// its own tools.
type acpAgent struct {
	toAgent   *os.File
	fromAgent *io.PipeReader
	forward   *io.PipeWriter // the other end of fromAgent
	concluded chan struct{}  // closed once the conversation's end is recorded
	answering atomic.Bool    // the agent's last message was an answer

	// The transcript's lock guards the rest.
	prompted bool // updates are news, and not a loaded session's history
	ended    bool // the agent answered the prompt, or refused a request
	message  tail // arrives in pieces, and is whole at the next tool call
	tools    map[acp.ToolCallId]acp.ToolKind
	priorUSD float64 // the session's cost before this turn
	context  int64   // the tokens in the session's context, as last reported
}

func (a *acpAgent) prepare(_ context.Context, req Request) (invocation, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return invocation{}, err
	}
	a.toAgent, a.tools = toAgent, map[acp.ToolCallId]acp.ToolKind{}
	a.fromAgent, a.forward = io.Pipe()
	a.concluded = make(chan struct{})
	return invocation{argv: req.ACP, stdin: stdin, attend: a.attend, cleanUp: func() {
		// A connection that gets an answer and the end of its input together may drop the answer.
		if a.answering.Load() {
			select {
			case <-a.concluded:
			case <-time.After(acpGrace):
			}
		}
		stdin.Close()
		a.forward.Close()
	}}, nil
}

// attend holds the conversation, and then lets the agent exit by itself.
func (a *acpAgent) attend(ctx context.Context, t *transcript) {
	conn := acp.NewConnection(func(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
		var ask acp.RequestPermissionRequest
		if method != acp.ClientMethodSessionRequestPermission {
			return nil, acp.NewMethodNotFound(method)
		}
		if err := json.Unmarshal(params, &ask); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		if ctx.Err() != nil {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil //nolint:nilerr // the protocol's answer to a cancellation
		}
		return acp.RequestPermissionResponse{Outcome: a.permit(t, ask)}, nil
	}, a.toAgent, a.fromAgent)
	conn.SetLogger(slog.New(slog.DiscardHandler))

	reply, err := a.converse(ctx, t, conn)
	gone := ctx.Err() != nil
	select {
	case <-conn.Done():
		gone = true
	default:
	}
	if err == nil || !gone { // otherwise the agent's exit says more than the error
		a.conclude(t, reply, err)
	}
	close(a.concluded)
	a.toAgent.Close()
	select {
	case <-conn.Done():
	case <-time.After(acpGrace):
	}
}

func (a *acpAgent) converse(ctx context.Context, t *transcript, conn *acp.Connection) (acpReply, error) {
	session, options, err := openSession(ctx, conn, t.req)
	if err != nil {
		return acpReply{}, err
	}
	model, err := chooseModel(ctx, conn, session, options, t.req.Model)
	if err != nil {
		return acpReply{}, err
	}
	t.mu.Lock()
	t.session, t.model, a.prompted = string(session), model, true
	if t.req.Resume != nil {
		t.sessionUSD = max(t.sessionUSD, t.req.Resume.SessionUSD)
	}
	a.priorUSD = t.sessionUSD
	t.mu.Unlock()

	// A cancelled prompt is still answered, with its usage.
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(acpGrace, func() {
			giveUp()
			a.toAgent.Close() // in case it has stopped reading
		})
		_ = conn.SendNotification(waiting, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: session}) // it is ended either way
	})()
	return acp.SendRequest[acpReply](conn, waiting, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(t.req.prompt())}})
}

// acpSession is the answer to any request that opens a session.
type acpSession struct {
	ID      acp.SessionId `json:"sessionId"`
	Options []acpOption   `json:"configOptions"`
}

type acpOption struct {
	ID       acp.SessionConfigId `json:"id"`
	Category string              `json:"category"`
	Value    json.RawMessage     `json:"currentValue"`
}

func openSession(ctx context.Context, conn *acp.Connection, req Request) (acp.SessionId, []acpOption, error) {
	hello, err := acp.SendRequest[acp.InitializeResponse](conn, ctx, acp.AgentMethodInitialize,
		acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return "", nil, err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return "", nil, fmt.Errorf("it speaks version %d of the Agent Client Protocol, and Stile version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	none := []acp.McpServer{}
	if req.Resume == nil {
		s, err := acp.SendRequest[acpSession](conn, ctx, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: req.Dir, McpServers: none})
		return s.ID, s.Options, err
	}
	id, method := acp.SessionId(req.Resume.Session), acp.AgentMethodSessionResume
	if can := hello.AgentCapabilities; can.SessionCapabilities.Resume == nil {
		if !can.LoadSession {
			return "", nil, errors.New("it keeps no sessions")
		}
		method = acp.AgentMethodSessionLoad
	}
	s, err := acp.SendRequest[acpSession](conn, ctx, method, acp.LoadSessionRequest{SessionId: id, Cwd: req.Dir, McpServers: none})
	return id, s.Options, err
}

// chooseModel sets the session's model if one is wanted, and returns the one in
// use if that is known.
func chooseModel(ctx context.Context, conn *acp.Connection, session acp.SessionId, options []acpOption, want string) (model string, err error) {
	var option acpOption
	for _, o := range options {
		if o.Category == "model" && json.Unmarshal(o.Value, &model) == nil {
			option = o
			break
		}
	}
	switch {
	case want == "" || want == model:
		return model, nil
	case option.ID != "":
		err = conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetConfigOption,
			acp.SetSessionConfigOptionValueId{SessionId: session, ConfigId: option.ID, Value: acp.SessionConfigValueId(want)})
	default: // the method that came before options, which Gemini still uses
		err = conn.SendRequestNoResult(ctx, "session/set_model", struct {
			Session acp.SessionId `json:"sessionId"`
			Model   string        `json:"modelId"`
		}{session, want})
	}
	if err != nil {
		return "", fmt.Errorf("it would not switch to the model %q: %s", want, acpFailure(err).message)
	}
	return want, nil
}

// acpReply is the answer to a prompt.
type acpReply struct {
	StopReason acp.StopReason `json:"stopReason"`
	Usage      *struct {
		In         int64 `json:"inputTokens"`
		CacheRead  int64 `json:"cachedReadTokens"`
		CacheWrite int64 `json:"cachedWriteTokens"`
		Out        int64 `json:"outputTokens"`
		Thought    int64 `json:"thoughtTokens"`
		Total      int64 `json:"totalTokens"`
	} `json:"usage"`
	Meta struct {
		Quota struct {
			Tokens *struct {
				In  int64 `json:"input_tokens"`
				Out int64 `json:"output_tokens"`
			} `json:"token_count"`
		} `json:"quota"` // Gemini's
	} `json:"_meta"`
}

func (r acpReply) usage() Usage {
	if u := r.Usage; u != nil {
		// Agents differ in whether input holds cached tokens and output holds
		// thoughts. The total tells.
		in := u.In
		if in+u.CacheRead+u.CacheWrite+u.Out <= u.Total {
			in += u.CacheRead + u.CacheWrite
		}
		return tokens(in, u.CacheRead, max(u.Out, min(u.Out+u.Thought, u.Total-in)))
	}
	if u := r.Meta.Quota.Tokens; u != nil {
		return tokens(u.In, 0, u.Out)
	}
	return Usage{}
}

// conclude records how the conversation ended.
func (a *acpAgent) conclude(t *transcript, reply acpReply, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a.ended = true
	t.saidInPieces(&a.message)
	// A turn with tool calls read its context more than once. A smaller figure is
	// the last request's alone, as opencode gives it, and would understate the cost.
	if usage := reply.usage(); usage.spent() && (len(a.tools) == 0 || usage.TokensIn > a.context) {
		t.used(usage.costing(t.usage.CostUSD))
	}
	if err != nil {
		t.failed(acpFailure(err))
	} else if reply.StopReason != acp.StopReasonEndTurn {
		t.failed(failure{message: "stopped early: " + oneLine(string(reply.StopReason))})
	}
}

func acpFailure(err error) failure {
	const authRequired = -32000
	refusal, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return failure{message: oneLine(err.Error())}
	}
	// Some agents give the provider's HTTP status as the code.
	f := apiFailure(max(refusal.Code, 0), refusal.Message+" "+string(refusal.Data))
	if refusal.Code == authRequired {
		f = f.as(cmp.Or(f.fault, FaultLogin))
	}
	return f
}

func (*acpAgent) stderr(t *transcript, line []byte) { t.complained(line) }

func (a *acpAgent) finish(t *transcript, code int) {
	t.saidInPieces(&a.message)
	if a.ended {
		code = 0 // it may not have heeded the end of its input
	} else if t.started {
		t.failed(failure{message: "ended in the middle of its turn: " + t.exitMessage(code)})
	}
	t.exited(code)
}

package testagent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// serveACP speaks the Agent Client Protocol, and plays each prompt as a job. A
// session's file has a mark for each of its turns, which cost ten cents.
func serveACP() error {
	var conn *acp.Connection
	ready := make(chan struct{})
	conn = acp.NewConnection(func(ctx context.Context, method string, raw json.RawMessage) (any, *acp.RequestError) {
		<-ready
		var params struct {
			SessionID acp.SessionId
			Prompt    []struct{ Text string }
		}
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		file := filepath.Join(os.Getenv("AGENT_DIR"), "sessions", string(params.SessionID))
		update := func(u acp.SessionUpdate) {
			_ = conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: params.SessionID, Update: u})
		}
		switch method {
		case acp.AgentMethodInitialize:
			return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber, AgentCapabilities: acp.AgentCapabilities{LoadSession: true}}, nil
		case acp.AgentMethodSessionNew:
			return acp.NewSessionResponse{SessionId: acp.SessionId(rand.Text())}, nil
		case acp.AgentMethodSessionLoad:
			if read(file) == "" {
				return nil, acp.NewInvalidParams("no such session")
			}
			update(acp.UpdateAgentMessageText("verdict: escalate\nopen: a replayed message was taken for news\n"))
			return acp.LoadSessionResponse{}, nil
		case acp.AgentMethodSessionPrompt:
			cmd := exec.CommandContext(ctx, "agent")
			cmd.Stdin, cmd.Stderr = strings.NewReader(params.Prompt[0].Text), os.Stderr
			cmd.Env = append(os.Environ(), "STILE_USAGE_FILE="+os.DevNull)
			text, err := cmd.Output()
			if err == nil {
				err = add(file, "x")
			}
			if err != nil {
				return nil, acp.NewInternalError(err.Error())
			}
			update(acp.UpdateAgentMessageText(string(text)))
			update(acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{Cost: &acp.Cost{Amount: 0.1 * float64(len(read(file))), Currency: "USD"}}})
			return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, nil
		}
		return nil, acp.NewMethodNotFound(method)
	}, os.Stdout, os.Stdin)
	close(ready)
	<-conn.Done()
	return nil
}

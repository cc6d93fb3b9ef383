package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long calls may take to finish once the client's input has ended.
const lastAnswers = 10 * time.Second

// answering is a transport that holds back the end of input until the calls
// before it are answered. The SDK would drop them, and with them every reply to
// a script that pipes its requests in.
type answering struct{ sdk.Transport }

func (t answering) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &answeringConn{Connection: conn, open: map[jsonrpc.ID]chan struct{}{}}, err
}

type answeringConn struct {
	sdk.Connection
	mu   sync.Mutex
	open map[jsonrpc.ID]chan struct{} // each is closed once its call is answered
}

func (c *answeringConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.mu.Lock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.open[request.ID] = make(chan struct{})
	}
	var waiting []chan struct{}
	if err != nil {
		waiting = slices.Collect(maps.Values(c.open))
	}
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, lastAnswers)
	defer cancel()
	for _, answered := range waiting {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
	return message, err
}

func (c *answeringConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && c.open[response.ID] != nil {
		close(c.open[response.ID])
		delete(c.open, response.ID)
	}
	return err
}

// Package mcp serves Stile's checks and views to an agent over the Model Context
// Protocol. It reads only inside one repository, and no tool makes a decision:
// it does not import the package that does.
package mcp

import (
	"context"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stile/stile/internal/run/record"
)

const instructions = "Stile: gates for agent work in this repository. Paths start at repository top. " +
	"Run check after writing artifact, accept_preview (outside run: prove) before reporting done. Only people decide gates; no tool here does."

// Serve answers one client until its input ends. The working directory must be
// the top of the repository.
func Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "stile", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	addCheckTools(server)
	addRunTools(server)
	err := server.Run(ctx, answering{&sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}}})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// effect says what a tool can do, for a client to decide whether to ask its person.
type effect int

const (
	reads effect = iota
	writes
	runsCommands
)

// add registers a tool. Its result has no declared schema, which would cost a
// model more tokens on every turn than the results themselves.
func add[In, Out any](server *sdk.Server, name, description string, does effect, handle func(context.Context, In) (Out, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{
		ReadOnlyHint: does == reads, DestructiveHint: new(does == runsCommands), OpenWorldHint: new(does == runsCommands),
	}}
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		out, err := handle(ctx, in)
		return nil, out, err
	})
}

// withStore opens the repository for each call, since the session outlives any one state of it.
func withStore[In, Out any](handle func(context.Context, *record.Store, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		store, err := record.Open(ctx, ".")
		if err != nil {
			return out, err
		}
		defer store.Close()
		return handle(ctx, store, in)
	}
}

// none is the input of a tool that takes no arguments.
type none struct{}

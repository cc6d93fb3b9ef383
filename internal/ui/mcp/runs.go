package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/accept"
	"github.com/stile/stile/internal/tool/prove"
)

func addRunTools(server *sdk.Server) {
	add(server, "status", "List runs: phase, gates, tasks, spend.", reads, withStore(status))
	add(server, "inbox", "List items waiting for people, each with command for person to type.", reads, withStore(inbox))
	add(server, "show", "Show one run, or one file, gate packet or diff of run.", reads, withStore(show))
	add(server, "contract", "Get latest acceptance contract, as text for brief of builder or judge.", reads, withStore(contract))
	add(server, "accept_preview", "Run acceptance contract's checks on work tree; store nothing. Returns AGC response.", runsCommands, withStore(acceptPreview))
	add(server, "prove", "Compare repository's tests on work tree with base, test by test; catches deleted, skipped or weakened tests. Returns AGC response.", runsCommands, withStore(proveWork))
}

func status(ctx context.Context, store *record.Store, _ none) (view.Status, error) {
	runs, err := view.New(store).Runs(ctx)
	return view.Status{Runs: runs, EngineAlive: engine.Alive(store.Repo)}, err
}

func inbox(ctx context.Context, store *record.Store, _ none) (view.Inbox, error) {
	viewer := view.New(store)
	runs, err := viewer.Runs(ctx)
	return view.Inbox{Items: viewer.Inbox(runs, viewer.Me(ctx))}, err
}

type showInput struct {
	Slug string `json:"slug"`
	What string `json:"what,omitempty" jsonschema:"file in run folder, gate such as G1, or diff; default summary"`
}

// shown has the fields that were asked for.
type shown struct {
	Run    *view.Run    `json:"run,omitempty"`
	Files  []string     `json:"files,omitempty"`
	File   *view.File   `json:"file,omitempty"`
	Packet *view.Packet `json:"packet,omitempty"`
	Diff   *string      `json:"diff,omitempty"`
}

// maxDiff keeps a diff within a model's context. A longer one loses its middle.
const maxDiff = 64 << 10

func show(ctx context.Context, store *record.Store, in showInput) (shown, error) {
	viewer := view.New(store)
	gate, notGate := state.ParseGate(strings.ToUpper(in.What))
	load := viewer.Find // a malformed run still has its files
	if notGate == nil || in.What == "diff" {
		load = viewer.Readable
	}
	s, err := load(ctx, in.Slug)
	switch {
	case err != nil:
		return shown{}, err
	case in.What == "":
		return shown{Run: new(viewer.Summary(ctx, s)), Files: view.FileNames(s)}, nil
	case in.What == "diff":
		diff := evidence.NewCapture(maxDiff)
		err := viewer.Diff(ctx, s, diff)
		return shown{Diff: new(string(diff.Bytes()))}, err
	case notGate == nil:
		packet, err := viewer.Packet(ctx, s, gate)
		return shown{Packet: packet}, err
	}
	file, err := viewer.File(s, strings.TrimPrefix(in.What, s.Run.Dir+"/"))
	return shown{File: &file}, err
}

type contractInput struct {
	Contract string `json:"contract" jsonschema:"SLUG/TASK, SLUG/run for whole run, or path of AAC contract"`
}

type contractText struct {
	ID          string `json:"id"`
	Revision    int    `json:"revision"`
	Fingerprint string `json:"fingerprint"`
	Text        string `json:"text"`
}

func contract(ctx context.Context, store *record.Store, in contractInput) (contractText, error) {
	standard, err := accept.Find(ctx, store, in.Contract)
	if err != nil {
		return contractText{}, err
	}
	c := standard.Contract
	return contractText{c.ID, c.Revision, c.Fingerprint, c.Text()}, nil
}

func acceptPreview(ctx context.Context, store *record.Store, in contractInput) (agc.Response, error) {
	standard, err := accept.Find(ctx, store, in.Contract)
	if err != nil {
		return agc.Response{}, err
	}
	return standard.Preview(ctx)
}

// proveInput has no command: an agent must not have one run just by asking.
type proveInput struct {
	Base  string   `json:"base,omitempty" jsonschema:"branch or commit; default is default branch"`
	Allow []string `json:"allow,omitempty" jsonschema:"reasons for changed tests, each as: NAME — why"`
}

func proveWork(ctx context.Context, store *record.Store, in proveInput) (agc.Response, error) {
	req := prove.Request{Base: in.Base, Uncommitted: true}
	for _, reason := range in.Allow {
		req.Reasons = append(req.Reasons, acceptance.Reason(reason))
	}
	p, err := prove.Prove(ctx, store, req)
	if err != nil {
		return agc.Response{}, err
	}
	return p.Response(store.Manifest.EvidenceBounds()), nil
}

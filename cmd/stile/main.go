// Stile takes a software change from an intent to a mergeable branch through
// coding agents. Run "stile demo" for a tour, or "stile help".
package main

import (
	"context"
	"os"

	"github.com/stile/stile/internal/ui/cli"
	"github.com/stile/stile/internal/ui/hook"
	"github.com/stile/stile/internal/ui/hook/triage"
)

func main() {
	// An agent waits for its hook, which need not build the tree of commands.
	if program := triage.Program(); program != "" {
		os.Exit(hook.Serve(context.Background(), hook.Program(program), triage.Stdin(), os.Stdout, os.Stderr))
	}
	cli.TuneMemory()
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.Main(context.Background(), os.Args[1:], streams))
}

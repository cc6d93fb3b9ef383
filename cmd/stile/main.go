// Stile takes a software change from an intent to a mergeable branch through
// coding agents. Run "stile demo" for a tour, or "stile help".
package main

import (
	"context"
	"os"
	"slices"

	"github.com/stile/stile/internal/ui/cli"
	"github.com/stile/stile/internal/ui/hook"
)

func main() {
	// An agent waits for its hook, which need not build the tree of commands.
	if len(os.Args) == 3 && os.Args[1] == "hook" && slices.Contains(hook.Programs(), hook.Program(os.Args[2])) {
		os.Exit(hook.Serve(context.Background(), hook.Program(os.Args[2]), os.Stdin, os.Stdout, os.Stderr))
	}
	cli.TuneMemory()
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.Main(context.Background(), os.Args[1:], streams))
}

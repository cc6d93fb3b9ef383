// Stile takes a software change from an intent to a mergeable branch through
// coding agents. Run "stile demo" for a tour, or "stile help".
package main

import (
	"context"
	"os"

	"github.com/stile/stile/internal/ui/cli"
)

func main() {
	cli.TuneMemory()
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.Main(context.Background(), os.Args[1:], streams))
}

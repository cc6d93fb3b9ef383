//go:build linux

// Bench measures Stile beside a peer or a floor for each of its targets, and
// prints a Markdown table. It builds the program and all its data. Run it at
// the top of the repository, on a quiet machine:
//
//	go run ./internal/dev/bench [NAME...]
//
// It exits 1 if a target is missed, and 2 if something could not be measured.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/stile/stile/internal/dev/testagent"
)

type benchmark struct {
	name    string
	measure func(*lab, context.Context) ([]row, error)
}

func benchmarks() []benchmark {
	return []benchmark{
		{"check", (*lab).check}, {"terse", (*lab).terse}, {"hook", (*lab).hook},
		{"status", (*lab).status}, {"web", (*lab).web}, {"idle", (*lab).idle}, {"limits", (*lab).limits},
		{"job", (*lab).job}, {"parallel", (*lab).parallel}, {"tasks", (*lab).tasks}, {"metrics", (*lab).metrics}, {"verify", (*lab).verify}, {"fleet", (*lab).fleet},
	}
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == asAgent {
		os.Args = os.Args[:1]
		testagent.Main()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	met, err := run(ctx, os.Args[1:])
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	case !met:
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) (met bool, failed error) {
	chosen, err := choose(names)
	if err != nil {
		return false, err
	}
	l, err := newLab(ctx)
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(l.dir)
	fmt.Printf("%s\n\n%s\n", l.machine(ctx), tableHead)
	met = true
	for _, b := range chosen {
		rows, err := b.measure(l, ctx)
		for _, r := range rows {
			fmt.Println(r)
			met = met && !r.missed
		}
		if missing, ok := errors.AsType[notOnPath](err); ok {
			fmt.Println(row{what: b.name, result: "skipped: " + missing.Error()})
		} else if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", b.name, err))
		}
	}
	return met, failed
}

func choose(names []string) ([]benchmark, error) {
	all := benchmarks()
	known := make([]string, len(all))
	for i, b := range all {
		known[i] = b.name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no benchmark is named %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(b benchmark) bool { return len(names) > 0 && !slices.Contains(names, b.name) }), nil
}

package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/ui/web"
)

// gatehouse serves the pages for ui, up and the demo.
type gatehouse struct {
	*app
	cmd     *cobra.Command
	options web.Options
	noOpen  bool
}

func (a *app) addGatehouseFlags(cmd *cobra.Command) *gatehouse {
	g := &gatehouse{app: a, cmd: cmd}
	cmd.Flags().StringVar(&g.options.Host, "host", web.DefaultHost, "listen on `ADDRESS`; any but loopback is read-only")
	cmd.Flags().IntVar(&g.options.Port, "port", web.DefaultPort, "listen on port `N`, or with 0 on a free one")
	cmd.Flags().BoolVar(&g.noOpen, "no-open", false, "print the link, and open no browser")
	return g
}

func (a *app) uiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the gatehouse: the inbox, runs and packets, in the browser",
		Long: `Serve the pages on which runs are followed and decided, and the same views as JSON.
The link that it prints holds a token, without which nothing is answered.

It starts no job. "stile up" serves the same pages beside an engine.`,
		Example: `  stile ui
  stile ui --port 0 --no-open`,
		Args: needs(0, 0),
	}
	g := a.addGatehouseFlags(cmd)
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, _ []string) error {
		ctx, stop := untilSignal(ctx)
		defer stop()
		return g.with(store, func(serve companion) error { return serve(ctx) })
	})
	return cmd
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// with claims the address before do starts anything, and gives do what serves on it.
func (g *gatehouse) with(store *record.Store, do func(serve companion) error) error {
	jobs := job.NewLocal(store.Repo)
	defer jobs.Close()
	options := g.options
	checker := engine.New(store, jobs, engine.Options{})
	options.Check, options.CheckTree = checker.CheckWhole, checker.CheckTree
	server, err := web.Listen(store, options)
	if err != nil && !g.cmd.Flags().Changed("port") {
		// Another repository's gatehouse may have the usual port.
		options.Port = 0
		server, err = web.Listen(store, options)
	}
	if err != nil {
		return err
	}
	defer server.Close()
	return do(func(ctx context.Context) error {
		printer(g.Out).Hint("The gatehouse is at", server.Link())
		if server.ReadOnly() {
			printer(g.Err).Say("warning: %s is not loopback, so the gatehouse is read-only, and its traffic is not encrypted", g.options.Host)
		}
		if !g.noOpen && isTerminal(g.Out) {
			if err := openBrowser(server.LinkForOneUse()); err != nil {
				printer(g.Err).Say("no browser was opened: %v", err)
			}
		}
		return server.Serve(ctx)
	})
}

// openBrowser leaves the browser running when Stile ends.
func openBrowser(link string) error {
	argv := []string{"xdg-open"}
	switch {
	case os.Getenv("BROWSER") != "":
		argv = []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		argv = []string{"open"}
	case runtime.GOOS == "windows":
		argv = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		return errors.New("there is no display")
	}
	browser := exec.Command(argv[0], append(argv[1:], link)...)
	if err := browser.Start(); err != nil {
		return err
	}
	go func() { _ = browser.Wait() }()
	return nil
}

// Package web is the gatehouse: the pages on which people follow runs and
// decide them, and the same views as JSON. It reads through package view,
// writes through package decision, and holds no rules of its own.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

// Where the gatehouse listens unless told otherwise.
const (
	DefaultHost = "127.0.0.1"
	DefaultPort = 7845
)

// Options configure a gatehouse.
type Options struct {
	// Host is the address to listen on. Any but loopback makes the gatehouse read-only.
	Host string
	// Port is the port to listen on. Zero takes a free one.
	Port int
	Checkers
}

// Checkers run the checks that landing and updating a run need.
type Checkers struct {
	Check     decision.Checker
	CheckTree decision.TreeChecker
}

// Server is the gatehouse of one repository.
type Server struct {
	store    *record.Store
	viewer   *view.Viewer
	checkers Checkers
	listener net.Listener
	guard    *guard
	hub      *hub
}

// Listen claims the address. The caller must Close the server.
func Listen(store *record.Store, opts Options) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(opts.Host, strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, fault.Usagef("%w; choose another address with --host or --port", err)
	}
	return &Server{
		store: store, viewer: view.New(store), checkers: opts.Checkers, listener: listener,
		guard: newGuard(opts.Host, listener.Addr().(*net.TCPAddr), store.Repo.CommonDir), hub: newHub(store),
	}, nil
}

// Close gives the address back.
func (s *Server) Close() error { return s.listener.Close() }

// ReadOnly reports whether decisions are refused, as the address is not loopback.
func (s *Server) ReadOnly() bool { return !s.guard.loopback }

// Link returns the address with the token, which lets in whoever holds it.
func (s *Server) Link() string { return s.guard.link(s.guard.token) }

// LinkForOneUse returns a link that lets in only its first visitor. It is for
// the command line of a browser, which other processes can read.
func (s *Server) LinkForOneUse() string { return s.guard.link(s.guard.ticket) }

// Serve answers requests until ctx ends, and then lets decisions under way finish.
func (s *Server) Serve(ctx context.Context) error {
	const patience = 10 * time.Second
	group, ctx := errgroup.WithContext(ctx)
	server := &http.Server{
		Handler: s.guard.protect(s.routes()), ReadHeaderTimeout: patience, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	dropSilent(server)
	changes := s.store.Watch(ctx)
	group.Go(func() error {
		s.hub.run(ctx, changes)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})
	group.Go(func() error {
		if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

// dropSilent has a shutdown close the connections that a browser opened ahead
// of need, for which it would otherwise wait five seconds.
func dropSilent(server *http.Server) {
	var mu sync.Mutex
	silent := map[net.Conn]bool{}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		mu.Lock()
		defer mu.Unlock()
		delete(silent, conn)
		if state == http.StateNew {
			silent[conn] = true
		}
	}
	server.RegisterOnShutdown(func() {
		mu.Lock()
		defer mu.Unlock()
		for conn := range silent {
			conn.Close()
		}
	})
}

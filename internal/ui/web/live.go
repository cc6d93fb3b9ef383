package web

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
)

// pulse is what a page compares to learn that it is out of date.
type pulse struct {
	// version changes when a ref moves, a job starts or ends, or an engine comes or goes.
	version string
	// output is how much the running jobs have printed.
	output int64
	engine bool
}

// hub tells open pages of changes. With none open it only counts the moves of refs.
type hub struct {
	store   *record.Store
	moves   atomic.Int64
	offline atomic.Pointer[string] // why the last fetch failed

	mu      sync.Mutex
	streams map[chan pulse]struct{}
}

func newHub(store *record.Store) *hub {
	return &hub{store: store, streams: map[chan pulse]struct{}{}}
}

func (h *hub) pulse() pulse {
	p, jobs := pulse{engine: engine.Alive(h.store.Repo)}, fnv.New64a()
	for _, live := range job.Running(h.store.Repo) {
		fmt.Fprintln(jobs, live.ID)
		if log, err := os.Stat(job.LogPath(h.store.Repo, live.ID)); err == nil {
			p.output += log.Size()
		}
	}
	p.version = fmt.Sprintf("%d-%t-%x", h.moves.Load(), p.engine, jobs.Sum64())
	return p
}

func (h *hub) remoteProblem() string {
	if why := h.offline.Load(); why != nil {
		return *why
	}
	return ""
}

func (h *hub) run(ctx context.Context, changes <-chan struct{}) {
	var fetcher sync.WaitGroup
	defer fetcher.Wait()
	if h.store.Manifest.Push {
		fetcher.Go(func() { h.fetch(ctx) })
	}
	// No ref announces a job's output or an engine's death.
	tick := time.Tick(time.Second)
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes:
			h.moves.Add(1)
		case <-tick:
		}
		if h.watched() {
			h.broadcast(h.pulse())
		}
	}
}

// fetch brings in shared runs at launch, and again while a page is open.
func (h *hub) fetch(ctx context.Context) {
	tick := time.Tick(10 * time.Second)
	for wanted := true; ; wanted = h.watched() {
		if wanted {
			why := ""
			if err := h.store.Sync(ctx); err != nil {
				why = err.Error()
			}
			if why != h.remoteProblem() {
				h.offline.Store(&why)
				h.moves.Add(1)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (h *hub) watched() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.streams) > 0
}

// broadcast never waits: a stream that is behind gets the next tick's pulse.
func (h *hub) broadcast(p pulse) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for stream := range h.streams {
		select {
		case stream <- p:
		default:
		}
	}
}

func (h *hub) subscribe() (pulses <-chan pulse, leave func()) {
	stream := make(chan pulse, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streams[stream] = struct{}{}
	return stream, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.streams, stream)
	}
}

// ServeHTTP streams server-sent events, beginning with the present version.
func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pulses, leave := h.subscribe()
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	var sent pulse
	for now := h.pulse(); ; {
		if now != sent {
			// A client that has stopped reading must not hold the stream for ever.
			_ = control.SetWriteDeadline(time.Now().Add(30 * time.Second))
			if now.version != sent.version {
				fmt.Fprintf(w, "event: change\ndata: %s\n\n", now.version)
			} else {
				fmt.Fprintf(w, "event: output\ndata: %d\n\n", now.output)
			}
			sent = now
			if control.Flush() != nil {
				return
			}
		}
		select {
		case <-r.Context().Done():
			return
		case now = <-pulses:
		}
	}
}

package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/view"
)

// Progress reports an engine's work as it happens. It is safe for concurrent use.
type Progress struct {
	p Printer
	// named puts the run's slug on each line.
	named bool

	mu    sync.Mutex
	jobs  map[string]started
	live  []job.Live
	drawn int // lines at the bottom that the next output replaces
	// animated is set while running jobs are shown in place.
	animated bool
}

type started struct {
	label string
	at    time.Time
}

// NewProgress returns a report to a printer. Named says that it covers several runs.
func NewProgress(p Printer, named bool) *Progress {
	return &Progress{p: p, named: named, jobs: map[string]started{}}
}

// Animate keeps a line for each running job at the bottom of a terminal, with
// its time and spend, until the function that it returns is called. Meanwhile
// the terminal's title says what happens, and its bell rings when a run stops.
func (g *Progress) Animate(running func() []job.Live) (stop func()) {
	show := func(on bool, live []job.Live) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.erase()
		g.animated, g.live = on, live
		g.draw()
	}
	fmt.Fprint(g.p.W, saveTitle)
	show(true, nil)
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-tick:
				show(true, running())
			case <-done:
				show(false, nil)
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		fmt.Fprint(g.p.W, restoreTitle)
	}
}

func (g *Progress) erase() {
	if g.drawn > 0 {
		fmt.Fprintf(g.p.W, "\x1b[%dA\x1b[J", g.drawn)
	}
	g.drawn = 0
}

func (g *Progress) draw() {
	for _, live := range g.live {
		label := "checks"
		if live.Role != "" {
			label = g.jobs[live.ID].label
		}
		if label == "" {
			continue
		}
		spend := ""
		switch usage := live.Usage; {
		case usage.CostUSD != nil:
			spend = view.Money(*usage.CostUSD, false)
		case usage.Known:
			spend = fmt.Sprintf("%dk tokens", (usage.TokensIn+usage.TokensOut+500)/1000)
		}
		text := fmt.Sprintf("%s  %s  %s", label, time.Since(live.Started).Round(time.Second), spend)
		g.p.line(cell{"… " + clip(text, g.p.width()-4), cyan})
		g.drawn++
	}
}

// Say prints a line between the engine's own.
func (g *Progress) Say(text string) {
	g.Observe(engine.Event{Kind: engine.Noted, Text: text})
}

// Observe prints an event.
func (g *Progress) Observe(e engine.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.erase()
	defer g.draw()
	prefix := ""
	if g.named && e.Slug != "" {
		prefix = e.Slug + ": "
	}
	label := prefix + view.Label(e.Entry)
	switch e.Kind {
	case engine.JobStarted:
		if next.Bounces(e.Entry.Cause) && e.Entry.Task == "" && e.Text != "" { // a review is bounced as its job ends
			g.p.line(cell{"✕ ", red}, cell{text: prefix + "bounced: " + e.Text})
		}
		g.jobs[e.Job] = started{label, time.Now()}
		if g.animated {
			fmt.Fprint(g.p.W, title(e.Slug, view.Label(e.Entry)))
		} else {
			g.p.line(cell{fmt.Sprintf("… %s started on %s", label, e.Entry.Adapter), dim})
		}
	case engine.JobEnded:
		g.ended(label, e)
	case engine.Stalled:
		g.p.line(cell{"! " + prefix + e.Text, yellow})
	case engine.Resting:
		if g.animated {
			fmt.Fprint(g.p.W, bell+title(e.Slug, e.Text))
		}
		if g.named {
			g.p.line(cell{"■ " + prefix + e.Text, yellow})
		}
	default:
		g.p.line(cell{"  " + prefix + e.Text, dim})
	}
}

func (g *Progress) ended(label string, e engine.Event) {
	mark, text := cell{"✓ ", green}, e.Text
	if outcome := e.Entry.Outcome; outcome == state.OutcomeUnchanged {
		text = cmp.Or(text, "nothing to change")
	} else if outcome != state.OutcomeLanded {
		mark, text = cell{"✕ ", red}, strings.ReplaceAll(string(outcome), "-", " ")+": "+text
	}
	figures := view.Money(*e.Entry.CostUSD, e.Entry.Estimated)
	if start, ok := g.jobs[e.Job]; ok {
		figures = fmt.Sprintf("%s, %s", time.Since(start.at).Round(time.Second), figures)
	}
	delete(g.jobs, e.Job)
	if text != "" {
		text = "  " + text
	}
	g.p.line(mark, cell{text: label}, cell{" (" + figures + ")", dim}, cell{text: text})
}

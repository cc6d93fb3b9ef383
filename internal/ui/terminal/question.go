package terminal

import (
	"fmt"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/run/view"
)

// Question prints an escalation in full, with the answers that it takes.
func (p Printer) Question(q view.Question) {
	p.heading(fmt.Sprintf("Escalation %d of %s", q.Index, q.Slug))
	p.text("  ", q.Reason)
	if q.Finding == nil {
		return
	}
	fmt.Fprintln(p.W)
	p.finding(*q.Finding)
	for _, script := range q.Scripts {
		p.Hint("  read it:", "stile show "+q.Slug+" "+script)
	}
	if q.Case != "" {
		p.line(cell{"  new case: ", dim}, cell{text: q.Case})
	}
	if q.Criterion != nil {
		p.heading("The criterion")
		p.list("  ", criterionRows(*q.Criterion))
	}
	if len(q.Disputed) > 0 {
		p.heading("In dispute")
	}
	for _, f := range q.Disputed {
		p.list("  ", [][]cell{{{f.Class, cyan}, {f.What + " (" + f.Location + ")", yellow}}})
		p.finding(f)
	}
	if q.Builder != "" {
		p.heading("The builder says")
		p.text("  ", q.Builder)
	}
	fmt.Fprintln(p.W)
	for _, option := range q.Finding.Remedy.Options {
		p.text("  ", "- "+option)
	}
}

// finding prints what goes wrong, and the command that shows it.
func (p Printer) finding(f agc.Finding) {
	p.text("  ", f.Why)
	if f.Check.Run != "" {
		p.line(cell{"  probe: ", dim}, cell{text: f.Check.Run})
	}
}

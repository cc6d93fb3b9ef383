package decision

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// ParseComment reads PATH:LINE:TEXT, where LINE may be a range such as 3-5.
func ParseComment(text string) (trust.Comment, error) {
	m := regexp.MustCompile(`(?s)^(.+?):(\d{1,9})(?:-(\d{1,9}))?:(.*)$`).FindStringSubmatch(text)
	if m == nil {
		return trust.Comment{}, fault.Usagef("--comment takes PATH:LINE:TEXT, as in 'page.go:12:check the bound first', not %q", text)
	}
	comment := trust.Comment{Path: m[1], Text: m[4]}
	comment.Line, _ = strconv.Atoi(m[2])
	comment.End, _ = strconv.Atoi(m[3])
	return comment, nil
}

// request adds a person's words to the contract, and sends them to the chosen
// tasks, or else to those that they name.
func (w *draft) request(ctx context.Context, reason string, comments []trust.Comment, chosen []string) error {
	r, err := newRouter(ctx, w.loader, w.s, chosen)
	if err != nil {
		return err
	}
	comments = slices.Clone(comments)
	for i := range comments {
		if err := w.placeComment(&comments[i], r); err != nil {
			return err
		}
	}
	w.line.Requests, w.line.Tasks = r.requests(reason, comments)
	var lines []string
	for _, request := range w.line.Requests {
		lines = append(lines, request.String())
	}
	w.line.Note = strings.Join(lines, "\n")
	return nil
}

// placeComment tidies a comment, and refuses one that is on no line of the run's
// code. A line that the run has deleted may be numbered as in the base.
func (w *draft) placeComment(c *trust.Comment, r router) error {
	// Words from a forge were placed as they were fetched, and may be on no line.
	if len(c.From) > 0 {
		if slices.ContainsFunc(c.From, w.s.Taken) {
			return fault.Refusedf(`a comment was taken into %s a moment ago; run "stile sync %[1]s" again`, w.s.Run.Slug)
		}
		return nil
	}
	c.Path, c.Text = path.Clean(filepath.ToSlash(c.Path)), typed(c.Text)
	lines := 0
	for _, commit := range []string{r.base, w.s.Run.Commit} {
		if content, err := w.store.Repo.ReadFile(commit, c.Path); err == nil {
			lines = max(lines, bytes.Count(content, []byte("\n"))+1)
		}
	}
	var changed []string
	for _, file := range r.changed {
		changed = append(changed, file.Path)
	}
	switch {
	case c.Text == "":
		return fault.Usagef("the comment on %s has no text", c.Path)
	case c.Line < 1 || c.End != 0 && c.End < c.Line:
		return fault.Usagef("the comment on %s needs a line from 1 up, or a range from its first line to its last", c.Path)
	case lines == 0 && !slices.Contains(changed, c.Path): // a submodule has changed without being a file
		return fault.Usagef("%s has no file %q to comment on%s; give its path from the top of the repository", w.s.Run.Slug, c.Path, fault.Suggest(c.Path, changed))
	case lines > 0 && max(c.Line, c.End) > lines:
		return fault.Usagef("%s has no line %d", c.Path, max(c.Line, c.End))
	}
	return nil
}

// Message is what a person tells a run while it works.
type Message struct {
	Slug, Text string
	Tasks      []string // as in [Refusal]
}

// Tell makes a request now. The engine ends the jobs that it concerns, and they
// continue from their files with the note. A pause stays as it is.
func (d *Desk) Tell(ctx context.Context, m Message) (*snapshot.Snapshot, error) {
	if err := required("tell", &m.Text); err != nil {
		return nil, err
	}
	return d.decide(ctx, m.Slug, trust.Tell, func(w *draft) error {
		if err := w.allows(next.Move{}); err != nil {
			return err
		}
		w.line.To, w.subject.Verb = string(w.s.WorkPhase()), state.VerbTold
		return w.request(ctx, m.Text, nil, m.Tasks)
	})
}

// Withdraw takes a request out of the contract. What was built for it stays.
func (d *Desk) Withdraw(ctx context.Context, slug, id string) (*snapshot.Snapshot, error) {
	id = strings.ToUpper(id)
	return d.decide(ctx, slug, trust.Withdraw, func(w *draft) error {
		w.line.Withdrawn, w.subject = id, state.Subject{Verb: state.VerbWithdrew, Request: id}
		return w.allows(next.Move{Request: id})
	})
}

package hook

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/acceptance"
	"github.com/stile/stile/internal/checkpath"
	"github.com/stile/stile/internal/record"
	"github.com/stile/stile/internal/snapshot"
	"github.com/stile/stile/internal/state"
	"github.com/stile/stile/internal/textfile"
)

// beforeWrite refuses what is not an agent's to change, and judges an artifact
// that is written whole. One that is edited is judged afterwards, because it
// may take several edits to get from one sound state to the next.
func (c call) beforeWrite(ctx context.Context) (answer, error) {
	changes := c.changes()
	if refusals, err := c.refusals(ctx, changes); err != nil || len(refusals) > 0 {
		return c.respond(refusals), err
	}
	var findings []agc.Finding
	var first, content string
	for _, ch := range changes {
		if ch.content == nil || !placeOf(ch.path).isArtifact() {
			continue
		}
		fixed, found, err := checkpath.Draft(ch.path, []byte(*ch.content))
		if err != nil {
			return answer{}, err
		}
		first, content, findings = cmp.Or(first, ch.path), string(fixed), append(findings, found...)
	}
	if first == "" {
		return answer{}, nil
	}
	verdict := agc.Decide(findings)
	if verdict.Stops() {
		// Nothing is written, so nothing has been repaired. The next attempt will be.
		findings = slices.DeleteFunc(findings, func(f agc.Finding) bool { return f.Remedy.Applied })
	}
	a, err := c.attempt(first, findings)
	// A patch may hold several files, so Codex's is repaired once it is on disk.
	if verdict == agc.Allow || verdict == agc.Repaired && c.toolKind() == patchTool {
		return answer{}, err
	}
	a.content = content
	return a, err
}

// afterWrite repairs the artifacts that a tool has written, and reports what is left.
func (c call) afterWrite(ctx context.Context) (answer, error) {
	var written []string
	for _, ch := range c.changes() {
		if _, err := textfile.Read(ch.path); placeOf(ch.path).isArtifact() && !errors.Is(err, fs.ErrNotExist) {
			written = append(written, ch.path)
		}
	}
	if len(written) == 0 {
		return answer{}, nil
	}
	result, err := checkpath.Check(ctx, checkpath.Request{Paths: written, Fix: true})
	if err != nil {
		return answer{}, err
	}
	a := c.respond(result.Response.Findings)
	if slices.ContainsFunc(result.Response.Findings, func(f agc.Finding) bool { return f.Remedy.Applied }) {
		a.note = "File repaired on disk. Read again before next edit."
	}
	return a, c.remember(func(m *memory) {
		m.Written = slices.Compact(slices.Sorted(slices.Values(append(m.Written, written...))))
	})
}

func (c call) refusals(ctx context.Context, changes []change) ([]agc.Finding, error) {
	var findings []agc.Finding
	if c.toolKind() == shellTool {
		if name := decisionIn(splitCommands(c.input.Command)); name != "" {
			findings = append(findings, breach(classDecision, name, "`"+name+"` records decision in person's name.",
				handTo("person", "their own terminal")))
		}
	}
	for _, ch := range changes {
		file, at := placeOf(ch.path), filepath.ToSlash(ch.path)
		sealed := func(what string) {
			findings = append(findings, breach(classSealed, at, what, handTo("person", "`stile edit` or `stile revise`")))
		}
		switch {
		case file.name == state.FileName:
			if what := decides(file, ch); what != "" {
				findings = append(findings, breach(classDecision, at, what, handTo("person", "`stile approve`, `decline`, `resolve`, `resume` or `close`")))
			}
		case file.isRecord():
			sealed("Only Stile writes this file.")
		case file.name == acceptance.FileName:
			if s, _ := file.state(); s != nil && s.Gates[state.G1].Approved {
				sealed("G1 sealed this file.")
			}
		case c.toolKind() != shellTool: // a command's changes to pinned files show when the turn ends
			err := withRun(ctx, ch.path, func(store *record.Store, s *snapshot.Snapshot) error {
				pins := func(name string) bool { return realPath(filepath.Join(store.Repo.Dir, name)) == ch.path }
				if s.State.Gates[state.G1].Approved && slices.ContainsFunc(s.Sources.File.Pinned(), pins) {
					sealed("G1 sealed this file: acceptance.yaml pins content.")
				}
				return nil
			})
			if err != nil && len(findings) == 0 {
				return nil, err
			}
		}
	}
	return findings, nil
}

// decides says how a change to a state records a decision, or may. It returns "" if it does not.
func decides(file runFile, ch change) string {
	before, text := file.state()
	text, known := ch.apply(text)
	if !known {
		return "Effect on `gates` unknown. For other keys, use file tool with exact, unique match."
	}
	after, err := state.Parse([]byte(text))
	if err != nil {
		return "Result unreadable, so effect on `gates` unknown: " + err.Error()
	}
	if before == nil {
		before = &state.State{Budget: after.Budget, Profile: after.Profile}
	}
	was, now := decisionsOf(before), decisionsOf(after)
	switch {
	case !maps.Equal(was.gates, now.gates):
		return "Write changes `gates`."
	case before.Profile != after.Profile:
		return "Write changes `profile`, and so which gates apply."
	case !reflect.DeepEqual(before.Closure, after.Closure):
		return "Write changes `closure`."
	case !slices.Equal(was.resolved, now.resolved) || len(after.Escalations) < len(before.Escalations):
		return "Write resolves or removes escalation."
	case !reflect.DeepEqual(before.Budget.LimitUSD, after.Budget.LimitUSD) || before.Budget.JobLimit != after.Budget.JobLimit:
		return "Write changes budget limit."
	}
	return ""
}

// decisions are the entries of a state that someone has decided.
type decisions struct {
	gates    map[state.GateID]state.Gate
	resolved []state.Escalation
}

func decisionsOf(s *state.State) decisions {
	d := decisions{maps.Clone(s.Gates), slices.Clone(s.Escalations)}
	maps.DeleteFunc(d.gates, func(_ state.GateID, g state.Gate) bool { return g == state.Gate{} })
	d.resolved = slices.DeleteFunc(d.resolved, func(e state.Escalation) bool { return !e.Resolved })
	return d
}

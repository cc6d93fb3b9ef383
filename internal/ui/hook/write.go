package hook

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/check"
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
		fixed, found, err := check.Draft(ch.path, []byte(*ch.content))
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
	result, err := check.Check(ctx, check.Request{Paths: written, Fix: true})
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
				handTo("person")))
		}
	}
	var failed error // must not hide a refusal of another file
	pins := map[checkout][]string{}
	for _, ch := range changes {
		file, at := placeOf(ch.path), filepath.ToSlash(ch.path)
		sealed := func(what string) {
			findings = append(findings, breach(classSealed, at, what, handTo("person")))
		}
		switch {
		case file.name == state.FileName:
			if what := decides(file, ch); what != "" {
				findings = append(findings, breach(classDecision, at, what, handTo("person")))
			}
		case file.isRecord():
			sealed("Only Stile writes this file.")
		case file.name == acceptance.FileName:
			if s, _ := file.state(); s != nil && s.Gates[state.G1].Approved {
				sealed("G1 sealed this file. Person can change criteria with `stile edit` or `stile revise`.")
			}
		case c.toolKind() != shellTool: // a command's changes to pinned files show when the turn ends
			co, _ := checkoutOf(ch.path)
			if _, known := pins[co]; !known {
				pins[co], failed = sealedPins(ctx, ch.path)
			}
			if slices.Contains(pins[co], ch.path) {
				sealed("G1 sealed this file: acceptance.yaml pins content.")
			}
		}
	}
	if len(findings) > 0 {
		return findings, nil
	}
	return nil, failed
}

// sealedPins returns the real paths of the files that G1 has sealed in the checkout that holds path.
func sealedPins(ctx context.Context, path string) (pins []string, err error) {
	err = withRun(ctx, path, func(store *record.Store, s *snapshot.Snapshot) error {
		if s.State.Gates[state.G1].Approved {
			for _, name := range s.Sources.File.Pinned() {
				pins = append(pins, realPath(filepath.Join(store.Repo.Dir, name)))
			}
		}
		return nil
	})
	return pins, err
}

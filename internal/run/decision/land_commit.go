package decision

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// landingCommit stores the commit that the base moves to. Its code is the merged tree's.
func (w *draft) landingCommit(ctx context.Context, l Landing, run record.Run, base record.Branch, merged string) (string, error) {
	title := report.Line(w.s.Title())
	request := git.CommitRequest{
		Parents: []string{base.Commit, run.Commit}, Author: w.Person, Sign: w.signCommits,
		Message: fmt.Sprintf("Merge %s: %s", run.Branch, title),
	}
	switch {
	case l.Record == manifest.RecordOnBranch:
		request = w.codeCommit(w.s, run, base.Commit)
	case l.Squash:
		request.Parents, request.Message = request.Parents[:1], fmt.Sprintf("%s\n\nSquashed from %s.", title, run.Branch)
		if credit := coAuthors(w.s); credit != "" {
			request.Message += "\n" + credit
		}
	}
	var err error
	if l.Record == manifest.RecordOnBase {
		request.Tree, err = w.store.Graft(merged, run.Dir, run.Commit)
	} else {
		request.Tree, err = w.withoutRecord(merged, base)
	}
	if err != nil {
		return "", err
	}
	return w.store.Repo.Commit(ctx, request)
}

// withoutRecord returns a merged tree with the runs folder as the base has it. It
// refuses to drop with the record what a person has committed next to it.
func (w *draft) withoutRecord(merged string, base record.Branch) (string, error) {
	run, layout := w.s.Run, w.store.Layout
	changes, err := w.store.Repo.Diff(base.Commit, merged)
	if err != nil {
		return "", err
	}
	for _, e := range changes {
		if layout.InRuns(e.Path) && !strings.HasPrefix(e.Path, run.Dir+"/") && e.Path != layout.FoldingFile() {
			return "", fault.Refusedf(`%s changes %s, and a landing without the record leaves out all of %s/; undo that change, or land with "--record base"`, run.Slug, e.Path, layout.RunsDir)
		}
	}
	return w.store.Graft(merged, layout.RunsDir, base.Commit)
}

// codeCommit describes the commit of a run's code alone, but for its tree. The
// trailers name the record as it is at the given place.
func (d *Desk) codeCommit(s *snapshot.Snapshot, run record.Run, parents ...string) git.CommitRequest {
	const width = 72
	title := report.Line(s.Title())
	paragraphs := []string{title}
	if brief := s.Docs.Brief; brief != nil {
		for _, p := range brief.Passages {
			if text := report.Line(brief.Markdown.Plain(p.Lines)); p.Section == 0 && p.IsProse() && text != title && !strings.HasSuffix(text, ":") {
				paragraphs = append(paragraphs, ansi.Wordwrap(text, width, ""))
				break
			}
		}
	}
	if len(s.State.Tasks) > 1 {
		var list []string
		for _, item := range s.Docs.Items {
			list = append(list, "- "+report.Line(item.Title))
		}
		paragraphs = append(paragraphs, strings.Join(list, "\n"))
	}
	if gate := s.Gate(state.G2); gate != nil && gate.Status == snapshot.Approved {
		did := "Written"
		if len(s.State.Intake.Authors) > 0 {
			did = "Reviewed"
		}
		paragraphs = append(paragraphs, fmt.Sprintf("%s by agents, and approved by %s.", did, report.Line(s.State.Gates[state.G2].By)))
	}
	paragraphs = append(paragraphs, fmt.Sprintf("%s: %s\n%s: %s:%s", record.RunTrailer, run.Slug, record.RecordTrailer, run.Commit, run.Dir)+coAuthors(s))
	owner := d.Person
	if staged := s.Last(func(d snapshot.Decision) bool { return d.Action == trust.Stage }); staged != nil && staged.Email != "" {
		owner = git.Identity{Name: staged.By, Email: staged.Email}
	}
	return git.CommitRequest{Parents: parents, Message: strings.Join(paragraphs, "\n\n"), Author: owner, Committer: d.Person, Sign: d.signCommits}
}

// historyToLand returns the run whose history goes to the base or the record
// branch: the run itself, or a rebuilt copy if it holds commits that are on neither.
func (w *draft) historyToLand(ctx context.Context, l Landing, run record.Run, base record.Branch, merged string) (record.Run, error) {
	homes := []string{base.Commit}
	if l.Record == manifest.RecordOnBranch {
		heads, err := w.store.KeptHeads(ctx)
		if err != nil {
			return run, err
		}
		homes = append(homes, heads...)
	} else if l.Squash {
		return run, nil
	}
	if lost, err := w.holdsLost(ctx, w.s, homes); err != nil || !lost {
		return run, err
	}
	return w.rebuild(ctx, w.s, run, base.Commit, merged)
}

func (d *Desk) rebuild(ctx context.Context, s *snapshot.Snapshot, run record.Run, onto, tree string) (record.Run, error) {
	return d.store.Rebuild(ctx, run, onto, git.CommitRequest{Tree: tree, Message: report.Line(s.Title()), Author: record.Bot()})
}

// holdsLost reports whether a run's history holds a commit that it was once
// based on, and that none of the given commits reaches. Such a commit may have
// been removed for good reason, as one with a password is.
func (d *Desk) holdsLost(ctx context.Context, s *snapshot.Snapshot, homes []string) (bool, error) {
	only, err := d.store.Repo.Log(ctx, slices.Concat([]string{s.Run.Commit, "--not"}, homes, []string{"--"})...)
	if err != nil {
		return false, err
	}
	bases, err := d.joinedBases(s.Run, only)
	bases = append(bases, d.recordedBases(s)...)
	return slices.ContainsFunc(only, func(c git.Commit) bool { return slices.Contains(bases, c.ID) }), err
}

// recordedBases returns the commits that the record says a run was based on.
func (d *Desk) recordedBases(s *snapshot.Snapshot) []string {
	bases := []string{s.State.Base.Commit}
	for _, line := range s.Decisions {
		if line.Action == trust.Stage {
			bases = append(bases, line.Commit)
		} else if line.Action == trust.Update && record.IsObjectID(line.Commit) {
			raw, _ := d.store.Repo.ReadFile(line.Commit, s.Run.Path(record.StateFile))
			if then, err := state.Parse(raw); err == nil {
				bases = append(bases, then.Base.Commit)
			}
		}
	}
	return bases
}

// joinedBases returns the parents through which other history joins a run's
// commits, as after a merge or a rebase by hand: those without the run's folder.
func (d *Desk) joinedBases(run record.Run, commits []git.Commit) (bases []string, err error) {
	for _, c := range commits {
		var folders []string
		for _, id := range append([]string{c.ID}, c.Parents...) {
			folders = append(folders, id+":"+run.Dir)
		}
		found, err := d.store.Repo.Stat(folders)
		if err != nil {
			return nil, err
		}
		// The first such parent is enough, and a run's first commit has an adopted branch as its second.
		if i := slices.IndexFunc(found, func(o git.Object) bool { return o.ID == "" }); i > 0 {
			bases = append(bases, c.Parents[i-1])
		}
	}
	return bases, nil
}

// coAuthors returns trailers, each after a newline, for the authors of adopted
// work. A landing in one commit would otherwise lose their names.
func coAuthors(s *snapshot.Snapshot) string {
	var trailers strings.Builder
	for _, author := range s.State.Intake.Authors {
		trailers.WriteString("\nCo-authored-by: " + report.Line(author))
	}
	return trailers.String()
}

package record

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// RecordBranch keeps the records that stay off the base. Its commits have the
// runs' tips as parents, so that it holds their whole history. Its tree has the
// file [tipsFile], and a copy of each run's folder for people to browse.
const RecordBranch = "stile-records"

// tipsFile has a line "SLUG COMMIT" for each run.
const tipsFile = "tips"

// keptRuns is the record branch, as this clone and the remote have it together.
type keptRuns struct {
	local string   // the local branch's tip, or ""
	alien bool     // the local branch is the user's own, as it has no [tipsFile]
	heads []string // that and the remote's, each once
	tips  map[string]string
}

// readKept reads the record branch. Two clones that have both added to it need
// no merge by hand, as a run is kept if either has it.
func (s *Store) readKept(ctx context.Context) (keptRuns, error) {
	local, remote := localRefs+RecordBranch, remoteRefs+RecordBranch
	found, err := s.Repo.Objects([]string{local, local + ":" + tipsFile, remote, remote + ":" + tipsFile})
	if err != nil {
		return keptRuns{}, err
	}
	kept := keptRuns{local: found[0].ID, alien: found[0].ID != "" && found[1].ID == "", tips: map[string]string{}}
	for pair := range slices.Chunk(found, 2) {
		if pair[0].ID == "" || slices.Contains(kept.heads, pair[0].ID) {
			continue
		}
		kept.heads = append(kept.heads, pair[0].ID)
		for line := range strings.Lines(string(pair[1].Data)) {
			slug, tip, _ := strings.Cut(strings.TrimSpace(line), " ")
			if state.ValidSlug(slug) != nil || !IsObjectID(tip) {
				continue
			}
			if kept.tips[slug], err = s.newer(ctx, kept.tips[slug], tip); err != nil {
				return kept, err
			}
		}
	}
	return kept, nil
}

// KeptHeads returns the commits of the record branch, here and on the remote.
func (s *Store) KeptHeads(ctx context.Context) ([]string, error) {
	kept, err := s.readKept(ctx)
	return kept.heads, err
}

// Keep stores the commit that puts runs on the record branch, each as it is at
// its Commit, and returns the move to it. With no runs it only brings this
// clone's branch and the remote's together.
func (s *Store) Keep(ctx context.Context, by git.Identity, sign bool, runs ...Run) (Move, error) {
	kept, err := s.readKept(ctx)
	if err != nil {
		return Move{}, err
	}
	if kept.alien {
		return Move{}, fault.Refusedf(`the branch %s has no file %q, so it is not Stile's; rename it, as the records go to that name`, RecordBranch, tipsFile)
	}
	parents := kept.heads
	if len(parents) == 2 {
		if parents, err = s.independent(ctx, parents); err != nil {
			return Move{}, err
		}
	}
	move, slugs := Move{Branch: RecordBranch, From: kept.local}, []string{}
	for _, run := range runs {
		if kept.tips[run.Slug] != run.Commit {
			kept.tips[run.Slug], parents, slugs = run.Commit, append(parents, run.Commit), append(slugs, run.Slug)
		}
	}
	message := "Keep the record of " + strings.Join(slugs, ", ")
	switch {
	case len(slugs) > 0:
	case len(parents) < 2:
		move.To = strings.Join(parents, "")
		return move, nil
	default:
		message = "Merge the records of " + Remote
	}
	tree, err := s.keptTree(kept.tips)
	if err != nil {
		return Move{}, err
	}
	move.To, err = s.Repo.Commit(ctx, git.CommitRequest{Tree: tree, Parents: parents, Message: message, Author: by, Sign: sign})
	return move, err
}

// independent leaves out the commits that are ancestors of others.
func (s *Store) independent(ctx context.Context, commits []string) ([]string, error) {
	out, err := s.Repo.Run(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	return strings.Fields(out), err
}

func (s *Store) keptTree(tips map[string]string) (string, error) {
	var listing []byte
	var folders []string
	var entries []git.Entry
	for _, slug := range slices.Sorted(maps.Keys(tips)) {
		dir := s.At(slug, "").Dir
		listing = fmt.Appendln(listing, slug, tips[slug])
		folders, entries = append(folders, tips[slug]+":"+dir), append(entries, git.Entry{Path: dir, Mode: git.ModeTree})
	}
	found, err := s.Repo.Stat(folders)
	if err != nil {
		return "", err
	}
	for i := range found {
		entries[i].ID = found[i].ID
	}
	id, err := s.Repo.WriteBlob(listing)
	if err != nil {
		return "", err
	}
	return s.Repo.EditTree("", append(entries, git.Entry{Path: tipsFile, Mode: git.ModeFile, ID: id}))
}

// Rebuild returns a run with its history made anew on a commit of its base, for
// a run whose own history holds commits that must not spread. Each commit to
// the run's folder keeps its message, its people and its times, and loses a
// signature of git's. The code of the given tree follows in one commit.
func (s *Store) Rebuild(ctx context.Context, run Run, onto string, code git.CommitRequest) (Run, error) {
	commits, err := s.Repo.Log(ctx, append([]string{"--reverse", "--first-parent", run.Commit, "^" + onto, "--"}, Literal(run.Dir)...)...)
	if err != nil {
		return run, err
	}
	tip := onto
	for _, c := range commits {
		tree, err := s.Graft(onto, run.Dir, c.ID)
		if err != nil {
			return run, err
		}
		raw, err := s.Repo.Object(c.ID)
		if err != nil {
			return run, err
		}
		header, message, _ := strings.Cut(string(raw.Data), "\n\n")
		object := fmt.Sprintf("tree %s\nparent %s\n", tree, tip)
		for line := range strings.SplitSeq(header, "\n") {
			if key, _, _ := strings.Cut(line, " "); key == "author" || key == "committer" || key == "encoding" {
				object += line + "\n"
			}
		}
		id, err := s.Repo.Exec(ctx, git.Cmd{Args: []string{"hash-object", "-w", "-t", "commit", "--stdin"}, Stdin: strings.NewReader(object + "\n" + message)})
		if err != nil {
			return run, err
		}
		tip = strings.TrimSpace(string(id))
	}
	if code.Tree, err = s.Graft(code.Tree, run.Dir, run.Commit); err != nil {
		return run, err
	}
	code.Parents = []string{tip}
	run.Commit, err = s.Repo.Commit(ctx, code)
	return run, err
}

package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// candidate is the commit with a proposal applied. No ref points at it.
type candidate struct {
	commit string
	patch  []byte
	files  []string
}

// apply checks every edit before it stores any, and keeps each file's mode,
// encoding and line ends.
func (r *Repairer) apply(ctx context.Context, base string, sent []source, edits []edit) (candidate, error) {
	changed, err := checkEdits(sent, edits)
	if err != nil {
		return candidate{}, err
	}
	var c candidate
	var entries []git.Entry
	for _, s := range changed {
		id, err := r.Repo.WriteBlob(s.format.Encode([]byte(s.Content)))
		if err != nil {
			return candidate{}, err
		}
		entries, c.files = append(entries, git.Entry{Path: s.Path, Mode: s.mode, ID: id}), append(c.files, s.Path)
	}
	tree, err := r.Repo.EditTree(base, entries)
	if err != nil {
		return candidate{}, err
	}
	if c.patch, err = r.Repo.Exec(ctx, git.Cmd{Args: []string{"diff-tree", "-p", "--binary", base, tree}}); err != nil {
		return candidate{}, err
	}
	if limit := r.config().MaxPatchBytes; len(c.patch) > limit {
		return candidate{}, end(EditRejected, "the patch has %d bytes, above repair.max_patch_bytes (%d)", len(c.patch), limit)
	}
	c.commit, err = r.Repo.Commit(ctx, git.CommitRequest{
		Tree: tree, Parents: []string{base}, Message: "Repair candidate",
		Author: git.Identity{Name: state.BotName, Email: state.BotEmail},
	})
	return c, err
}

// checkEdits returns the files that the edits change, with their new content.
func checkEdits(sent []source, edits []edit) ([]source, error) {
	var changed []source
	seen := map[string]bool{}
	for _, e := range edits {
		i := slices.IndexFunc(sent, func(s source) bool { return s.Path == e.Path && s.Editable })
		switch {
		case i < 0:
			return nil, end(EditRejected, "%q is not among the allowed files that were sent", e.Path)
		case seen[e.Path]:
			return nil, end(EditRejected, "%s is edited twice", e.Path)
		case e.Digest != sent[i].Digest:
			return nil, end(EditRejected, "the edit of %s is for another version of the file", e.Path)
		case strings.ContainsRune(e.Content, 0):
			return nil, end(EditRejected, "the edit of %s holds a NUL byte", e.Path)
		}
		seen[e.Path] = true
		s := sent[i]
		content := strings.ReplaceAll(e.Content, "\r\n", "\n")
		if strings.HasSuffix(s.Content, "\n") && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		if content != s.Content {
			s.Content = content
			changed = append(changed, s)
		}
	}
	if len(changed) == 0 {
		return nil, end(EditRejected, "the proposal changes nothing")
	}
	return changed, nil
}

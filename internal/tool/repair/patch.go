package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/secret"
)

// candidate is the commit with a proposal applied. No ref points at it.
type candidate struct {
	commit string
	patch  []byte
	files  []string
}

// apply checks every edit before it stores any, and keeps each file's mode and line ends.
func (r *Repairer) apply(ctx context.Context, base string, sent []source, edits []edit) (candidate, error) {
	changed, err := checkEdits(sent, edits)
	if err != nil {
		return candidate{}, err
	}
	var c candidate
	var entries []git.Entry
	for _, s := range changed {
		id, err := r.Repo.WriteBlob(s.format.Encode([]byte(s.text)))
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

// checkEdits applies the edits in order, and returns the files that they change.
func checkEdits(sent []source, edits []edit) ([]source, error) {
	edited := slices.Clone(sent)
	for _, e := range edits {
		i := slices.IndexFunc(sent, func(s source) bool { return s.Path == e.Path && s.Editable })
		if i < 0 {
			return nil, end(EditRejected, "%q is not among the allowed files that were sent", e.Path)
		}
		text, old, replacement := edited[i].text, strings.ReplaceAll(e.Old, "\r\n", "\n"), strings.ReplaceAll(e.New, "\r\n", "\n")
		switch at := strings.Index(text, old); {
		case strings.Count(replacement, secret.Marker) > strings.Count(old, secret.Marker):
			return nil, end(EditRejected, "an edit of %s holds a secret, or the mark of one", e.Path)
		case strings.ContainsRune(replacement, 0):
			return nil, end(EditRejected, "an edit of %s holds a NUL byte", e.Path)
		case at < 0:
			return nil, end(EditRejected, "an edit replaces text that %s does not have: %.80q", e.Path, old)
		case at != strings.LastIndex(text, old):
			return nil, end(EditRejected, "an edit replaces text that %s has more than once: %.80q", e.Path, old)
		}
		edited[i].text = strings.Replace(text, old, replacement, 1)
	}
	var changed []source
	for i, s := range edited {
		if s.text != sent[i].text {
			changed = append(changed, s)
		}
	}
	if len(changed) == 0 {
		return nil, end(EditRejected, "the proposal changes nothing")
	}
	return changed, nil
}

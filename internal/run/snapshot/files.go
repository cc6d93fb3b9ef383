package snapshot

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/host/git"
)

// grows reports whether a folder of a run gains files with every job. No gate
// binds such a folder, so a run at rest can be judged without listing it.
func grows(folder string) bool {
	return slices.Contains([]string{ChainsDir, JobsDir, EvidenceDir}, folder)
}

// listRun fills s.Files, and returns the growing folders, which it leaves out.
func (l *Loader) listRun(s *Snapshot) (later []git.Entry, err error) {
	top := git.Entry{ID: s.Run.Folder}
	if top.ID == "" {
		top.ID = s.Run.Commit + ":" + s.Run.Dir
	}
	found, err := l.Store.Repo.Objects([]string{top.ID})
	if err != nil || found[0].Type != "tree" {
		return nil, err
	}
	folders, err := s.addFiles("", found[0])
	if err != nil {
		return nil, err
	}
	var now []git.Entry
	for _, folder := range folders {
		if grows(folder.Path) {
			later = append(later, folder)
		} else {
			now = append(now, folder)
		}
	}
	return later, l.list(s, now)
}

// list adds all that lies below folders to s.Files, in one round trip a level.
func (l *Loader) list(s *Snapshot, folders []git.Entry) error {
	for len(folders) > 0 {
		ids := make([]string, len(folders))
		for i, folder := range folders {
			ids[i] = folder.ID
		}
		trees, err := l.Store.Repo.Objects(ids)
		if err != nil {
			return err
		}
		var below []git.Entry
		for i, tree := range trees {
			inner, err := s.addFiles(folders[i].Path, tree)
			if err != nil {
				return fmt.Errorf("list %s: %w", s.Run.Path(folders[i].Path), err)
			}
			below = append(below, inner...)
		}
		folders = below
	}
	return nil
}

// addFiles adds a tree's files, and returns its folders, whose paths end in a slash.
func (s *Snapshot) addFiles(prefix string, tree git.Object) (folders []git.Entry, err error) {
	entries, err := git.ParseTree(tree)
	for _, e := range entries {
		switch e.Path = prefix + e.Path; {
		case e.Mode == git.ModeTree:
			e.Path += "/"
			folders = append(folders, e)
		case e.Mode.Regular():
			s.Files[e.Path] = e
		}
	}
	return folders, err
}

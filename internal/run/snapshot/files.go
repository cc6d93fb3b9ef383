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
	entries, err := git.ParseTree(found[0])
	if err != nil {
		return nil, err
	}
	var now []git.Entry
	for _, folder := range s.addFiles("", entries) {
		if grows(folder.Path) {
			later = append(later, folder)
		} else {
			now = append(now, folder)
		}
	}
	return later, l.list(s, now)
}

// list adds all that lies below folders to s.Files.
func (l *Loader) list(s *Snapshot, folders []git.Entry) error {
	for len(folders) > 0 {
		entries, err := l.folders.get(folders[0].ID, func() ([]git.Entry, error) { return l.Store.Repo.Tree(folders[0].ID) })
		if err != nil {
			return fmt.Errorf("list %s: %w", s.Run.Path(folders[0].Path), err)
		}
		folders = append(folders[1:], s.addFiles(folders[0].Path, entries)...)
	}
	return nil
}

// addFiles adds a tree's files, and returns its folders, whose paths end in a slash.
func (s *Snapshot) addFiles(prefix string, entries []git.Entry) (folders []git.Entry) {
	for _, e := range entries {
		e.Path = prefix + e.Path
		switch {
		case e.Mode == git.ModeTree:
			e.Path += "/"
			folders = append(folders, e)
		case e.Mode.Regular():
			s.Files[e.Path] = e
		}
	}
	return folders
}

package git

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mode is the kind of a tree entry, in git's octal.
type Mode string

// The modes.
const (
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeSymlink    Mode = "120000"
	ModeSubmodule  Mode = "160000"
	ModeTree       Mode = "40000"
)

// Regular reports whether the entry is a plain or executable file.
func (m Mode) Regular() bool { return strings.HasPrefix(string(m), "100") }

// Entry is a file or folder of a tree. With no ID it stands for an absence.
type Entry struct {
	Path string // slash-separated, relative to the tree that was asked about
	Mode Mode
	ID   string
}

// Tree lists the direct entries of a tree, or of a commit's tree. The name ""
// is the empty tree.
func (r *Repo) Tree(name string) ([]Entry, error) {
	if name == "" {
		return nil, nil
	}
	o, err := r.Object(name)
	if err == nil && o.Type == "commit" {
		o, err = r.Object(o.ID + "^{tree}")
	}
	if err != nil {
		return nil, err
	}
	return ParseTree(o)
}

// ParseTree lists the entries of a tree object.
func ParseTree(o Object) ([]Entry, error) {
	if o.Type != "tree" {
		return nil, fmt.Errorf("%s is a %s, not a tree", o.ID, o.Type)
	}
	var entries []Entry
	for data, idLen := o.Data, len(o.ID)/2; len(data) > 0; {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, ok := strings.Cut(string(head), " ")
		if !ok || len(rest) < idLen {
			return nil, fmt.Errorf("tree %s is corrupt", o.ID)
		}
		entries = append(entries, Entry{name, Mode(strings.TrimPrefix(mode, "0")), hex.EncodeToString(rest[:idLen])})
		data = rest[idLen:]
	}
	return entries, nil
}

// Files lists everything below a tree but its folders, sorted by path.
func (r *Repo) Files(tree string) ([]Entry, error) { return r.Diff("", tree) }

// Find returns the entry at a path of a tree or commit, with no ID if there is none.
func (r *Repo) Find(tree, path string) (Entry, error) {
	found := Entry{Mode: ModeTree, ID: tree}
	for name := range strings.SplitSeq(path, "/") {
		if found.Mode != ModeTree {
			return Entry{Path: path}, nil
		}
		entries, err := r.Tree(found.ID)
		if err != nil {
			return Entry{}, err
		}
		found = Entry{}
		if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Path == name }); i >= 0 {
			found = entries[i]
		}
	}
	found.Path = path
	return found, nil
}

// Diff returns the changes that turn one tree or commit into another, sorted
// by path, in the form that [Repo.EditTree] takes.
func (r *Repo) Diff(from, to string) ([]Entry, error) { return r.DiffOutside("", from, to) }

// DiffOutside is [Repo.Diff] without what lies in one folder, which it does not read.
func (r *Repo) DiffOutside(folder, from, to string) ([]Entry, error) {
	changes, err := r.diff(nil, folder+"/", "", from, to)
	slices.SortFunc(changes, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func (r *Repo) diff(changes []Entry, skipped, prefix, from, to string) ([]Entry, error) {
	if from == to || prefix == skipped {
		return changes, nil
	}
	before, err := r.entries(from)
	if err != nil {
		return nil, err
	}
	after, err := r.entries(to)
	if err != nil {
		return nil, err
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			after[name] = Entry{}
		}
	}
	for name, now := range after {
		wasFile, wasFolder := before[name].split()
		file, folder := now.split()
		if file != wasFile {
			changes = append(changes, Entry{prefix + name, file.Mode, file.ID})
		}
		if changes, err = r.diff(changes, skipped, prefix+name+"/", wasFolder, folder); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// split returns the entry as a file or as a folder's id, and zero for the other.
func (e Entry) split() (file Entry, folder string) {
	if e.Mode == ModeTree {
		return Entry{}, e.ID
	}
	return e, ""
}

func (r *Repo) entries(tree string) (map[string]Entry, error) {
	list, err := r.Tree(tree)
	byName := make(map[string]Entry, len(list))
	for _, e := range list {
		byName[e.Path] = e
	}
	return byName, err
}

// EditTree stores the tree of base with the changes applied, and returns its
// id. A change with no ID deletes; folders left empty vanish.
func (r *Repo) EditTree(base string, changes []Entry) (string, error) {
	entries, err := r.edit(base, changes)
	if err != nil {
		return "", err
	}
	return r.writeTree(entries)
}

func (r *Repo) edit(base string, changes []Entry) (map[string]Entry, error) {
	entries, err := r.entries(base)
	if err != nil {
		return nil, err
	}
	below := map[string][]Entry{}
	for _, change := range changes {
		name, rest, nested := strings.Cut(change.Path, "/")
		switch {
		case name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git"):
			return nil, fmt.Errorf("%q cannot be part of a path in git", name)
		case nested:
			below[name] = append(below[name], Entry{rest, change.Mode, change.ID})
		case change.ID == "":
			delete(entries, name)
		default:
			entries[name] = change
		}
	}
	for name, changes := range below {
		_, folder := entries[name].split()
		inner, err := r.edit(folder, changes)
		if err != nil {
			return nil, err
		}
		if len(inner) > 0 {
			id, err := r.writeTree(inner)
			if err != nil {
				return nil, err
			}
			entries[name] = Entry{name, ModeTree, id}
		} else if folder != "" {
			delete(entries, name)
		}
	}
	return entries, nil
}

func (r *Repo) writeTree(entries map[string]Entry) (string, error) {
	var request bytes.Buffer
	for e := range maps.Values(entries) {
		kind := "blob"
		switch e.Mode {
		case ModeTree:
			kind = "tree"
		case ModeSubmodule:
			kind = "commit"
		}
		fmt.Fprintf(&request, "%s %s %s\t%s\x00", e.Mode, kind, e.ID, e.Path)
	}
	request.WriteByte(0)
	return r.trees.askLine(request.Bytes())
}

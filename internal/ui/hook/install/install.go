// Package install adds Stile's hooks to a repository's settings, and takes them
// out again. It changes no other byte of a file that it shares with its owner.
package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

// Git is the target that stands for git's commit-msg hook.
const Git = "git"

// Targets lists what hooks can be installed for.
func Targets() []string { return []string{"claude", "codex", "gemini", Git} }

// editor changes a file's text, which is "" for a file that is not there.
type editor interface {
	add(text string) (string, error)
	remove(text string) (string, error)
}

// Edit is the change that one target needs.
type Edit struct {
	Target string
	Path   string

	before, after []byte // nil is no file
	receiptPath   string
	receipt       *receipt // nil deletes it
}

// receipt remembers what cannot be told from an installed file: whether the
// file, its folder and the lists in it were there before.
type receipt struct {
	Before, After []byte
	NewFolder     bool
}

// Changes reports whether there is anything to do.
func (e *Edit) Changes() bool {
	return !bytes.Equal(e.before, e.after) || (e.before == nil) != (e.after == nil)
}

// Install returns the edits that add the targets' hooks. Nothing is written yet.
func Install(ctx context.Context, repo *git.Repo, targets []string) ([]*Edit, error) {
	return plan(ctx, repo, targets, func(e *Edit, ed editor) (err error) {
		if e.after, err = edited(e.before, ed.add); err != nil {
			return err
		}
		// Hooks that an earlier version left are no part of what there is to restore.
		original, err := edited(e.before, ed.remove)
		_, noFolder := os.Stat(filepath.Dir(e.Path))
		e.receipt = &receipt{Before: original, After: e.after, NewFolder: noFolder != nil}
		return err
	})
}

// Uninstall returns the edits that take the targets' hooks out. Nothing is written yet.
func Uninstall(ctx context.Context, repo *git.Repo, targets []string) ([]*Edit, error) {
	return plan(ctx, repo, targets, func(e *Edit, ed editor) (err error) {
		if r := e.storedReceipt(); r != nil && bytes.Equal(r.After, e.before) {
			e.after = r.Before
			return nil
		}
		e.after, err = edited(e.before, ed.remove)
		return err
	})
}

func plan(ctx context.Context, repo *git.Repo, targets []string, fill func(*Edit, editor) error) ([]*Edit, error) {
	gitDir, err := repo.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	var edits []*Edit
	for _, target := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		e := &Edit{Target: target, receiptPath: filepath.Join(gitDir, "stile", "installed", target+".json")}
		var ed editor
		if settings, ok := settingsOf(target); ok {
			e.Path, ed = filepath.Join(repo.Dir, settings.file), settings
		} else if target != Git {
			return nil, fault.Usagef("there are no hooks for %q%s; the names are %s", target, fault.Suggest(target, Targets()), strings.Join(Targets(), ", "))
		} else if e.Path, err = repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks/commit-msg"); err != nil {
			return nil, err
		} else {
			ed = script{}
		}
		if e.before, err = textfile.Read(e.Path); err == nil {
			e.before = append([]byte{}, e.before...)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err := fill(e, ed); err != nil {
			return nil, fault.Usagef("%s: %w; nothing was changed", e.Path, err)
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// edited keeps a file's line ends. A file that an edit empties is deleted.
func edited(raw []byte, edit func(string) (string, error)) ([]byte, error) {
	before, format, err := textfile.Decode(raw)
	if err != nil {
		return nil, err
	}
	after, err := edit(string(before))
	switch {
	case err != nil || after == string(before):
		return raw, err
	case after == "":
		return nil, nil
	}
	return format.Encode([]byte(after)), nil
}

func (e *Edit) storedReceipt() *receipt {
	raw, _ := os.ReadFile(e.receiptPath)
	var r receipt
	if json.Unmarshal(raw, &r) != nil {
		return nil
	}
	return &r
}

// Apply makes the change.
func (e *Edit) Apply() error {
	if !e.Changes() {
		return nil
	}
	if err := e.write(); err != nil {
		return fmt.Errorf("write %s: %w", e.Path, err)
	}
	if e.receipt == nil {
		return os.RemoveAll(e.receiptPath)
	}
	raw, _ := json.Marshal(e.receipt) // bytes always encode
	return replace(e.receiptPath, raw, 0o600)
}

func (e *Edit) write() error {
	if e.after != nil && e.Target == Git {
		return replace(e.Path, e.after, 0o755)
	} else if e.after != nil {
		return replace(e.Path, e.after, 0o644)
	}
	err := os.Remove(e.Path)
	if r := e.storedReceipt(); r != nil && r.NewFolder {
		_ = os.Remove(filepath.Dir(e.Path)) // it stays if anything else is in it
	}
	return err
}

// replace writes a file, and any folder that it needs.
func replace(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return textfile.Replace(path, content, mode)
}

package decision

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Malformed is the error for a file that a person gave and the gate on
// artifacts does not pass. Its kind is [fault.Refused].
type Malformed struct {
	Path     string
	Content  []byte
	Findings []agc.Finding
}

func (m *Malformed) Error() string {
	return fmt.Sprintf("%s is malformed, and was not written: %s", m.Path, m.Findings[0].What)
}

func malformed(path string, content []byte, findings []agc.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return fault.Refusedf("%w", &Malformed{path, content, findings})
}

// Correction is a person's new text for a file of a run.
type Correction struct {
	Slug    string
	File    string // within the run's folder
	Content []byte
	// Was, if set, is the text that the person started from. The edit is refused
	// if the file is no longer that.
	Was []byte
}

// Editable returns the clean name of a file that a person may edit in a run.
func Editable(s *snapshot.Snapshot, file string) (string, error) {
	name := strings.TrimPrefix(path.Clean(filepath.ToSlash(file)), s.Run.Dir+"/")
	switch {
	case !fs.ValidPath(name) || name == ".":
		return "", fault.Usagef("%q is not a path within the run's folder", file)
	case snapshot.Reserved(name):
		return "", fault.Refusedf("%s is written only by Stile's own commands", name)
	case !s.Has(name) && artifact.KindOf(name) == "" && name != snapshot.AcceptanceFile && !slices.Contains(s.Sources.File.Pinned(), s.Run.Path(name)):
		return "", fault.Usagef("%s has no file %q%s", s.Run.Slug, name, fault.Suggest(name, s.Names(func(string) bool { return true })))
	}
	return name, nil
}

// Edit commits a correction. Slips with one meaning are repaired, and an edit
// that brings a new blocking finding into the file is refused with [Malformed].
func (d *Desk) Edit(ctx context.Context, c Correction) (*snapshot.Snapshot, error) {
	return d.decide(ctx, c.Slug, trust.Edit, func(w *draft) error {
		name, err := Editable(w.s, c.File)
		if err != nil {
			return err
		}
		now, err := w.loader.Read(w.s, name)
		if err != nil {
			return err
		}
		if c.Was != nil && !bytes.Equal(c.Was, now[name]) {
			return fault.Refusedf("%s has changed on the run while you edited it", name)
		}
		content, was := c.Content, now[name]
		// Any other file, such as one that a check reads, is meant byte for byte.
		if artifact.KindOf(name) != "" || name == snapshot.AcceptanceFile {
			content, _ = w.s.Checker.Beside(slices.Collect(maps.Keys(w.s.Files))).Fix(w.s.Run.Path(name), plainText(content))
			was = plainText(was)
			// It is what a failed command leaves, and would drop every check without a word.
			if len(bytes.TrimSpace(content)) == 0 && len(was) > 0 {
				return fault.Refusedf("the new text of %s is empty, so it was not written", name)
			}
		}
		if w.s.Has(name) && bytes.Equal(content, was) {
			return errNothing
		}
		w.change.Put(w.s.Run.Path(name), append([]byte{}, content...))
		after, err := w.preview(ctx)
		if err != nil {
			return err
		}
		known := w.s.Blocking(name)
		w.line.File, w.subject = name, state.Subject{Verb: state.VerbEdited, File: name}
		return malformed(w.s.Run.Path(name), content, slices.DeleteFunc(after.Blocking(name), func(f agc.Finding) bool {
			return slices.ContainsFunc(known, func(old agc.Finding) bool { return old.ID == f.ID })
		}))
	})
}

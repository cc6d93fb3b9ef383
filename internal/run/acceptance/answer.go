package acceptance

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// Answer returns the files, by their paths in the repository, as an owner's
// answer to an extension leaves them. Close changes none: the criteria are then
// amended by their author.
func (s Sources) Answer(chain *Chain, findingID string, answer state.Answer, note string) (map[string][]byte, error) {
	f, ok := chain.extension(findingID)
	if !ok {
		return nil, fault.Refusedf("finding %q is not an extension of this task's review", findingID)
	}
	files := map[string][]byte{}
	var err error
	switch answer {
	case state.Grow:
		err = s.grow(files, chain.Unit, f, note)
	case state.Narrow:
		err = s.narrow(files, f, oneLine(note))
	case state.Close:
	default:
		err = fault.Usagef("an extension needs --answer grow, close or narrow")
	}
	if err != nil {
		return nil, err
	}
	return files, nil
}

func (c *Chain) extension(id string) (agc.Finding, bool) {
	for _, round := range slices.Backward(c.orEmpty().Rounds) {
		if i := slices.IndexFunc(round.Findings, func(f agc.Finding) bool { return f.ID == id && isExtension(f) }); i >= 0 {
			return round.Findings[i], true
		}
	}
	return agc.Finding{}, false
}

// grow adds an extension's case or row to its criterion, with its probe so that
// the case is checked from then on. Failing that it adds a criterion.
func (s Sources) grow(files map[string][]byte, unit string, f agc.Finding, note string) error {
	e, name := s.File.entry(f.Class), grownCase(f)
	switch {
	case e != nil && e.Kind == aac.Enumerable:
	case e != nil && e.Kind == aac.Bounded && s.growDomain(files, e.Domain, f, note):
	default:
		return s.addCriterion(files, unit, f)
	}
	return s.editEntries(files, func(editor *yamldoc.Editor) error {
		if e.Kind == aac.Enumerable {
			if err := addItems(editor, e.ID, "cases", e.Cases, name); err != nil {
				return err
			}
		}
		if err := addItems(editor, e.ID, "probes", e.Probes, f.Check.Run); err != nil {
			return err
		}
		return addItems(editor, e.ID, "pin", e.Pin, s.probeFiles(f)...)
	})
}

// addItems adds to one of an entry's lists the items that it lacks. It sets the
// list whole, because the file may give one value in its place.
func addItems(editor *yamldoc.Editor, id, key string, have []string, items ...string) error {
	missing := slices.DeleteFunc(items, func(item string) bool { return slices.Contains(have, item) })
	if len(missing) == 0 {
		return nil
	}
	return editor.Set(yamldoc.Path{id, key}, slices.Concat(have, missing))
}

// growDomain adds a finding's row to a domain, and reports whether it could. It
// adds only a JSON object to a file of JSON objects, since anything else might
// be a mere name for the case, on which the domain's check would choke.
func (s Sources) growDomain(files map[string][]byte, domain string, f agc.Finding, note string) bool {
	content, _ := s.Read(domain)
	rows, name := aac.Rows(content), grownCase(f)
	if slices.ContainsFunc(rows, func(row aac.Row) bool { return row.ID == name || row.Text == name }) {
		return true
	}
	candidates := aac.Rows([]byte(CaseOf(f) + "\n" + note))
	for _, probe := range s.probeFiles(f) {
		text, _ := s.Read(probe)
		candidates = append(candidates, aac.Rows(text)...)
	}
	at := slices.IndexFunc(candidates, func(row aac.Row) bool {
		return row.Object && (row.Named && row.ID == name || row.Text == name)
	})
	if at < 0 || slices.ContainsFunc(rows, func(row aac.Row) bool { return !row.Object }) {
		return false
	}
	eol := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		eol = "\r\n"
	}
	text := string(content)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += eol
	}
	files[domain] = []byte(text + strings.TrimSuffix(candidates[at].Text, ",") + eol)
	return true
}

// probeFiles returns the files of the run's probes folder that a check names.
func (s Sources) probeFiles(f agc.Finding) []string {
	var files []string
	for word := range strings.FieldsFuncSeq(f.Check.Run, func(r rune) bool { return strings.ContainsRune(" \t\n'\"#;&|<>()=", r) }) {
		name := path.Clean(word)
		if !strings.HasPrefix(name, path.Join(s.Run.Dir, ProbesDir)+"/") || slices.Contains(files, name) {
			continue
		}
		if _, ok := s.Read(name); ok {
			files = append(files, name)
		}
	}
	return files
}

func (s Sources) addCriterion(files map[string][]byte, unit string, f agc.Finding) error {
	entry := struct {
		Kind      aac.Kind `yaml:"kind"`
		Statement string   `yaml:"statement"`
		Cases     []string `yaml:"cases,omitempty,flow"`
		Run       string   `yaml:"run,omitempty"`
		Pin       []string `yaml:"pin,omitempty,flow"`
		Task      string   `yaml:"task,omitempty"`
		From      string   `yaml:"from"`
	}{Kind: aac.Judgment, Statement: "This does not happen: " + oneLine(f.Why), From: f.ID}
	if f.Check.Kind == agc.CheckCommand {
		entry.Kind, entry.Cases, entry.Run, entry.Pin = aac.Enumerable, []string{grownCase(f)}, f.Check.Run, s.probeFiles(f)
	}
	if unit != RunUnit {
		entry.Task = unit
	}
	if slices.ContainsFunc(s.File.entries(), func(e Entry) bool { return e.From == f.ID }) {
		return nil
	}
	return s.editEntries(files, func(editor *yamldoc.Editor) error {
		n := 1
		for yamldoc.Get(editor.Root(), grownPrefix+strconv.Itoa(n)) != nil {
			n++
		}
		return editor.Set(yamldoc.Path{grownPrefix + strconv.Itoa(n)}, entry)
	})
}

// narrow restates a criterion where it is stated. An extension to none of the
// run's own criteria is put out of scope instead.
func (s Sources) narrow(files map[string][]byte, f agc.Finding, note string) error {
	if note == "" {
		return fault.Usagef("narrow needs --note: it becomes the criterion's statement, or an item of Out of scope")
	}
	name, doc := s.authority()
	if !s.Patch && doc != nil {
		if c := s.Run.Spec.Criterion(f.Class); c != nil {
			return s.edit(files, name, func(text []byte) ([]byte, error) {
				return slices.Concat(text[:c.Span.Start], []byte(note), text[c.Span.End:]), nil
			})
		}
	}
	if e := s.File.entry(f.Class); e != nil {
		return s.editEntries(files, func(editor *yamldoc.Editor) error {
			return editor.Set(yamldoc.Path{e.ID, "statement"}, note)
		})
	}
	if doc == nil {
		return fault.Refusedf("narrow adds to %s in %s, which is missing", outOfScope, name)
	}
	return s.edit(files, name, func(text []byte) ([]byte, error) { return exclude(text, doc, note), nil })
}

func (s Sources) editEntries(files map[string][]byte, change func(*yamldoc.Editor) error) error {
	return s.edit(files, path.Join(s.Run.Dir, FileName), func(text []byte) ([]byte, error) {
		editor, err := yamldoc.Edit(text)
		if err != nil {
			return nil, err
		}
		if err := change(editor); err != nil {
			return nil, err
		}
		return editor.Bytes()
	})
}

// edit changes a file's text and keeps its line ends. A missing file is empty.
func (s Sources) edit(files map[string][]byte, name string, change func(text []byte) ([]byte, error)) error {
	raw, _ := s.Read(name)
	text, format, err := textfile.Decode(raw)
	if err == nil {
		text, err = change(text)
	}
	if err != nil {
		return fmt.Errorf("edit %s: %w", name, err)
	}
	files[name] = format.Encode(text)
	return nil
}

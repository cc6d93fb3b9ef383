package acceptance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"

	"go.yaml.in/yaml/v4"
)

// File is a run's acceptance.yaml: how each criterion is to be decided.
type File struct {
	Path    string
	Entries []Entry // the well-formed ones, in order
}

// Entry says how one criterion is decided. Paths are relative to the repository.
type Entry struct {
	ID        string
	Line      int
	Kind      aac.Kind
	Run       string
	Preview   string   // a second command: another gate, in its preview mode
	Probes    []string // commands that came with grown cases
	Pin       []string
	Cases     []string // enumerable
	Domain    string   // bounded
	Row       string   // bounded
	List      string   // structural
	Invariant string   // structural
	Owner     string   // "" is whoever approved G1
	Statement string   // for a criterion that no spec states
	Task      string   // the task it belongs to, when its contributors do not say
	From      string   // the id of the finding from which it grew
}

// ParseFile reads an acceptance.yaml and reports every fault in it. The file is
// never nil, and leaves out the entries at fault.
func ParseFile(path string, raw []byte) (*File, []agc.Finding) {
	p := fileParser{path: path}
	file := &File{Path: path}
	root, err := parseYAML(raw)
	if err != nil {
		at := &yaml.Node{}
		if bad, ok := errors.AsType[*yamldoc.Error](err); ok {
			at.Line, at.Column, err = bad.Line, bad.Column, errors.New(bad.Message)
		}
		p.errorf(at, "", "the file cannot be read: %v", err)
		return file, p.findings
	}
	if root.Kind != yaml.MappingNode && !yamldoc.IsNull(root) {
		p.errorf(root, "", "the file is not a mapping from criterion ids to entries")
	}
	for key, value := range yamldoc.Pairs(root) {
		before := len(p.findings)
		if entry := p.entry(key, value); len(p.findings) == before {
			file.Entries = append(file.Entries, entry)
		}
	}
	return file, p.findings
}

func parseYAML(raw []byte) (*yaml.Node, error) {
	if len(raw) > textfile.MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", textfile.MaxSize>>20)
	}
	text, _, err := textfile.Decode(raw)
	if err != nil {
		return nil, err
	}
	return yamldoc.Parse(text)
}

// fileParser gathers the faults of one file.
type fileParser struct {
	path     string
	findings []agc.Finding
}

func (p *fileParser) errorf(n *yaml.Node, anchor, format string, args ...any) {
	at := agc.Location{Path: p.path, Line: n.Line, Col: n.Column, Anchor: anchor}
	p.findings = append(p.findings, slip("schema", at, state.Architect,
		"Builder and judge share a contract that is compiled from this file.", format, args...))
}

func (f *File) entries() []Entry {
	if f == nil {
		return nil
	}
	return f.Entries
}

// entry returns a criterion's entry, or nil.
func (f *File) entry(id string) *Entry {
	if i := slices.IndexFunc(f.entries(), func(e Entry) bool { return e.ID == id }); i >= 0 {
		return &f.Entries[i]
	}
	return nil
}

// Pinned returns the pin, domain and list files, sorted. It is nil-safe.
func (f *File) Pinned() []string {
	var paths []string
	for _, e := range f.entries() {
		paths = append(paths, e.files()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// PinnedBy returns the files that one criterion pins.
func (f *File) PinnedBy(id string) []string {
	for _, e := range f.entries() {
		if e.ID == id {
			return e.files()
		}
	}
	return nil
}

func (e Entry) files() []string {
	return slices.DeleteFunc(append([]string{e.Domain, e.List}, e.Pin...), func(path string) bool { return path == "" })
}

// PatchFile returns the acceptance.yaml of a patch run, in which each check is
// a criterion. The pinned files go with the intent.
func PatchFile(checks []string, pins ...string) []byte {
	var b bytes.Buffer
	b.WriteString("# How each criterion is decided. The brief itself is the criterion \"intent\".\n")
	fmt.Fprintf(&b, "%s:\n  kind: %s\n", Intent, aac.Judgment)
	if len(pins) > 0 {
		b.WriteString("  pin:\n")
	}
	// YAML's double-quoted escapes include all of Go's.
	for _, pin := range pins {
		fmt.Fprintf(&b, "    - %s\n", strconv.Quote(pin))
	}
	for i, check := range checks {
		fmt.Fprintf(&b, "AC1.%d:\n  kind: %s\n  cases: [%s]\n  run: %s\n", i+1, aac.Enumerable, commandCase, strconv.Quote(check))
	}
	return b.Bytes()
}

package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// LoadDir loads the manifest of the folder dir, the top of a work tree.
func LoadDir(dir string) (*Manifest, error) {
	return Load(func(name string) ([]byte, error) {
		return textfile.Read(filepath.Join(dir, filepath.FromSlash(name)))
	})
}

// Load reads the manifest through read, which returns [fs.ErrNotExist] for an
// absent file. Every file is optional. An error is one of usage, and
// lists the problems with their files and lines.
func Load(read func(name string) ([]byte, error)) (*Manifest, error) {
	l := &loader{m: Default(), read: read}
	if v, ok := l.open(File); ok {
		l.use(v)
		v.object(l.keys())
	}
	// The rest of this file belongs to another program.
	if v, ok := l.open(StandardsFile); ok {
		for name, section := range v.entries() {
			if name == "register" && !section.null() {
				l.borrow(section, name, l.hasRegister, l.register)
			}
		}
	}
	if v, ok := l.open(RoutingFile); ok && !v.null() {
		l.borrow(v, "routing", l.hasRouting, l.routing)
	}
	if v, ok := l.open(LocalFile); ok {
		l.use(v)
		keys := l.keys()
		keys["approvers"], keys["sandbox"] = l.ignore, l.ignore
		keys["register"] = func(v value) { v.failf("it belongs to the repository; move it to %s", File) }
		v.object(keys)
	}
	l.runnerUses.check("unknown runner", l.m.RunnerNames())
	l.labelUses.check("routing declares no label", l.m.Routing.Labels())
	if err := l.problems.err(); err != nil {
		return nil, err
	}
	l.m.Digest = digest(bytes.Join(l.texts, []byte{0}))
	return l.m, nil
}

// loader lays one file after another over the defaults.
type loader struct {
	m        *Manifest
	read     func(name string) ([]byte, error)
	problems problems
	// texts holds the text of each of m.Files.
	texts                   [][]byte
	hasRegister, hasRouting bool
	runnerUses, labelUses   references
}

// open parses a file. It reports false if the file is absent or unreadable.
func (l *loader) open(name string) (value, bool) {
	v := value{source: &source{name: name, problems: &l.problems}}
	raw, err := l.read(name)
	// ENOTDIR: .config is a plain file in some projects.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return v, false
	}
	if err == nil && len(raw) > textfile.MaxSize {
		err = errors.New("larger than the limit of 4 MiB")
	}
	if err == nil {
		v.text, _, err = textfile.Decode(raw)
	}
	if err == nil {
		v.node, err = yamldoc.Parse(v.text)
	}
	if syntax, ok := errors.AsType[*yamldoc.Error](err); ok {
		v.line = syntax.Line
		v.failf("%s", syntax.Message)
	} else if err != nil {
		l.problems.add(naming(name, err))
	}
	return v, err == nil
}

// naming puts a file's name before an error that does not have it yet.
func naming(file string, err error) error {
	if strings.Contains(err.Error(), path.Base(file)) {
		return err
	}
	return fmt.Errorf("%s: %w", file, err)
}

func (l *loader) use(v value) {
	l.m.Files = append(l.m.Files, v.name)
	l.texts = append(l.texts, v.text)
}

// borrow takes a section from outside stile.yaml, unless it is there as well.
func (l *loader) borrow(v value, section string, twice bool, decode func(value)) {
	if twice {
		v.failf("%s also has a %s section; keep one of the two", File, section)
		return
	}
	l.use(v)
	decode(v)
}

func (l *loader) ignore(v value) {
	l.m.Ignored = append(l.m.Ignored, v.place()+"has no effect here; it is read only from "+File+" on the default branch")
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
	"unicode"
)

const digestLength = 12

// Pointer stands for a file of evidence.
type Pointer struct {
	Path   string `json:"path"`   // may hold spaces
	Digest string `json:"sha256"` // the first 12 hex digits of the content's SHA-256
	Lines  int    `json:"lines"`
}

// NewPointer returns the pointer to content stored at path. It refuses a path
// that [Parse] would not read back.
func NewPointer(path string, content []byte) (Pointer, error) {
	m := newMeter()
	_, _ = m.Write(content)
	return m.pointer(path), checkPath(path)
}

func checkPath(path string) error {
	const longest = 4096
	if path == "" || len(path) > longest || path != strings.TrimSpace(path) ||
		strings.ContainsFunc(path, unicode.IsControl) || strings.Contains(path, " sha256:") {
		return fmt.Errorf("%.80q cannot be the path of a pointer: it must be one line of at most %d bytes, with no space at its ends", path, longest)
	}
	return nil
}

func (p Pointer) String() string {
	return fmt.Sprintf("evidence: %s sha256:%s lines:%d", p.Path, p.Digest, p.Lines)
}

// Parse reads a line that is exactly one pointer.
func Parse(line string) (Pointer, error) {
	rest, labelled := strings.CutPrefix(strings.TrimSpace(line), "evidence: ")
	path, rest, _ := strings.Cut(rest, " sha256:")
	digest, count, _ := strings.Cut(rest, " lines:")
	lines, err := strconv.ParseUint(count, 10, 31)
	if !labelled || err != nil || len(digest) != digestLength || strings.Trim(digest, "0123456789abcdef") != "" {
		return Pointer{}, fmt.Errorf("%.80q is not of the form evidence: <path> sha256:<12 hex> lines:<n>", line)
	}
	return Pointer{Path: path, Digest: digest, Lines: int(lines)}, checkPath(path)
}

// Matches reports whether content is what the pointer was made from.
func (p Pointer) Matches(content io.Reader) (bool, error) {
	m := newMeter()
	if _, err := io.Copy(m, content); err != nil {
		return false, err
	}
	return m.pointer(p.Path) == p, nil
}

// meter takes a stream's digest and counts its lines.
type meter struct {
	hash     hash.Hash
	lines    int
	openLine bool
}

func newMeter() *meter { return &meter{hash: sha256.New()} }

func (m *meter) Write(p []byte) (int, error) {
	for _, c := range p {
		if !m.openLine {
			m.lines++
		}
		m.openLine = c != '\n'
	}
	return m.hash.Write(p)
}

func (m *meter) pointer(path string) Pointer {
	return Pointer{Path: path, Digest: hex.EncodeToString(m.hash.Sum(nil))[:digestLength], Lines: m.lines}
}

package repair

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/text/textfile"
)

// maxSources bounds the files of one prompt, and the reading to find them.
const maxSources = 64

// source is a file as the model sees it: UTF-8 with LF line ends.
type source struct {
	Path     string `json:"path"`
	Editable bool   `json:"editable"`
	Content  string `json:"content"`

	text   string // Content with its secrets
	mode   git.Mode
	format textfile.Format
}

// editable reports whether a repair may change a file. Tests and their
// runner's settings never are: changing those is the cheapest way to make a test pass.
func (r *Repairer) editable(file string) bool {
	settings := []string{manifest.File, manifest.LocalFile, manifest.StandardsFile, manifest.RoutingFile}
	return surface.Surface(r.config().AllowedFiles).Covers(file) && testrun.KindOf(file) == testrun.Code && !slices.Contains(settings, file)
}

// candidates orders the editable files, and the test files that the failures
// name, by how likely they are to matter.
func (r *Repairer) candidates(files []git.Entry, failures []testrun.Test) []git.Entry {
	named := map[string]bool{}
	separator := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-+@$", c)
	}
	for _, t := range failures {
		for word := range strings.FieldsFuncSeq(t.Suite+" "+t.Name+" "+t.Output, separator) {
			named[strings.TrimRight(word, ".")] = true
		}
	}
	near := map[string]bool{}
	for _, f := range files {
		dir := path.Dir(f.Path)
		if named[path.Base(f.Path)] || strings.HasSuffix(failures[0].Suite, "/"+dir) {
			near[dir] = true
		}
	}
	const unrelated = 3
	ranks := map[string]int{}
	var list []git.Entry
	for _, f := range files {
		rank, editable := unrelated, r.editable(f.Path)
		switch mentioned := named[path.Base(f.Path)]; {
		case !f.Mode.Regular() || !editable && (!mentioned || !testrun.KindOf(f.Path).OfTests()):
			continue
		case editable && mentioned:
			rank = 0
		case mentioned:
			rank = 1
		case near[path.Dir(f.Path)]:
			rank = 2
		}
		ranks[f.Path], list = rank, append(list, f)
	}
	slices.SortStableFunc(list, func(a, b git.Entry) int { return cmp.Compare(ranks[a.Path], ranks[b.Path]) })
	return list[:min(len(list), maxSources)]
}

// sources reads the candidates that fit in room bytes of the prompt. Read-only
// files get half of it at most, so that there is something to edit.
func (r *Repairer) sources(candidates []git.Entry, room int, secrets *secret.Set) ([]source, error) {
	ids := make([]string, len(candidates))
	for i, f := range candidates {
		ids[i] = f.ID
	}
	stats, err := r.Repo.Stat(ids)
	if err != nil {
		return nil, err
	}
	readOnlyRoom := room / 2
	var list []source
	for i, f := range candidates {
		if stats[i].Size > int64(room) {
			continue
		}
		blob, err := r.Repo.Object(f.ID)
		if err != nil {
			return nil, err
		}
		text, format, err := textfile.Decode(blob.Data)
		if err != nil || !utf8.Valid(blob.Data) {
			continue // An edit would change the file's encoding.
		}
		s := source{f.Path, r.editable(f.Path), secrets.Mask(string(text)), string(text), f.Mode, format}
		size := len(compactJSON(s)) + len(",")
		if size > room || !s.Editable && size > readOnlyRoom {
			continue
		}
		if room -= size; !s.Editable {
			readOnlyRoom -= size
		}
		list = append(list, s)
	}
	return list, nil
}

package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/web/paint"
)

// A page holds this many lines of a diff, so that a browser lays it out at once.
// The rest is fetched when asked for.
const diffPageSize = 1500

// changes is a diff, or as much of one as fits a page.
type changes struct {
	Files []changedFile `json:"files"`
	// Paging is set when one file was asked for, and pages its lines.
	Paging *paging `json:"paging,omitempty"`

	Name  string `json:"-"` // tells it from the other diffs of a page
	Title string `json:"-"`
	Empty string `json:"-"` // what to say if it has no file
	// Review is the gate whose decline would send comments on its lines, or "" if none would.
	Review state.GateID `json:"-"`
	// Packet is that of Review, on a page of its own: to read the diff there is to begin reading the packet.
	Packet *view.Packet `json:"-"`
	// Err is why it cannot be read. The rest of a packet is still shown.
	Err error `json:"-"`

	slug    string
	query   url.Values // that selects it
	painter paint.Painter
}

const wholeDiff = "diff"

// Grouped reports whether the files are in the order of their tasks.
func (c *changes) Grouped() bool { return c.Name == wholeDiff }

// Size returns the lines that all its files add and delete.
func (c *changes) Size() (size struct{ Added, Deleted int }) {
	for _, file := range c.Files {
		size.Added, size.Deleted = size.Added+file.Added, size.Deleted+file.Deleted
	}
	return size
}

// FileLink returns the address of a page of one file's lines.
func (c *changes) FileLink(path string, page int) string {
	query := url.Values{"path": {path}, "page": {strconv.Itoa(page)}}
	maps.Copy(query, c.query)
	return "/runs/" + c.slug + "/diff?" + query.Encode()
}

// NextPage returns the page that follows this one of a file's lines, or zero.
func (c *changes) NextPage() int {
	if c.Paging == nil || c.Paging.Page == c.Paging.Pages {
		return 0
	}
	return c.Paging.Page + 1
}

func (c *changes) with(files []view.FileDiff, err error) *changes {
	c.Files, c.Err, c.painter = make([]changedFile, len(files)), err, paint.New()
	for i, file := range files {
		c.Files[i].FileDiff = file
	}
	return c
}

func (c *changes) parse(patch string) *changes {
	return c.with(view.ParsePatch(strings.NewReader(patch)))
}

// fitted keeps the lines of each file that still fits the page.
func (c *changes) fitted() *changes {
	const lineWidth = 160
	room := diffPageSize
	for i, file := range c.Files {
		rows := 0
		for _, line := range file.Lines {
			rows += 1 + len(line.Text)/lineWidth
		}
		if rows > room {
			c.Files[i].Lines, c.Files[i].Omitted = []view.DiffLine{}, true
		} else {
			room -= rows
		}
	}
	return c
}

// review returns the gate at which the visitor can send comments on the code, or "".
func (v *visit) review(s *snapshot.Snapshot) state.GateID {
	decline := next.Move{Action: next.MoveDecline, Gate: state.Implementer.Stage().Gate}
	if v.readOnly || next.Obstacle(s, v.me().Person.Name, decline) != nil {
		return ""
	}
	return decline.Gate
}

func (v *visit) wholeDiff(s *snapshot.Snapshot) *changes {
	c := &changes{Name: wholeDiff, Title: "The whole change", Empty: "Nothing outside the run's record has changed.", Review: v.review(s), slug: s.Run.Slug}
	return c.with(v.viewer.FileDiffs(v.Context(), s))
}

// sinceDecided is the diff on which a returning gate opens. The comments of that
// decision are on its old side.
func (v *visit) sinceDecided(s *snapshot.Snapshot, p *view.Packet) *changes {
	c := &changes{Name: "since", Title: "Since " + string(p.Gate), slug: s.Run.Slug, query: url.Values{"since": {string(p.Gate)}}}
	if p.Return == nil {
		c.Empty = "The gate has not come back after a decision."
		return c.parse("")
	}
	c.Title, c.Empty = p.Return.Summary, "There is no difference to show."
	if v.review(s) == p.Gate {
		c.Review = p.Gate
	}
	for i := range c.parse(p.Difference).Files {
		c.Files[i].requests = slices.DeleteFunc(slices.Clone(p.Requests), func(r snapshot.Standing) bool {
			return r.Path != c.Files[i].Path || r.At != p.Return.Since.At || r.By != p.Return.Since.By
		})
	}
	return c
}

// sinceSeen is how a gate's packet, or one file of the run, has changed since a reader saw it at a commit.
func (v *visit) sinceSeen(s *snapshot.Snapshot, commit string) (*changes, error) {
	c := &changes{Name: "seen", Title: "Since " + short(commit), slug: s.Run.Slug, query: url.Values{"from": {commit}}}
	var patch string
	var known bool
	var err error
	if file := v.FormValue("file"); file != "" {
		c.query.Set("file", file)
		patch, known, err = v.viewer.FileSince(v.Context(), s, file, commit)
	} else {
		gate, bad := state.ParseGate(v.FormValue("gate"))
		if bad != nil {
			return nil, bad
		}
		c.query.Set("gate", string(gate))
		patch, known, err = v.viewer.Since(v.Context(), s, gate, commit)
	}
	c.Empty = "No file differs: what has changed is the commands that will run, or the base."
	if !known {
		c.Empty = "The difference cannot be shown, as the commit that you saw is gone. Read it all again."
	}
	// The code comes before the reports on it.
	c.parse(patch)
	inRecord := func(f changedFile) bool { return strings.HasPrefix(f.Path, s.Run.Dir+"/") }
	c.Files = append(slices.DeleteFunc(slices.Clone(c.Files), inRecord), slices.DeleteFunc(c.Files, func(f changedFile) bool { return !inRecord(f) })...)
	return c, err
}

func (v *visit) chosenDiff(s *snapshot.Snapshot) (*changes, error) {
	switch since, from := v.FormValue("since"), v.FormValue("from"); {
	case from != "":
		return v.sinceSeen(s, from)
	case since != "":
		gate, err := state.ParseGate(since)
		if err != nil {
			return nil, err
		}
		p, err := v.viewer.Packet(v.Context(), s, gate)
		if err != nil {
			return nil, err
		}
		return v.sinceDecided(s, p), nil
	}
	return v.wholeDiff(s), nil
}

func (v *visit) diff() (*changes, error) {
	s, err := v.readable()
	if err != nil {
		return nil, err
	}
	c, err := v.chosenDiff(s)
	if err != nil {
		return nil, err
	}
	path := v.FormValue("path")
	if c.Review != "" && path == "" && !isAPI(v.Request) {
		if c.Packet, err = v.viewer.Packet(v.Context(), s, c.Review); err != nil {
			return nil, err
		}
	}
	if c.Err != nil || path == "" {
		return c.fitted(), c.Err
	}
	at := slices.IndexFunc(c.Files, func(f changedFile) bool { return f.Path == path })
	if at < 0 {
		return nil, missing{fault.Usagef("the diff has no file %q", path)}
	}
	c.Files, c.Paging = c.Files[at:at+1], &paging{}
	c.Files[0].Lines, *c.Paging, err = paged(v, c.Files[0].Lines, diffPageSize)
	return c, err
}

package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// sheet prints one packet.
type sheet struct {
	Printer
	packet   *view.Packet
	unfolded bool
}

// Packet prints what a gate decides. Nothing is cut short: what needs no look
// is folded to a line.
func (p Printer) Packet(packet *view.Packet) { sheet{p, packet, false}.print() }

// Unfolded is [Printer.Packet] with nothing folded.
func (p Printer) Unfolded(packet *view.Packet) { sheet{p, packet, true}.print() }

func (s sheet) print() {
	packet := s.packet
	s.head()
	s.decisions()
	if packet.Return != nil {
		s.requests(packet.Requests)
		s.difference()
	}
	s.doubts()
	if packet.Return == nil {
		s.requests(packet.Requests)
	}
	if lead := packet.Lead; lead != nil {
		s.section(*lead)
	}
	if packet.Change != nil {
		s.change(packet.Change)
	}
	for _, doc := range packet.Reading {
		s.sections(doc.File, doc.Sections)
	}
	if packet.Plan != nil {
		s.plan(packet.Plan)
	}
	s.footnotes(s.cited())
	s.findings()
	s.foot()
}

func (s sheet) head() {
	packet := s.packet
	s.line(cell{fmt.Sprintf("%s of %s: %s", packet.Gate, packet.Slug, packet.Subject), bold})
	if packet.Title != packet.Slug {
		s.text("", withoutMarks(packet.Title))
	}
	switch status := string(packet.Status); {
	case packet.Why != "":
		s.line(cell{status + ": " + packet.Why, gateStyle(packet.Status)})
	case packet.Status != snapshot.Undecided:
		s.line(cell{fmt.Sprintf("%s by %s, %s", status, packet.By, cmp.Or(packet.Signature, view.Unsigned)), gateStyle(packet.Status)})
	}
}

// decisions prints those made at the gate so far, with their notes.
func (s sheet) decisions() {
	var rows [][]cell
	for _, d := range s.packet.Decisions {
		text := d.Did() + " by " + d.By
		if d.Signature == view.Untrusted {
			text += ", which does not count"
		}
		// The words of a request are given with its answer.
		var asked []string
		for _, r := range s.packet.Requests {
			if r.At == d.At {
				asked = append(asked, r.ID)
			}
		}
		if len(asked) > 0 {
			text += ", asking for " + words.List(asked)
		} else if d.Note != "" {
			text += ": " + d.Note
		}
		rows = append(rows, []cell{{localTime(d.Time()), dim}, {text: text + held(d.Hold)}})
	}
	if len(rows) > 0 {
		s.heading("Decisions")
		s.list("  ", rows)
	}
}

// difference prints what has changed since the reader last decided.
func (s sheet) difference() {
	back := s.packet.Return
	fmt.Fprintln(s.W)
	if s.packet.Difference == "" {
		s.line(cell{back.Summary + ".", yellow})
		return
	}
	s.line(cell{back.Summary, bold})
	const mostLines = 120
	if lines := strings.Count(s.packet.Difference, "\n"); lines > mostLines && !s.unfolded {
		s.fold(words.Count(lines, "line"), string(s.packet.Gate)+" --diff")
		return
	}
	s.Patch(s.packet.Difference)
}

func (s sheet) doubts() {
	for _, doubt := range s.packet.Doubts {
		fmt.Fprintln(s.W)
		s.list("", [][]cell{{{"! " + doubt.Title, yellow}}})
		s.prose("  ", doubt.Body)
		var rows [][]cell
		for _, point := range doubt.Points {
			rows = append(rows, slices.DeleteFunc([]cell{{point.Subject, cyan}, {text: point.Text}}, func(c cell) bool { return c.text == "" }))
			if point.Patch != "" {
				s.list("  ", rows)
				s.Patch(point.Patch)
				rows = nil
			}
		}
		s.list("  ", rows)
	}
}

// requests prints what people have asked for, each with its answer and the judge's word.
func (p Printer) requests(requests []snapshot.Standing) {
	if len(requests) == 0 {
		return
	}
	p.heading("Requests")
	var rows [][]cell
	for _, r := range requests {
		rows = append(rows, []cell{{r.ID, cyan}, {string(r.Word), wordStyle(r.Word)}, {text: r.By + ": " + r.String()}})
		if r.WithdrawnBy != "" {
			rows = append(rows, []cell{{}, {}, {"withdrawn by " + r.WithdrawnBy, dim}})
			continue
		}
		rows = append(rows, []cell{{}, {}, {"builder: " + cmp.Or(r.Answer, "no answer"), dim}})
		if r.Reason != "" {
			rows = append(rows, []cell{{}, {}, {"judge: " + r.Reason, dim}})
		}
	}
	p.list("  ", rows)
}

func (s sheet) section(section view.Section) {
	fmt.Fprintln(s.W)
	if section.Name != "" {
		s.line(cell{section.Name, bold})
	}
	s.prose("  ", section.Body)
}

// sections prints those of a file, and then the headings of those that are folded.
func (s sheet) sections(file string, sections []view.Section) {
	var folded []string
	for _, section := range sections {
		if section.Audit && !s.unfolded {
			folded = append(folded, section.Name)
		} else {
			s.section(section)
		}
	}
	if len(folded) > 0 {
		fmt.Fprintln(s.W)
		s.fold(strings.Join(folded, " ▸ "), file)
	}
}

// fold names what is not shown, and the argument with which "stile show" shows it.
func (s sheet) fold(what, argument string) {
	s.line(cell{fmt.Sprintf("▸ %s (stile show %s %s)", what, s.packet.Slug, argument), dim})
}

// cited returns the ids that the packet's prose cites and the packet does not define.
func (s sheet) cited() (cited []view.Citation) {
	var text strings.Builder
	defined := map[string]bool{}
	if lead := s.packet.Lead; lead != nil {
		text.WriteString(lead.Body + "\n")
	}
	for _, doc := range s.packet.Reading {
		if doc.File == snapshot.SpecFile {
			return nil
		}
		for _, section := range doc.Sections {
			if !section.Audit {
				text.WriteString(section.Body + "\n")
			}
		}
	}
	if plan := s.packet.Plan; plan != nil {
		for _, c := range plan.Criteria {
			defined[c.ID] = true
		}
		for _, c := range plan.Choices {
			defined[c.ID] = true
		}
		for _, r := range plan.Requirements {
			defined[r.ID] = true
		}
	}
	for _, id := range artifact.Cited(text.String()) {
		if !defined[id] {
			cited = append(cited, view.Citation{ID: id, Definition: s.packet.Definitions[id]})
		}
	}
	return cited
}

// findings prints the packet's faults, and folds the checker's advice.
func (s sheet) findings() {
	for i, f := range s.packet.Findings {
		switch {
		case f.Blocks() && i == 0:
			s.heading("Malformed")
		case f.Blocks():
		case !s.unfolded:
			fmt.Fprintln(s.W)
			s.fold(words.Count(len(s.packet.Findings)-i, "advisory finding"), string(s.packet.Gate)+" --all")
			return
		case i == 0 || s.packet.Findings[i-1].Blocks():
			s.heading("Advice")
		}
		s.text("  ", fmt.Sprintf("%s: %s [%s]", f.Location, f.What, f.Class))
	}
}

func (s sheet) foot() {
	fmt.Fprintln(s.W)
	var rows [][]cell
	if bound := slices.Concat(s.packet.Files, s.packet.Pinned); len(bound) > 0 {
		rows = append(rows, []cell{{"files", dim}, {fmt.Sprintf("%s (stile show %s FILE)", strings.Join(bound, ", "), s.packet.Slug), dim}})
	}
	s.list("", rows)
	s.line(cell{"packet " + s.packet.Digest[:len("sha256:")+16], dim})
	if s.packet.Obstacle != "" {
		for _, line := range s.wrapped(s.packet.Obstacle, 0) {
			s.line(cell{line, red})
		}
	}
}

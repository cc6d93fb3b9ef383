package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// How much of a packet is printed before the rest is left to "stile show". The
// commands that G1 seals, and whatever fails, are always printed whole.
const (
	sectionLines    = 8
	heartLines      = 30
	differenceLines = 60
	listedFiles     = 12
)

// Packet prints what a gate decides, in about one screen.
func (p Printer) Packet(packet *view.Packet) {
	p.line(cell{fmt.Sprintf("%s of %s: %s", packet.Gate, packet.Slug, packet.Subject), bold})
	if packet.Title != packet.Slug {
		p.text("", tidy(packet.Title), 0)
	}
	switch status := string(packet.Status); {
	case packet.Why != "":
		p.line(cell{status + ": " + packet.Why, gateStyle(packet.Status)})
	case packet.Status != snapshot.Undecided:
		p.line(cell{fmt.Sprintf("%s by %s, %s", status, packet.By, cmp.Or(packet.Signature, view.Unsigned)), gateStyle(packet.Status)})
	}
	if packet.Difference != "" {
		p.heading("Changed since it was approved")
		lines := strings.SplitAfter(packet.Difference, "\n")
		if p.Patch(strings.Join(lines[:min(len(lines), differenceLines)], "")); len(lines) > differenceLines+1 {
			p.line(cell{fmt.Sprintf("… %d more lines: stile show %s %s --diff", len(lines)-differenceLines-1, packet.Slug, packet.Gate), dim})
		}
	}
	if packet.Change != nil {
		p.change(packet.Slug, packet.Change)
	}
	var shown strings.Builder
	for _, doc := range packet.Documents {
		shown.WriteString(p.document(packet, doc))
	}
	if packet.Plan != nil {
		p.plan(packet.Plan)
	}
	p.remarks(packet)
	if packet.Gate != state.G0 {
		var cited []view.Citation
		for _, id := range artifact.Cited(shown.String()) {
			cited = append(cited, view.Citation{ID: id, Definition: clip(packet.Definitions[id], p.width()-12)})
		}
		p.footnotes(cited)
	}
	fmt.Fprintln(p.W)
	p.line(cell{"packet " + packet.Digest[:len("sha256:")+16], dim})
}

// document prints the sections that the packet does not show in a better form,
// and returns their text.
func (p Printer) document(packet *view.Packet, doc view.Document) string {
	var folded []string
	var shown strings.Builder
	for _, section := range doc.Sections {
		key, limit := artifact.Key(section.Name), sectionLines
		body := strings.TrimSpace(withoutComments(section.Body))
		switch {
		case key == "results" || key == "requirement task mapping" || key == "" && packet.Gate == state.G2:
			continue
		case body == "" || body == "None stated." || tidy(body) == tidy(packet.Title) || key == "constraints" && packet.Gate == state.G1 && strings.HasPrefix(body, "- Th"):
			continue
		case section.Audit || doc.File == snapshot.BriefFile && packet.Gate == state.G0 && key != "problem" && key != "constraints":
			folded = append(folded, section.Name)
			continue
		case key == "requirements" || key == "assumptions" || key == "release steps":
			limit = heartLines
		case key == "decisions adrs":
			body = headings(body)
		}
		if fmt.Fprintln(p.W); section.Name != "" {
			p.line(cell{section.Name, bold})
		}
		if more := p.text("  ", tidy(body), limit); more > 0 {
			p.line(cell{fmt.Sprintf("  … %d more lines: stile show %s %s", more, packet.Slug, doc.File), dim})
		}
		shown.WriteString(body + "\n")
	}
	if len(folded) > 0 {
		fmt.Fprintln(p.W)
		p.line(cell{fmt.Sprintf("▸ %s (folded: stile show %s %s)", strings.Join(folded, " ▸ "), packet.Slug, doc.File), dim})
	}
	return shown.String()
}

func (p Printer) plan(plan *view.Plan) {
	p.heading("Tasks")
	var rows [][]cell
	for _, task := range plan.Tasks {
		var meets []string
		for _, r := range plan.Requirements {
			if slices.Contains(r.Tasks, task.ID) {
				meets = append(meets, r.ID)
			}
		}
		detail := "may change " + strings.Join(task.Surface, ", ")
		if slices.Equal(task.Surface, []string{"."}) {
			detail = "may change the whole repository"
		}
		if len(task.DependsOn) > 0 {
			detail += "; after " + strings.Join(task.DependsOn, ", ")
		}
		if len(meets) > 0 {
			detail = strings.Join(meets, ", ") + "; " + detail
		}
		rows = append(rows, []cell{{task.ID, cyan}, {text: detail}})
	}
	p.table("  ", rows)
	p.heading("Commands that approving lets run")
	rows = nil
	for _, command := range plan.Commands {
		label := command.For
		for line := range strings.Lines(command.Run) {
			rows, label = append(rows, []cell{{label, cyan}, {text: line}}), ""
		}
		if len(command.Pins) > 0 {
			rows = append(rows, []cell{{}, {"pins " + strings.Join(command.Pins, ", "), dim}})
		}
	}
	if p.table("  ", rows); len(rows) == 0 {
		p.line(cell{"  None, so only the reviewer will judge the work. Set test in stile.yaml, or give --check.", yellow})
	} else if len(plan.Judged) > 0 {
		p.line(cell{"  Left to judgment: " + strings.Join(plan.Judged, ", "), dim})
	}
}

// remarks prints what stands against the packet.
func (p Printer) remarks(packet *view.Packet) {
	if len(packet.LeftOut) > 0 {
		p.heading("Changed by an agent outside its scope, and left out")
		p.text("  ", strings.Join(packet.LeftOut, ", "), 4)
	}
	advisory := 0
	for i, f := range packet.Findings {
		if !f.Blocks() {
			advisory++
			continue
		}
		if i == 0 {
			p.heading("Malformed")
		}
		p.text("  ", fmt.Sprintf("%s: %s [%s]", f.Location, f.What, f.Class), 0)
	}
	if advisory > 0 {
		fmt.Fprintln(p.W)
		first := packet.Findings[len(packet.Findings)-advisory]
		p.line(cell{clip(fmt.Sprintf("%s, such as: %s", count(advisory, "advisory finding"), first.What), p.width()), dim})
	}
	if packet.Obstacle != "" {
		fmt.Fprintln(p.W)
		p.line(cell{"Cannot be approved yet: " + packet.Obstacle, red})
	}
}

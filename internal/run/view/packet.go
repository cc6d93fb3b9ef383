package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Packet is all that a person needs to decide a gate.
type Packet struct {
	Slug    string              `json:"slug"`
	Title   string              `json:"title"`
	Gate    state.GateID        `json:"gate"`
	Subject string              `json:"subject"` // what the gate decides, in a few words
	Status  snapshot.GateStatus `json:"status"`
	Why     string              `json:"why,omitempty"` // it is stale or untrusted
	By      string              `json:"by,omitempty"`
	// Signature is that of the gate's decision, if the log has it.
	Signature Signature `json:"signature,omitempty"`
	// Digest identifies the packet. A decision that quotes it is refused once the packet differs.
	Digest string `json:"digest"`
	// Open says that the gate is the one to be decided. Obstacle then says why it
	// cannot be approved yet, if it cannot.
	Open     bool          `json:"open"`
	Obstacle string        `json:"obstacle,omitempty"`
	Findings []agc.Finding `json:"findings"` // on its files; the blocking ones first
	// Difference is a patch from what was approved to what is there now.
	Difference string `json:"difference,omitempty"`

	Documents   []Document        `json:"documents"`
	Definitions map[string]string `json:"definitions"`
	LeftOut     []string          `json:"left_out,omitempty"` // changes of its jobs that were not taken

	Plan   *Plan   `json:"plan,omitempty"`   // at G1
	Change *Change `json:"change,omitempty"` // at G2
}

// Plan is the heart of G1's packet.
type Plan struct {
	Tasks        []WorkItem    `json:"tasks"`
	Requirements []Requirement `json:"requirements"`
	// Commands are all that will run, but for the judges' probes.
	Commands []Command `json:"commands"`
	// Judged lists the criteria that no command decides.
	Judged []string `json:"judged"`
}

// WorkItem is a task as it is planned.
type WorkItem struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Surface   []string `json:"surface"`
	DependsOn []string `json:"depends_on"`
}

// Requirement is a requirement and the tasks that the plan gives it to.
type Requirement struct {
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Tasks []string `json:"tasks"`
}

// Command is a command that G1 seals.
type Command struct {
	For  string   `json:"for"` // a criterion, or "setup"
	Run  string   `json:"run"`
	Pins []string `json:"pins,omitempty"`
}

// Packet returns a gate's packet.
func (v *Viewer) Packet(ctx context.Context, s *snapshot.Snapshot, id state.GateID) (*Packet, error) {
	gate := s.Gate(id)
	if gate == nil {
		return nil, fault.Usagef("%s is a %s run, which has no %s", s.Run.Slug, s.State.Profile, id)
	}
	parts, err := v.loader.Packet(ctx, s, id)
	if err != nil {
		return nil, err
	}
	p := &Packet{
		Slug: s.Run.Slug, Title: s.Title(), Gate: id, Subject: s.State.Profile.Stage(id).Subject, Status: gate.Status, Why: gate.Why,
		By: s.State.Gates[id].By, Digest: parts.Digest(), Findings: findings(s, id), Definitions: Definitions(s), Documents: documents(s, id),
		Open:    gate == s.Frontier() && gate.Status != snapshot.Declined && s.State.Phase != state.PhaseClosed && !s.State.Staged(),
		LeftOut: v.leftOut(s, id),
	}
	if gate.Decision != nil {
		p.Signature = SignatureOf(gate.Decision)
	}
	if p.Open {
		if p.Obstacle = cmp.Or(next.Unready(s, id), next.Outstanding(s, id)); p.Obstacle == "" && len(s.OpenEscalations()) > 0 {
			p.Obstacle = "an escalation must be resolved first"
		}
	}
	if p.Difference, err = v.difference(ctx, s, gate); err != nil {
		return nil, err
	}
	switch id {
	case state.G1:
		standing := v.loader.Offered()
		if gate.Status == snapshot.Approved {
			standing = s.Sealed
		}
		p.Plan = plan(s, standing)
	case state.G2:
		p.Change, err = v.change(ctx, s)
	}
	return p, err
}

func findings(s *snapshot.Snapshot, id state.GateID) []agc.Finding {
	list := append([]agc.Finding{}, next.Faults(s, id)...)
	for _, name := range s.PacketFiles(id) {
		list = append(list, slices.DeleteFunc(slices.Clone(s.Findings[name]), agc.Finding.Blocks)...)
	}
	return list
}

func documents(s *snapshot.Snapshot, id state.GateID) []Document {
	list, docs := []Document{}, s.Docs
	if docs.Brief != nil && slices.Contains(s.PacketFiles(id), snapshot.BriefFile) {
		list = append(list, document(s, docs.Brief.Document))
	}
	switch {
	case id == state.G0 && docs.Spec != nil:
		list = append(list, document(s, docs.Spec.Document))
	case id == state.G1 && docs.Plan != nil:
		list = append(list, document(s, docs.Plan.Document))
	case id == state.G2 && docs.Verification != nil:
		list = append(list, document(s, docs.Verification.Document))
	case id == state.G3 && docs.Release != nil:
		list = append(list, document(s, docs.Release.Document))
	}
	return list
}

// leftOut gathers what was not taken from the jobs behind a gate.
func (v *Viewer) leftOut(s *snapshot.Snapshot, id state.GateID) []string {
	var paths []string
	for _, entry := range s.State.Budget.Ledger {
		if entry.Job != "" && entry.Role.Stage().Gate == id && entry.Outcome != state.OutcomeConflict {
			paths = append(paths, v.loader.Note(s, entry.Job).LeftOut...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// criteria returns those of the whole run's contract, if it can be compiled.
func criteria(s *snapshot.Snapshot) []aac.Criterion {
	if whole := s.Units[acceptance.RunUnit]; whole != nil && whole.Contract != nil {
		return whole.Contract.Criteria
	}
	return nil
}

// WorkItems returns a run's tasks as they are planned.
func WorkItems(s *snapshot.Snapshot) []WorkItem {
	list := []WorkItem{}
	for _, item := range s.Docs.Items {
		list = append(list, WorkItem{item.ID, item.Title, append([]string{}, item.Surface...), append([]string{}, item.DependsOn...)})
	}
	return list
}

func plan(s *snapshot.Snapshot, standing snapshot.Commands) *Plan {
	p := &Plan{Tasks: WorkItems(s), Requirements: []Requirement{}, Commands: []Command{}, Judged: []string{}}
	if s.Docs.Spec != nil && s.Docs.Plan != nil {
		for _, r := range s.Docs.Spec.Requirements {
			mapped := Requirement{r.ID, r.Name, []string{}}
			for _, row := range s.Docs.Plan.Mapping {
				if slices.Contains(row.Requirements, r.ID) {
					mapped.Tasks = append(mapped.Tasks, row.Tasks...)
				}
			}
			p.Requirements = append(p.Requirements, mapped)
		}
	}
	if standing.Setup != "" {
		p.Commands = append(p.Commands, Command{For: "setup", Run: standing.Setup})
	}
	for _, c := range criteria(s) {
		if c.ID == acceptance.Regression {
			continue
		}
		before := len(p.Commands)
		for _, check := range c.Checks {
			if check.Run != "" {
				p.Commands = append(p.Commands, Command{For: c.ID, Run: check.Run, Pins: s.Sources.File.PinnedBy(c.ID)})
			}
		}
		if len(p.Commands) == before {
			p.Judged = append(p.Judged, c.ID)
		}
	}
	if standing.Test != "" {
		p.Commands = append(p.Commands, Command{For: acceptance.Regression, Run: standing.Test})
	}
	return p
}

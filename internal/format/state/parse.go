package state

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/text/yamldoc"
)

// maxProblems is how many of a malformed state's problems its error lists.
const maxProblems = 5

// Parse reads a state.yaml. Unknown keys are ignored, and so is whatever is
// ill-typed in the intake and the ledger. An error means that the run is
// malformed: it is one line, and says where.
func Parse(raw []byte) (*State, error) {
	root, err := parseText(raw)
	if err != nil {
		return nil, err
	}
	return read(root)
}

func parseText(raw []byte) (*yaml.Node, error) {
	text, _, err := decodeText(raw)
	if err != nil {
		return nil, err
	}
	root, err := yamldoc.Parse(text)
	if err != nil {
		return nil, errNotYAML(err)
	}
	return root, nil
}

func decodeText(raw []byte) ([]byte, textfile.Format, error) {
	if err := checkSize(raw); err != nil {
		return nil, textfile.Format{}, err
	}
	text, format, err := textfile.Decode(raw)
	if err != nil {
		return nil, format, errNotYAML(err)
	}
	return text, format, nil
}

func checkSize(raw []byte) error {
	if len(raw) > MaxSize {
		return fault.Refusedf("%s is larger than the limit of %d MiB", FileName, MaxSize>>20)
	}
	return nil
}

func errNotYAML(err error) error { return fault.Refusedf("%s is not valid YAML: %w", FileName, err) }

func read(root *yaml.Node) (*State, error) {
	var r reader
	s := r.state(root)
	if len(r.problems) > 0 {
		return nil, fault.Refusedf("%s does not match the contract: %w", FileName, r.problems)
	}
	return s, nil
}

// Problem is one way in which a state departs from its contract.
type Problem struct {
	Path         string // as in "tasks[2].status"; "" for the whole document
	Line, Column int    // from 1; 0 when unknown
	Message      string // it opens with Path
}

// Problems is wrapped by the error of a state that is YAML, but of the wrong shape.
type Problems []Problem

func (problems Problems) Error() string {
	texts := make([]string, len(problems))
	for i, p := range problems {
		if texts[i] = p.Message; p.Line > 0 {
			texts[i] += fmt.Sprintf(" (line %d)", p.Line)
		}
	}
	return strings.Join(texts, "; ")
}

// reader collects problems, so that one reading reports them together.
type reader struct{ problems Problems }

func (r *reader) problem(path yamldoc.Path, at *yaml.Node, message string) {
	if len(r.problems) == maxProblems {
		return
	}
	if len(path) > 0 {
		message = path.String() + ": " + message
	}
	r.problems = append(r.problems, Problem{path.String(), at.Line, at.Column, message})
}

func (r *reader) mismatch(path yamldoc.Path, n *yaml.Node, want string) {
	got := strconv.Quote(words.Clip(n.Value, 40))
	switch {
	case n.Kind == yaml.MappingNode:
		got = "a mapping"
	case n.Kind == yaml.SequenceNode:
		got = "a list"
	case yamldoc.IsNull(n):
		got = "empty"
	}
	r.problem(path, n, "must be "+want+", not "+got)
}

func (r *reader) state(root *yaml.Node) *State {
	s := &State{Profile: Full, Gates: make(map[GateID]Gate)}
	if !r.record(nil, root, s.fields()) {
		return s
	}
	if n := yamldoc.Get(root, "closure"); !yamldoc.IsNull(n) {
		s.Closure = new(Closure)
		r.record(yamldoc.Path{"closure"}, n, s.Closure.fields())
	} else if s.Phase == PhaseClosed {
		r.problem(yamldoc.Path{"closure"}, yamldoc.Get(root, "phase"), "is required when the phase is closed")
	}
	readLeniently(yamldoc.Get(root, "intake"), s.Intake.fields())
	readLeniently(yamldoc.Get(root, "base"), s.Base.fields())
	if n := yamldoc.Get(root, "budget"); !yamldoc.IsNull(n) {
		r.record(yamldoc.Path{"budget"}, n, s.Budget.fields())
		s.Budget.Ledger = r.ledger(yamldoc.Get(n, "ledger"))
	}
	r.gates(root, s)
	s.Tasks = r.tasks(yamldoc.Get(root, "tasks"))
	s.Escalations = r.escalations(yamldoc.Get(root, "escalations"))
	return s
}

func (r *reader) escalations(n *yaml.Node) []Escalation {
	var all []Escalation
	for i, item := range r.list(yamldoc.Path{"escalations"}, n) {
		all = append(all, Escalation{})
		r.record(yamldoc.Path{"escalations", i}, yamldoc.Resolve(item), all[i].fields())
	}
	return all
}

// record reads a mapping into fields, and reports whether it was a mapping.
func (r *reader) record(path yamldoc.Path, n *yaml.Node, fields []field) bool {
	if n.Kind != yaml.MappingNode {
		r.mismatch(path, n, "a mapping")
		return false
	}
	for _, f := range fields {
		if value := yamldoc.Get(n, f.key); !yamldoc.IsNull(value) {
			if want := f.slot.read(value); want != "" {
				r.mismatch(path.With(f.key), value, want)
			}
		} else if f.presence == required {
			r.problem(path.With(f.key), n, "is missing")
		}
	}
	return true
}

// readLeniently leaves a field zero when its value does not fit.
func readLeniently(n *yaml.Node, fields []field) {
	for _, f := range fields {
		if value := yamldoc.Get(n, f.key); !yamldoc.IsNull(value) {
			f.slot.read(value)
		}
	}
}

func (r *reader) list(path yamldoc.Path, n *yaml.Node) []*yaml.Node {
	if yamldoc.IsNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		r.mismatch(path, n, "a list")
		return nil
	}
	return n.Content
}

func (r *reader) ledger(n *yaml.Node) []Entry {
	entries := slices.DeleteFunc(slices.Clone(r.list(yamldoc.Path{"budget", "ledger"}, n)), func(item *yaml.Node) bool { return !isEntry(item) })
	ledger := slices.Grow([]Entry(nil), len(entries))
	var e Entry
	fields := e.fields()
	for _, item := range entries {
		e = Entry{}
		readLeniently(item, fields)
		ledger = append(ledger, e)
	}
	return ledger
}

// isEntry tells a ledger's entries from items that name no role, which stay in
// the file and count for nothing.
func isEntry(item *yaml.Node) bool {
	role := yamldoc.Get(item, "role")
	return role != nil && role.Tag == "!!str" && role.Value != ""
}

func (r *reader) gates(root *yaml.Node, s *State) {
	path, gates := yamldoc.Path{"gates"}, yamldoc.Get(root, "gates")
	if gates == nil {
		r.problem(path, root, "is missing")
		return
	}
	if !r.record(path, gates, nil) {
		return
	}
	for _, id := range Full.Gates() {
		if n := yamldoc.Get(gates, string(id)); !yamldoc.IsNull(n) {
			var gate Gate
			r.record(path.With(string(id)), n, gate.fields())
			s.Gates[id] = gate
		} else if slices.Contains(s.Profile.Gates(), id) {
			r.problem(path.With(string(id)), gates, fmt.Sprintf("is missing, and profile %s has this gate", s.Profile))
		}
	}
}

func (r *reader) tasks(n *yaml.Node) []Task {
	path := yamldoc.Path{"tasks"}
	items := r.list(path, n)
	if len(items) > MaxTasks {
		r.problem(path, n, fmt.Sprintf("%d are more than the limit of %d tasks", len(items), MaxTasks))
		return nil
	}
	var tasks []Task
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		var task Task
		r.record(path.With(i), yamldoc.Resolve(item), task.fields())
		if task.ID != "" && seen[task.ID] {
			r.problem(path.With(i, "id"), item, fmt.Sprintf("%q is listed twice", words.Clip(task.ID, 40)))
		}
		seen[task.ID] = true
		tasks = append(tasks, task)
	}
	return tasks
}

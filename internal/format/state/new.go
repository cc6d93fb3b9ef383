package state

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// New writes a state.yaml from nothing. Each gate of the profile gets an entry,
// undecided unless s says otherwise. A state that Parse would refuse is an
// error.
func New(s State) ([]byte, error) {
	s.Profile = cmp.Or(s.Profile, Full)
	root := mapping(s.fields())
	if s.Closure != nil {
		add(root, "closure", mapping(s.Closure.fields()))
	}
	add(root, "intake", mapping(s.Intake.fields()))
	if s.Base != (Base{}) {
		add(root, "base", mapping(s.Base.fields()))
	}
	budget := mapping(s.Budget.fields())
	add(budget, "ledger", list(s.Budget.Ledger, (*Entry).node))
	add(root, "budget", budget)

	gates := yamldoc.Mapping()
	for _, id := range Full.Gates() {
		if gate := s.Gates[id]; s.listsGate(id) {
			add(gates, string(id), gate.node())
		}
	}
	add(root, "gates", gates)
	add(root, "tasks", list(s.Tasks, (*Task).node))
	add(root, "escalations", list(s.Escalations, (*Escalation).node))

	if err := checkWritten(root, &s); err != nil {
		return nil, err
	}
	raw := yamldoc.Encode(root)
	if err := checkSize(raw); err != nil {
		return nil, err
	}
	return raw, nil
}

// listsGate reports whether the file needs an entry for the gate.
func (s *State) listsGate(id GateID) bool {
	return s.Gates[id] != Gate{} || slices.Contains(s.Profile.Gates(), id)
}

// Gates and tasks take a line each, so that they read as tables.

func (g *Gate) node() *yaml.Node       { return oneLine(mapping(g.fields())) }
func (t *Task) node() *yaml.Node       { return oneLine(mapping(t.fields())) }
func (e *Entry) node() *yaml.Node      { return mapping(e.fields()) }
func (e *Escalation) node() *yaml.Node { return mapping(e.fields()) }

func oneLine(n *yaml.Node) *yaml.Node {
	n.Style = yaml.FlowStyle
	return n
}

func mapping(fields []field) *yaml.Node {
	m := yamldoc.Mapping()
	for _, f := range fields {
		if n, zero := f.slot.node(); !zero || f.presence != whenSet {
			add(m, f.key, n)
		}
	}
	return m
}

func add(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, yamldoc.String(key), value)
}

func list[T any](items []T, node func(*T) *yaml.Node) *yaml.Node {
	l := yamldoc.List()
	for i := range items {
		l.Content = append(l.Content, node(&items[i]))
	}
	return l
}

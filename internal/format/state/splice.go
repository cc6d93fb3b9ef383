package state

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// Splice returns raw changed to say what after says, touching only the values
// that differ. Comments, unknown keys, layout, encoding and line ends stay.
//
// The ledger and the escalations may grow or change in place, never shrink.
// Tasks are matched by id: they keep their order in the file, and new ones go
// last. A gate that a heavier profile needs is added as undecided. A result
// that Parse would refuse, or read differently, is an error.
func Splice(raw []byte, after *State) ([]byte, error) {
	text, format, err := decodeText(raw)
	if err != nil {
		return nil, err
	}
	editor, err := yamldoc.Edit(text)
	if err != nil {
		return nil, errNotYAML(err)
	}
	before, err := read(editor.Root())
	if err != nil {
		return nil, err
	}
	if len(after.Budget.Ledger) < len(before.Budget.Ledger) || len(after.Escalations) < len(before.Escalations) {
		return nil, fmt.Errorf("write %s: the ledger and the escalations may not shrink", FileName)
	}
	for _, c := range diff(editor.Root(), before, after) {
		if err := c.apply(editor, c.path, c.value); err != nil {
			return nil, fmt.Errorf("write %s: %w", FileName, err)
		}
	}
	if err := checkWritten(editor.Root(), after); err != nil {
		return nil, err
	}
	if text, err = editor.Bytes(); err != nil {
		return nil, fmt.Errorf("write %s: %w", FileName, err)
	}
	raw = format.Encode(text)
	if err := checkSize(raw); err != nil {
		return nil, err
	}
	return raw, nil
}

// checkWritten returns an error unless root reads back as want.
func checkWritten(root *yaml.Node, want *State) error {
	got, err := read(root)
	if err != nil {
		return fmt.Errorf("the change is refused: %w", err)
	}
	if left := diff(root, got, want); len(left) > 0 {
		return fmt.Errorf("write %s: %s would not read back as written", FileName, left[0].path)
	}
	return nil
}

// change is one edit of the document.
type change struct {
	apply func(*yamldoc.Editor, yamldoc.Path, any) error
	path  yamldoc.Path
	value *yaml.Node
}

type changes []change

func (c *changes) set(path yamldoc.Path, value *yaml.Node) {
	*c = append(*c, change{(*yamldoc.Editor).Set, path, value})
}

func (c *changes) push(path yamldoc.Path, value *yaml.Node) {
	*c = append(*c, change{(*yamldoc.Editor).Append, path, value})
}

func (c *changes) remove(path yamldoc.Path) {
	*c = append(*c, change{func(e *yamldoc.Editor, p yamldoc.Path, _ any) error { return e.Delete(p) }, path, nil})
}

// diff lists the edits that turn root, which reads as before, into after.
func diff(root *yaml.Node, before, after *State) changes {
	var c changes
	c.record(nil, before.fields(), after.fields())
	switch path := (yamldoc.Path{"closure"}); {
	case before.Closure != nil && after.Closure != nil:
		c.record(path, before.Closure.fields(), after.Closure.fields())
	case before.Closure != nil:
		c.set(path, yamldoc.Literal("null"))
	case after.Closure != nil:
		c.set(path, mapping(after.Closure.fields()))
	}
	c.record(yamldoc.Path{"intake"}, before.Intake.fields(), after.Intake.fields())
	c.record(yamldoc.Path{"base"}, before.Base.fields(), after.Base.fields())
	c.record(yamldoc.Path{"budget"}, before.Budget.fields(), after.Budget.fields())
	c.ledger(yamldoc.Get(yamldoc.Get(root, "budget"), "ledger"), before.Budget.Ledger, after.Budget.Ledger)

	for _, id := range Full.Gates() {
		path, gate := yamldoc.Path{"gates", string(id)}, after.Gates[id]
		if old, listed := before.Gates[id]; listed {
			c.record(path, old.fields(), gate.fields())
		} else if after.listsGate(id) {
			c.set(path, gate.node())
		}
	}
	c.tasks(before.Tasks, after.Tasks)
	for i := range after.Escalations {
		if e := &after.Escalations[i]; i >= len(before.Escalations) {
			c.push(yamldoc.Path{"escalations"}, e.node())
		} else if *e != before.Escalations[i] {
			c.record(yamldoc.Path{"escalations", i}, before.Escalations[i].fields(), e.fields())
		}
	}
	return c
}

func (c *changes) record(path yamldoc.Path, before, after []field) {
	for i, f := range after {
		old, _ := before[i].slot.node()
		switch n, zero := f.slot.node(); {
		case n.Tag == old.Tag && n.Value == old.Value:
		case zero && f.presence == whenSet:
			c.remove(path.With(f.key))
		default:
			c.set(path.With(f.key), n)
		}
	}
}

// ledger takes the list as it is in the file, where items that are not entries
// shift the indexes.
func (c *changes) ledger(list *yaml.Node, before, after []Entry) {
	path := yamldoc.Path{"budget", "ledger"}
	next := 0
	if list != nil {
		for i, item := range list.Content {
			if !isEntry(item) {
				continue
			}
			if !reflect.DeepEqual(&before[next], &after[next]) {
				c.record(path.With(i), before[next].fields(), after[next].fields())
			}
			next++
		}
	}
	for ; next < len(after); next++ {
		c.push(path, after[next].node())
	}
}

func (c *changes) tasks(before, after []Task) {
	path := yamldoc.Path{"tasks"}
	added := slices.Clone(after)
	// Backwards, so that a removal moves no index that is still to be used.
	for i, old := range slices.Backward(before) {
		j := slices.IndexFunc(added, func(t Task) bool { return t.ID == old.ID })
		if j < 0 {
			c.remove(path.With(i))
			continue
		}
		if old != added[j] {
			c.record(path.With(i), old.fields(), added[j].fields())
		}
		added = slices.Delete(added, j, j+1)
	}
	for i := range added {
		c.push(path, added[i].node())
	}
}

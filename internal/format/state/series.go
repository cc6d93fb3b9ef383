package state

import (
	"bytes"
	"crypto/rand"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// Series parses one version after another of the same state.yaml. An item of
// the ledger, the tasks or the escalations is parsed again only when its text
// changes, so a version costs what is new in it and not what has piled up. The
// zero value is ready for use.
type Series struct {
	mark        string // stands in for the items taken out; no file can guess it
	ledger      itemCache[Entry]
	tasks       itemCache[Task]
	escalations itemCache[Escalation]
}

// Parse returns what [Parse] would. The states of one series share what their
// entries point to, so change only a [State.Clone].
func (s *Series) Parse(raw []byte) (*State, error) {
	text, _, err := decodeText(raw)
	if err != nil {
		return nil, err
	}
	if st := s.parseRest(text); st != nil {
		return st, nil
	}
	return Parse(raw)
}

// parseRest parses the text with a mark in place of each list's items, and puts
// the items back. The marks must come out at the head of the real lists, which
// proves that the text taken out was not, say, part of a note. It returns nil
// if anything is amiss.
func (s *Series) parseRest(text []byte) *State {
	if s.mark == "" {
		s.mark = "m" + rand.Text()
	}
	text, ledger := s.ledger.takeOut(text, "\n  ledger:\n", "{role: "+s.mark+"}", (*reader).ledger)
	text, tasks := s.tasks.takeOut(text, "\ntasks:\n", "{status: done, id: "+s.mark+"}", (*reader).tasks)
	text, escalations := s.escalations.takeOut(text, "\nescalations:\n", "{resolved: true, reason: "+s.mark+"}", (*reader).escalations)
	root, err := yamldoc.Parse(text)
	if err != nil || !selfContained(root) {
		return nil
	}
	st, err := read(root)
	if err != nil ||
		!putBack(&st.Budget.Ledger, ledger, Entry{Role: Role(s.mark)}) ||
		!putBack(&st.Tasks, tasks, Task{ID: s.mark, Status: TaskDone}) ||
		!putBack(&st.Escalations, escalations, Escalation{Reason: s.mark, Resolved: true}) ||
		!distinctTasks(st.Tasks) {
		return nil
	}
	return st
}

func putBack[T comparable](list *[]T, items []T, mark T) bool {
	if len(items) == 0 {
		return true
	}
	if len(*list) == 0 || (*list)[0] != mark {
		return false
	}
	*list = slices.Concat(items, (*list)[1:])
	return true
}

func distinctTasks(tasks []Task) bool {
	ids := make(map[string]bool, len(tasks))
	for _, task := range tasks {
		ids[task.ID] = true
	}
	return len(ids) == len(tasks) && len(tasks) <= MaxTasks
}

// itemCache holds the items of a list as last seen, each with its text.
type itemCache[T any] struct {
	texts  [][]byte
	values []T
}

// takeOut replaces by mark the leading items of the block list under key that
// can each be read alone, and returns them. They are good until the next call.
func (c *itemCache[T]) takeOut(text []byte, key, mark string, read func(*reader, *yaml.Node) []T) ([]byte, []T) {
	before, list, _ := bytes.Cut(text, []byte(key))
	indent := len(list) - len(bytes.TrimLeft(list, " "))
	dash := append(slices.Clone(list[:indent]), "- "...)
	n := 0
	for ; bytes.HasPrefix(list, dash); n++ {
		if n == len(c.texts) || !bytes.HasPrefix(list, c.texts[n]) || continues(list[len(c.texts[n]):], indent) {
			item := firstItem(list, indent)
			value, ok := readItem(item, read)
			if !ok {
				break
			}
			if n == len(c.texts) {
				c.texts, c.values = append(c.texts, nil), append(c.values, value)
			}
			c.texts[n], c.values[n] = slices.Clone(item), value
		}
		list = list[len(c.texts[n]):]
	}
	if n == 0 {
		return text, nil
	}
	return slices.Concat(before, []byte(key), dash, []byte(mark+"\n"), list), c.values[:n]
}

// continues reports whether text begins with a further line of a list's item.
func continues(text []byte, indent int) bool {
	rest := bytes.TrimLeft(text, " ")
	return len(text)-len(rest) > indent || len(rest) > 0 && rest[0] == '\n'
}

func firstItem(list []byte, indent int) []byte {
	for rest := list; ; {
		if _, rest, _ = bytes.Cut(rest, []byte("\n")); !continues(rest, indent) {
			return list[:len(list)-len(rest)]
		}
	}
}

// readItem reads the text of one item, if it means the same alone as in its file.
func readItem[T any](item []byte, read func(*reader, *yaml.Node) []T) (value T, ok bool) {
	const otherLineBreaks = "\u0085\u2028\u2029"
	if bytes.ContainsAny(item, otherLineBreaks) || !bytes.HasSuffix(item, []byte("\n")) {
		return value, false
	}
	list, err := yamldoc.Parse(item)
	if err != nil || len(list.Content) != 1 || !selfContained(list) {
		return value, false
	}
	// Nesting counts from the top of the file.
	if slices.ContainsFunc(list.Content[0].Content, func(n *yaml.Node) bool { return len(n.Content) > 0 }) {
		return value, false
	}
	var r reader
	if values := read(&r, list); len(values) == 1 && len(r.problems) == 0 {
		return values[0], true
	}
	return value, false
}

// selfContained rules out anchors and tags, whose meaning reaches across a file.
func selfContained(n *yaml.Node) bool {
	return n.Anchor == "" && n.Style&yaml.TaggedStyle == 0 &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !selfContained(child) })
}

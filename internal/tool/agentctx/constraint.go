package agentctx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/yamldoc"
)

const (
	maxConstraints = 32 // in one record
	maxPatterns    = 32 // in one constraint
)

// constraint is the part of an architecture decision that a machine can check.
type constraint struct {
	at        agc.Location
	id, kind  string
	forbids   []string
	rationale string
}

// readConstraints returns the constraints of a record, and reports the malformed ones.
func (p *project) readConstraints(record file) ([]constraint, error) {
	doc := markdown.Parse(record.text)
	if doc.Err != nil {
		return nil, fault.Usagef("%s: %w", record.path, doc.Err)
	}
	var constraints []constraint
	count := 0
	for b := range markdown.Walk(doc.Blocks) {
		if !b.Fenced || !isConstraintFence(doc.Source[b.Start:doc.Line(b.Start).End]) {
			continue
		}
		at := agc.Location{Path: record.path}
		at.Line, _ = doc.Position(b.Start)
		if count++; count > maxConstraints {
			p.report(classConstraint, at, fmt.Sprintf("the record has more constraints than the limit of %d", maxConstraints))
			break
		}
		// Blank lines in front make the parser's line numbers those of the record.
		text := []byte(strings.Repeat("\n", at.Line))
		for _, line := range b.Lines {
			text = append(append(text, doc.Text(line)...), '\n')
		}
		c, err := parseConstraint(text)
		if err != nil {
			p.report(classConstraint, at, err.Error())
			continue
		}
		c.at = at
		constraints = append(constraints, c)
	}
	return constraints, nil
}

func isConstraintFence(opener string) bool {
	return slices.Contains(strings.Fields(strings.TrimLeft(opener, " `~")), "adr-constraint")
}

func parseConstraint(text []byte) (constraint, error) {
	var c constraint
	top, err := yamldoc.Parse(text)
	if err != nil {
		return c, err
	}
	for key, value := range yamldoc.Pairs(top) {
		switch key.Value {
		case "id":
			c.id = scalar(value)
		case "kind":
			c.kind = scalar(value)
		case "rationale":
			c.rationale = strings.Join(strings.Fields(scalar(value)), " ")
		case "forbids":
			if c.forbids, err = patterns(value); err != nil {
				return c, err
			}
		case "gate": // names the command that enforces it, for readers
		default:
			return c, fmt.Errorf("unknown key %q%s", key.Value, fault.Suggest(key.Value, []string{"id", "kind", "forbids", "rationale", "gate"}))
		}
	}
	switch {
	case c.id == "":
		return c, errors.New("the constraint has no id")
	case c.kind != classForbiddenPath && c.kind != classUniversalScope:
		return c, fmt.Errorf("unknown kind %q: want %s or %s", c.kind, classForbiddenPath, classUniversalScope)
	case len(c.forbids) == 0:
		return c, errors.New("the constraint forbids nothing")
	case c.rationale == "":
		return c, errors.New("the constraint has no rationale")
	default:
		return c, nil
	}
}

func scalar(n *yaml.Node) string {
	if yamldoc.IsNull(n) {
		return ""
	}
	return strings.TrimSpace(n.Value)
}

func patterns(list *yaml.Node) ([]string, error) {
	if list.Kind != yaml.SequenceNode || len(list.Content) > maxPatterns {
		return nil, fmt.Errorf("forbids must be a list of 1 to %d patterns", maxPatterns)
	}
	var all []string
	for _, n := range list.Content {
		pattern := scalar(yamldoc.Resolve(n))
		if strings.Trim(pattern, "/") == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q is not a valid pattern", pattern)
		}
		all = append(all, pattern)
	}
	return all, nil
}

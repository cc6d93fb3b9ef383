package template

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// override reads a repository's template. One that declares no sections or keys
// keeps the built-in's, so that a broken template never turns the gate off.
func override(builtIn *Contract, raw []byte) *Contract {
	text, _, err := textfile.Decode(raw)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return builtIn
	}
	c := parse(builtIn.Name, text)
	if len(c.Keys) == 0 {
		c.Keys = builtIn.Keys
	}
	if len(c.Required) == 0 && len(c.RequiredWhen) == 0 {
		c.Required, c.RequiredWhen = builtIn.Required, builtIn.RequiredWhen
	}
	if c.HumanFacing == nil {
		c.HumanFacing = builtIn.HumanFacing
	}
	return c
}

func parse(name string, text []byte) *Contract {
	c := &Contract{Name: name, Text: string(text)}
	if path.Ext(name) == ".yaml" {
		if root, err := yamldoc.Parse(text); err == nil {
			for key := range yamldoc.Pairs(root) {
				c.Keys = append(c.Keys, key.Value)
			}
		}
		return c
	}

	doc := markdown.Parse(text)
	var sections []string
	spelling := map[string]string{} // by artifact.Key
	for _, block := range doc.Blocks {
		if block.Kind != markdown.Heading || block.Level != 2 {
			continue
		}
		section := doc.Plain(block.Lines)
		if key := artifact.Key(section); key != "" && spelling[key] == "" {
			spelling[key] = section
			sections = append(sections, section)
		}
	}

	audit := map[string]bool{}
	for _, p := range directive(doc, "AUDIENCE:") {
		if p.value == "audit" || p.value == "decide" {
			audit[artifact.Key(p.section)] = p.value == "audit"
		}
	}
	c.RequiredWhen = map[string]string{}
	for _, p := range directive(doc, "REQUIRED WHEN:") {
		if section := spelling[artifact.Key(p.section)]; section != "" && p.value != "" {
			c.RequiredWhen[section] = p.value
		}
	}
	if pairs := directive(doc, "HUMAN-FACING:"); pairs != nil {
		c.HumanFacing = map[string]int{}
		for _, p := range pairs {
			if section := spelling[artifact.Key(p.section)]; section != "" {
				words, _ := strconv.Atoi(p.value) // no number, no cap
				c.HumanFacing[section] = max(words, 0)
			}
		}
	}
	c.Audit = slices.DeleteFunc(slices.Clone(sections), func(s string) bool { return !audit[artifact.Key(s)] })
	c.Required = slices.DeleteFunc(sections, func(s string) bool { return c.RequiredWhen[s] != "" })
	c.Readability = strings.Contains(c.Text, "READABILITY")
	return c
}

// pair is one "Section=value" of a directive. Its value is in lower case, or empty.
type pair struct{ section, value string }

// directive returns the pairs of every line, outside fences, that opens with the label.
func directive(doc *markdown.Document, label string) []pair {
	var pairs []pair
	for block := range markdown.Walk(doc.Blocks) {
		if block.Fenced {
			continue
		}
		for _, span := range block.Lines {
			line := strings.TrimPrefix(strings.TrimSpace(doc.Text(span)), "<!--")
			line, found := strings.CutPrefix(strings.TrimSpace(line), label)
			if !found {
				continue
			}
			line, _, _ = strings.Cut(line, "-->")
			for field := range strings.SplitSeq(line, ";") {
				p := pair{section: field}
				if i := strings.LastIndexByte(field, '='); i >= 0 {
					p = pair{field[:i], strings.ToLower(strings.TrimSpace(field[i+1:]))}
				}
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

package yamldoc

import (
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// String returns a node that reads back as the string s, whatever s spells.
// Bytes that are not UTF-8 become U+FFFD.
func String(s string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\ufffd")}
}

// Literal returns the value that s spells: null, true, false, a decimal number,
// a date or an RFC 3339 time. Any other s gives a string.
func Literal(s string) *yaml.Node {
	n := String(s)
	switch {
	case s == "null":
		n.Tag = "!!null"
	case s == "true" || s == "false":
		n.Tag = "!!bool"
	case isDecimal(s):
		n.Tag = "!!float"
		if i, err := strconv.ParseInt(s, 10, 64); err == nil && strconv.FormatInt(i, 10) == s {
			n.Tag = "!!int"
		} else if !strings.Contains(s, ".") {
			n.Value += ".0"
		}
	case isTime(s):
		n.Tag = "!!timestamp"
	}
	return n
}

func isDecimal(s string) bool {
	if strings.Trim(s, "0123456789.-") != "" {
		return false
	}
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func isTime(s string) bool {
	layout := time.RFC3339
	if len(s) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	_, err := time.Parse(layout, s)
	return err == nil && !strings.Contains(s, ",")
}

// Mapping returns a mapping of alternating keys and values.
func Mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// List returns a list.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// Encode writes a tree without aliases as a document, in the layout that the
// editor gives new values: no scalar spans lines, and comments are not written.
func Encode(n *yaml.Node) []byte { return []byte(block(n, "") + "\n") }

// isBlock reports whether n is a list or mapping laid out by indentation.
func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

// stride is the number of nodes in one of n's entries.
func stride(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// block writes n for a place whose first line is already indented.
func block(n *yaml.Node, indent string) string {
	if !isBlock(n) {
		return inline(n, " ")
	}
	return blockEntries(n.Content, stride(n), indent)
}

func blockEntries(content []*yaml.Node, stride int, indent string) string {
	var lines []string
	for i := 0; i < len(content); i += stride {
		switch value := content[i+stride-1]; {
		case stride == 1:
			lines = append(lines, "- "+block(value, indent+"  "))
		case isBlock(value):
			lines = append(lines, inline(content[i], " ")+":\n"+indent+"  "+block(value, indent+"  "))
		default:
			lines = append(lines, inline(content[i], " ")+": "+inline(value, " "))
		}
	}
	return strings.Join(lines, "\n"+indent)
}

// inline writes n on one line, with pad inside each pair of braces.
func inline(n *yaml.Node, pad string) string {
	if n.Kind == yaml.ScalarNode {
		return scalar(n)
	}
	entries := strings.Join(inlineEntries(n.Content, stride(n), pad), ", ")
	switch {
	case n.Kind == yaml.SequenceNode:
		return "[" + entries + "]"
	case entries == "":
		return "{}"
	default:
		return "{" + pad + entries + pad + "}"
	}
}

func inlineEntries(content []*yaml.Node, stride int, pad string) []string {
	var entries []string
	for i := 0; i < len(content); i += stride {
		entry := inline(content[i], pad)
		if stride == 2 {
			entry += ": " + inline(content[i+1], pad)
		}
		entries = append(entries, entry)
	}
	return entries
}

// scalar quotes as Go does: every Go escape means the same in YAML, and all
// that YAML takes for a line break gets escaped.
func scalar(n *yaml.Node) string {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return "null"
	case tag == "!!str" && n.Style&yaml.DoubleQuotedStyle == 0 && needsNoQuotes(n.Value):
		return n.Value
	case tag == "!!str":
		return strconv.Quote(n.Value)
	case n.Style&yaml.TaggedStyle == 0 && tag != "!!binary":
		return n.Value
	default:
		return tag + " " + strconv.Quote(n.Value)
	}
}

// needsNoQuotes reports whether s stays this string in block and flow layout,
// for readers of YAML 1.1 as well as 1.2.
func needsNoQuotes(s string) bool {
	if s == "" || strings.ContainsAny(s[:1], " -:&*!|>'\"%@`<=~") || strings.ContainsAny(s, ",[]{}#?") ||
		strings.Contains(s, ": ") || strings.HasSuffix(s, ":") || strings.HasSuffix(s, " ") ||
		strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return false
	}
	switch strings.ToLower(s) {
	case "null", "true", "false", "y", "n", "yes", "no", "on", "off":
		return false
	}
	return !strings.HasPrefix(s, "...") && !looksNumeric(s)
}

// looksNumeric errs towards yes, since parsers differ on what a number or a
// date is.
func looksNumeric(s string) bool {
	s = strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(s, "_", ""), "+"))
	if s == ".inf" || s == ".nan" || strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0o") || strings.HasPrefix(s, "0b") {
		return true
	}
	return s != "" && (s[0] < 'a' || s[0] > 'z') && strings.Trim(s, "0123456789.:+- etz") == ""
}

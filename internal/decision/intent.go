package decision

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/acceptance"
	"github.com/stile/stile/internal/artifact"
	"github.com/stile/stile/internal/render"
	"github.com/stile/stile/internal/state"
	"github.com/stile/stile/internal/template"
	"github.com/stile/stile/internal/yamldoc"
)

// titleOf returns an intent's first line, cut at a word if it is long.
func titleOf(intent string) string {
	const longest = 100
	line, _, _ := strings.Cut(intent, "\n")
	title := []rune(render.Line(line))
	if len(title) <= longest {
		return string(title)
	}
	cut := string(title[:longest])
	if space := strings.LastIndexByte(cut, ' '); space > 0 {
		cut = cut[:space]
	}
	return cut + "…"
}

// slugOf makes a slug of a title's first telling words. A title with no Latin
// letters gets one from its digest.
func slugOf(title string) string {
	const longest = 40
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(title))
	slug := ""
	for word := range strings.FieldsFuncSeq(plain, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if slices.Contains([]string{"a", "an", "the", "in", "of", "to", "for", "on"}, word) {
			continue
		}
		if slug != "" && len(slug)+len(word) >= longest {
			break
		}
		slug += "-" + word[:min(len(word), longest)]
	}
	if !strings.ContainsFunc(slug, unicode.IsLetter) {
		return "change-" + strings.TrimPrefix(agc.Fingerprint([]byte(title)), "sha256:")[:6]
	}
	return slug[1:]
}

// briefOf writes the brief for an intent, with the sections that the contract asks for.
func briefOf(in Draft, templates template.Set) []byte {
	var constraints []string
	for _, check := range in.Checks {
		constraints = append(constraints, "- This command must pass: "+code(check))
	}
	for _, entry := range in.Surface {
		constraints = append(constraints, "- The change may touch "+code(entry))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Intent Brief: %s\n", prose(titleOf(in.Intent)))
	for i, section := range templates.Get(template.IntentBrief).Required {
		body := "None stated."
		if i == 0 {
			body = prose(in.Intent)
		} else if artifact.Key(section) == "constraints" && len(constraints) > 0 {
			body = strings.Join(constraints, "\n")
		}
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", section, body)
	}
	return []byte(b.String())
}

// prose keeps a person's words from being read as a heading, a fence, a comment
// or a template's placeholder.
func prose(text string) string {
	lines := strings.Split(render.Safe(text), "\n")
	for i, line := range lines {
		spans := strings.Split(strings.TrimSpace(line), "`")
		for j := range spans {
			if j%2 == 0 || j == len(spans)-1 {
				spans[j] = strings.ReplaceAll(spans[j], "<", `\<`)
			}
		}
		line = strings.Join(spans, "`")
		for _, opening := range []string{"#", "```", "~~~", "=", "--", ">"} {
			if strings.HasPrefix(line, opening) {
				line = `\` + line
			}
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

func code(text string) string {
	text, fence := render.Line(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// workItemOf writes a patch run's one work item, with any key that the
// repository's contract adds.
func workItemOf(in Draft, title string, templates template.Set) []byte {
	list := func(texts ...string) *yaml.Node {
		node := yamldoc.List()
		for _, text := range texts {
			node.Content = append(node.Content, yamldoc.String(text))
		}
		return node
	}
	var tests []string
	for i := range in.Checks {
		tests = append(tests, fmt.Sprintf("AC1.%d", i+1))
	}
	if len(in.Surface) == 0 {
		in.Surface = []string{"."}
	}
	item := yamldoc.Mapping()
	add := func(key string, value *yaml.Node) {
		if yamldoc.Get(item, key) == nil {
			item.Content = append(item.Content, yamldoc.String(key), value)
		}
	}
	add("id", yamldoc.String("01-"+in.Slug))
	add("title", yamldoc.String(title))
	add("requirements", list())
	add("scope", yamldoc.String("Make the change that intent-brief.md asks for, and nothing else."))
	add("file_contact_surface", list(in.Surface...))
	add("acceptance_tests", list(append(tests, acceptance.Intent)...))
	add("depends_on", list())
	add("status", yamldoc.String(string(state.TaskPending)))
	for _, key := range append(slices.Clone(templates.Get(template.WorkItem).Keys), "notes") {
		add(key, yamldoc.String(""))
	}
	return yamldoc.Encode(item)
}

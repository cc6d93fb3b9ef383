package decision

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/markdown"
)

// plainTitle stands in for a title that the gate on artifacts does not take.
const plainTitle = "A requested change"

// titleOf returns an intent's first line with words in it, without the marks of
// a heading, list or quotation, and cut at a word if it is long.
func titleOf(intent string) string {
	const longest = 100
	lines := strings.Split(intent, "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		return strings.ContainsFunc(line, unicode.IsLetter) && !strings.HasPrefix(line, "```")
	})
	line := report.Line(lines[max(first, 0)])
	if mark, rest, ok := strings.Cut(line, " "); ok && strings.Trim(mark, "#>*-") == "" {
		line = rest
	}
	// A title becomes a commit's subject or, on a forge, a line of its body. There
	// these words would say that a run was decided, has landed or was reverted.
	if regexp.MustCompile(`^(((state|sweep)\(.*\)|Merge \S+|Stile-\w+): |Squashed from |This reverts commit )`).MatchString(line) {
		line = `"` + line + `"`
	}
	title := []rune(line)
	if len(title) <= longest {
		return string(title)
	}
	cut := string(title[:longest])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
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
	// Unicode does not take these letters apart.
	plain = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i").Replace(plain)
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

// briefOf writes the brief for an intent, with the sections that the contract
// asks for. The person's words stay as they are where they can. Where they would
// break the brief, or hide from its reader, they are escaped or else quoted whole.
func briefOf(in Draft, checker lint.Checker) (brief []byte) {
	sections := checker.Templates.Get(template.IntentBrief).Required
	if len(sections) == 0 {
		sections = []string{"Problem"}
	}
	text, title := report.Safe(in.Intent), report.Inline(in.title())
	forms := []string{text, "The request, as it was typed:\n\n" + report.Fenced(text)}
	if !strings.Contains(text, "\n") {
		forms[0] = report.Inline(text)
	} else if strings.Contains(text, "<") {
		forms = forms[1:]
	}
	for _, title := range []string{title, plainTitle} {
		for _, problem := range forms {
			brief = layOut(in, title, problem, sections)
			read := artifact.ParseBrief(brief)
			// The parser reads a no-break space as a plain one, which loses nothing.
			whole := len(read.Sections) == len(sections) && read.Sections[0].Body == markdown.Parse(problem).Source
			if in.Quote != nil {
				brief = append(brief, in.Quote.section()...)
			}
			if whole && !slices.ContainsFunc(checker.File(snapshot.BriefFile, brief), agc.Finding.Blocks) {
				return brief
			}
		}
	}
	return brief
}

func layOut(in Draft, title, problem string, sections []string) []byte {
	var constraints []string
	for _, command := range in.Checks {
		constraints = append(constraints, "- This command must pass: "+report.Code(command))
	}
	for _, entry := range in.Surface {
		constraints = append(constraints, "- The change may touch "+report.Code(entry))
	}
	brief := fmt.Appendf(nil, "# Intent Brief: %s\n", title)
	for i, section := range sections {
		body := "None stated."
		if i == 0 {
			body = problem
		} else if artifact.Key(section) == "constraints" && len(constraints) > 0 {
			body = strings.Join(constraints, "\n")
		}
		brief = fmt.Appendf(brief, "\n## %s\n\n%s\n", section, body)
	}
	return brief
}

package terse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/text/markdown"
)

// Ordinary prose has about nine articles in a hundred words, and terse text
// almost none. A short text is too small a sample to judge.
const (
	maxArticlesPer100 = 2
	minDensityWords   = 40
)

// Check lints text. It returns an error only for an unknown kind, or for text
// that is too large or too deeply nested to read.
func Check(text string, opts Options) (Report, error) {
	var err error
	if opts.Kind, err = ParseKind(string(cmp.Or(opts.Kind, Context))); err != nil {
		return Report{}, err
	}
	d, err := parse(plainLineEnds(text))
	if err != nil {
		return Report{}, err
	}
	c := &checker{document: d, Options: opts}
	if opts.Kind.dropsGrammar() {
		const bytesPerHit = 40 // in ordinary prose
		c.hits = make([]hit, 0, len(text)/bytesPerHit)
	}
	c.hideExempt()
	c.checkProse()
	c.checkNoise()
	c.checkUnclosed()
	if opts.Kind.Fields() != nil {
		c.checkShape()
	}
	if opts.Runtime {
		c.checkEscapes()
		c.checkPointers()
	}
	report := Report{Kind: opts.Kind, Words: c.words, Articles: c.articles, Tokens: Estimate(text)}
	c.checkTotals(report)
	report.Findings = d.findings(c.hits)
	report.Mechanical, report.Advisory = opts.Kind.Style()
	return report, nil
}

// checker is the state of one Check.
type checker struct {
	*document
	Options
	visible         string            // src, with what the profile exempts hidden
	embedded        []markdown.Inline // links and tags that stay visible
	quotations      quotations
	words, articles int
	hits            []hit
}

// report adds a hit. Most come in order or a sentence late, and putting those in
// their place at once leaves the sort of all hits nothing to do.
func (c *checker) report(offset int, rule Rule, excerpt string) {
	const lookBack = 64
	at := len(c.hits)
	for at > max(len(c.hits)-lookBack, 0) && c.hits[at-1].offset > offset {
		at--
	}
	if offset == whole {
		at = 0
	}
	if h := (hit{offset, rule, excerpt}); at == len(c.hits) {
		c.hits = append(c.hits, h)
	} else {
		c.hits = slices.Insert(c.hits, at, h)
	}
}

// hideExempt hides code spans, link targets and tags. The runtime profile hides
// only the code spans of a brief or a return, which carry exact errors.
func (c *checker) hideExempt() {
	visible := []byte(c.src)
	hideSpans := !c.Runtime || c.Kind.Fields() != nil
	for _, p := range c.passages {
		for _, run := range c.inlines(p) {
			if !c.Runtime || run.Kind == markdown.Code && hideSpans && (c.Kind != Return || !isSentence(c.text(run.Span))) {
				hide(visible, run.Span)
			} else {
				c.embedded = append(c.embedded, run)
			}
		}
	}
	c.visible = string(visible)
}

// isSentence reports whether a code span is prose in disguise: it has nothing
// but words, and is long or is punctuated as a sentence. An error or a command
// nearly always has a colon, a number, a path, a flag or a quoted name.
func isSentence(span string) bool {
	const fewest, long = 4, 8
	text := strings.TrimSpace(strings.Trim(span, "`"))
	words := strings.Fields(text)
	for _, word := range words {
		word = strings.TrimRight(word, ".,;!?")
		if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "'") ||
			strings.ContainsFunc(word, func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-—", r)
			}) {
			return false
		}
	}
	return len(words) >= long || len(words) >= fewest && strings.ContainsAny(text[len(text)-1:], ".!?")
}

func (c *checker) checkProse() {
	scan := proseScan{checker: c, lexicon: theLexicon(), dropsGrammar: c.Kind.dropsGrammar()}
	for _, p := range c.passages {
		if c.readsAsProse(p) {
			scan.passage(p.lines)
		}
	}
	for _, block := range c.code {
		// Indenting is no way out of the runtime profile. A fence is reported instead.
		if c.Runtime && block.fence == "" {
			scan.passage(block.lines)
		}
	}
}

func (c *checker) readsAsProse(p passage) bool {
	switch {
	case !c.Runtime:
		return !p.off && (p.class == prose || p.class == markup || p.class == table)
	case p.class == pointer:
		// The words of a path with spaces are no prose, but prose may pose as a path.
		path, _ := pointerPath(strings.TrimSpace(c.text(p.lines[0])))
		return !isPath(strings.ReplaceAll(path, " ", "_"))
	default:
		return true
	}
}

func (c *checker) checkUnclosed() {
	if c.offSince >= 0 {
		marker := strings.TrimSpace(c.content(c.lines[c.lineAt(c.offSince)]))
		c.report(c.offSince, UnclosedOff, marker+" has no "+strings.Replace(marker, ":off", ":on", 1))
	}
	for _, block := range c.code {
		if block.unclosed {
			c.report(block.start, UnclosedFence, block.fence+block.language+" has no closing "+block.fence)
		}
	}
}

func (c *checker) checkTotals(r Report) {
	if r.Words >= minDensityWords && 100*r.Articles > maxArticlesPer100*r.Words {
		c.report(whole, ArticleDensity, fmt.Sprintf("%.1f articles per 100 prose words (%d/%d), limit %d.0",
			100*float64(r.Articles)/float64(r.Words), r.Articles, r.Words, maxArticlesPer100))
	}
	if c.MaxWords > 0 && r.Words > c.MaxWords {
		c.report(whole, WordCeiling, fmt.Sprintf("%d prose words, limit %d", r.Words, c.MaxWords))
	}
	if c.MaxTokens > 0 && r.Tokens > c.MaxTokens {
		c.report(whole, TokenCeiling, fmt.Sprintf("%d estimated tokens, limit %d", r.Tokens, c.MaxTokens))
	}
}

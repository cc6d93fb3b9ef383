package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/tool/agentctx"
	"github.com/stile/stile/terse"
)

// shownPerRule is how many findings of one rule in one file the text format
// prints. Ordinary prose breaks the grammar rule hundreds of times.
const shownPerRule = 10

func (a *app) terseCheckCommand() *cobra.Command {
	var (
		opts                 terse.Options
		kindName, formatName string
	)
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Lint text that an agent will read",
		Long: `Lint files, the Markdown files below folders, or standard input for articles,
filler, hedges, noise and long sentences. Every kind but context also drops grammar
words, and a brief or a return must have its five fields. Exits 1 on any finding.

The last line names the style rules that were checked (mechanical) and those that
a pass says nothing about (advisory).`,
		Example: `  stile terse check --kind context AGENTS.md
  my-agent | stile terse check --kind return --runtime --format json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			if opts.Kind, err = terse.ParseKind(kindName); err != nil {
				return fault.Usagef("--kind: %w", err)
			}
			if opts.MaxWords < 0 || opts.MaxTokens < 0 {
				return fault.Usagef("--max-words and --max-tokens cannot be negative")
			}
			paths, err := a.tersePaths(args)
			if err != nil {
				return err
			}
			if format == report.Text {
				return a.lintForPeople(paths, opts)
			}
			return a.lintForPrograms(cmd.Context(), paths, opts, format)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kindName, "kind", string(terse.Message), "the `KIND` of text: message, brief, return or context")
	flags.BoolVar(&opts.Runtime, "runtime", false, "judge text that a program made, in which Markdown may hide nothing")
	flags.IntVar(&opts.MaxWords, "max-words", 0, "allow at most `N` words of prose in each input")
	flags.IntVar(&opts.MaxTokens, "max-tokens", 0, "allow at most `N` estimated tokens in each input")
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

// lintEach lints the inputs on every core, and calls done with the index of each.
func (a *app) lintEach(paths []string, opts terse.Options, done func(int, terseInput, terse.Report) error) error {
	lint := func(i int) error {
		in, err := a.readTerseInput(paths[i])
		if err != nil {
			return err
		}
		result, err := agentctx.Lint(string(in.text), opts)
		if err != nil {
			return fault.Usagef("%s: %w", in.name, err)
		}
		return done(i, in, result)
	}
	errs := make([]error, len(paths))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(paths); i = int(next.Add(1)) - 1 {
				errs[i] = lint(i)
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

// lintForPeople renders each file's findings while its text is at hand, and
// prints them in the order of the paths.
func (a *app) lintForPeople(paths []string, opts terse.Options) error {
	type page struct {
		bytes.Buffer
		findings, words, articles, tokens int
	}
	pages, color := make([]page, len(paths)), wantsColor(a.Out)
	err := a.lintEach(paths, opts, func(i int, in terseInput, result terse.Report) error {
		p := &pages[i]
		p.findings, p.words, p.articles, p.tokens = len(result.Findings), result.Words, result.Articles, result.Tokens
		counts := map[terse.Rule]int{}
		shown := slices.DeleteFunc(result.Findings, func(f terse.Finding) bool {
			counts[f.Rule]++
			return counts[f.Rule] > shownPerRule
		})
		if len(shown) == 0 {
			return nil
		}
		response := agc.Response{Findings: terse.AGC(in.name, shown)}
		err := report.Write(p, report.Text, response, report.Options{Source: func(string) []byte { return in.text }, Color: color})
		if more := p.findings - len(shown); more > 0 {
			fmt.Fprintf(p, "%s: %d more findings of these rules (--format json lists them)\n", report.Line(in.name), more)
		}
		return err
	})
	if err != nil {
		return err
	}
	var total page
	for i := range pages {
		p := &pages[i]
		if _, err := p.WriteTo(a.Out); err != nil {
			return err
		}
		total.findings, total.words = total.findings+p.findings, total.words+p.words
		total.articles, total.tokens = total.articles+p.articles, total.tokens+p.tokens
	}
	mechanical, advisory := opts.Kind.Style()
	fmt.Fprintf(a.Out, "%s inputs=%d findings=%d prose_words=%d articles=%d tokens_est=%d kind=%s mechanical_rules=%s advisory_rules=%s\n",
		passOrFail(total.findings), len(paths), total.findings, total.words, total.articles, total.tokens,
		opts.Kind, styleNumbers(mechanical), styleNumbers(advisory))
	if total.findings > 0 {
		return exitFindings
	}
	return nil
}

func styleNumbers(rules []terse.StyleRule) string {
	numbers := make([]string, len(rules))
	for i, rule := range rules {
		numbers[i] = strconv.Itoa(rule.Number)
	}
	return cmp.Or(strings.Join(numbers, ","), "none")
}

// lintForPrograms prints one response about all the inputs.
func (a *app) lintForPrograms(ctx context.Context, paths []string, opts terse.Options, format report.Format) error {
	findings := make([][]agc.Finding, len(paths))
	names, fingerprints := make([]string, len(paths)), make([]string, len(paths))
	err := a.lintEach(paths, opts, func(i int, in terseInput, result terse.Report) error {
		findings[i], names[i], fingerprints[i] = terse.AGC(in.name, result.Findings), in.name, agc.Fingerprint(in.text)
		return nil
	})
	if err != nil {
		return err
	}
	subject := agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: fingerprints[0], Scope: names}
	if len(paths) > 1 {
		subject.Fingerprint = agc.Fingerprint([]byte(strings.Join(fingerprints, "\n")))
	}
	return a.answerWith(format, agc.NewResponse(terse.Gate(), subject, opts.Coverage(), slices.Concat(findings...)), report.Options{FromTop: fromTop(ctx)}, "")
}

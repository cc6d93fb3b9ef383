package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/terse"
)

func (a *app) terseCommands() []*cobra.Command {
	cmd := parent("terse", "Lint, compare, tidy and measure text for agents",
		a.terseCheckCommand(), a.terseFloorCommand(), a.terseCompressCommand(), a.terseEstimateCommand())
	cmd.Aliases = []string{"caveman"}
	return []*cobra.Command{cmd}
}

func (a *app) terseFloorCommand() *cobra.Command {
	var formatName string
	cmd := &cobra.Command{
		Use:   "floor BEFORE AFTER",
		Short: "Report what a rewrite has lost",
		Long: `Report each code span, command, id, link, marker, number and identifier of BEFORE
that AFTER lacks, and any fall in the count of directives, negations or numbered
rules. One of the two files may be "-". Exits 1 if anything was lost.`,
		Example: "  git show HEAD:AGENTS.md | stile terse floor - AGENTS.md",
		Args:    needs(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			if args[0] == "-" && args[1] == "-" {
				return fault.Usagef(`only one of BEFORE and AFTER can be "-"`)
			}
			before, err := a.readTerseInput(args[0])
			if err != nil {
				return err
			}
			after, err := a.readTerseInput(args[1])
			if err != nil {
				return err
			}
			lost, err := terse.Floor(string(before.text), string(after.text))
			if err != nil {
				return fault.Usagef("%w", err)
			}
			subject := agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint(after.text), Scope: []string{before.name, after.name}}
			response := agc.NewResponse(terse.Gate(), subject, terse.FloorCoverage(), terse.AGC(before.name, lost))
			summary := fmt.Sprintf("%s -> %s: %s findings=%d", before.name, after.name, passOrFail(len(lost)), len(lost))
			return a.answerWith(format, response, report.Options{Source: func(string) []byte { return before.text }, FromTop: fromTop(cmd.Context())}, summary)
		},
	}
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

func (a *app) terseCompressCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compress [FILE]",
		Short: "Print text with the cleanups that cannot change meaning",
		Long: `Print FILE, or standard input, without terminal escape codes and surplus blanks,
and with repeated lines folded into one. No word is dropped or replaced, and the
result always passes "stile terse floor". FILE is not changed.`,
		Example: "  make test 2>&1 | stile terse compress",
		Args:    needs(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in, err := a.readTerseInput(append(args, "-")[0])
			if err != nil {
				return err
			}
			text, err := terse.Compress(string(in.text))
			if err != nil {
				return fault.Usagef("%s: %w", in.name, err)
			}
			_, err = io.WriteString(a.Out, text)
			return err
		},
	}
}

// textSize is what "terse estimate" says about one input, or about all.
type textSize struct {
	Path   string `json:"path,omitempty"`
	Bytes  int    `json:"bytes"`
	Lines  int    `json:"lines"`
	Tokens int    `json:"tokens_est"`
}

func (s textSize) String() string {
	return fmt.Sprintf("bytes=%d lines=%d tokens_est=%d", s.Bytes, s.Lines, s.Tokens)
}

func (a *app) terseEstimateCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "estimate [PATH...]",
		Short: "Estimate the tokens of text",
		Long: `Print the bytes, lines and estimated tokens (1.3 a word) of files, of the Markdown
files below folders, or of standard input.`,
		Example: "  stile terse estimate AGENTS.md .agents",
		RunE: func(_ *cobra.Command, args []string) error {
			paths, err := a.tersePaths(args)
			if err != nil {
				return err
			}
			var sizes struct {
				Inputs []textSize `json:"inputs"`
				Total  textSize   `json:"total"`
			}
			for _, path := range paths {
				in, err := a.readTerseInput(path)
				if err != nil {
					return err
				}
				text := string(in.text)
				size := textSize{Path: in.name, Bytes: in.size, Tokens: terse.Estimate(text)}
				for range strings.Lines(text) {
					size.Lines++
				}
				sizes.Inputs = append(sizes.Inputs, size)
				sizes.Total.Bytes += size.Bytes
				sizes.Total.Lines += size.Lines
				sizes.Total.Tokens += size.Tokens
			}
			if asJSON {
				return writeJSON(a.Out, sizes)
			}
			for _, size := range sizes.Inputs {
				fmt.Fprintf(a.Out, "%s: %s\n", report.Line(size.Path), size)
			}
			fmt.Fprintf(a.Out, "total: inputs=%d %s\n", len(paths), sizes.Total)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func passOrFail(findings int) string {
	if findings > 0 {
		return "FAIL"
	}
	return "PASS"
}

// answerText prints the response of a check on text, and for people a last line
// that sums it up.
func (a *app) answerText(format report.Format, response agc.Response, source func(path string) []byte, summary string) error {
	return a.answerWith(format, response, report.Options{Source: source}, summary)
}

// answerWith is answerText for files that were named from the current folder, whose options need FromTop.
func (a *app) answerWith(format report.Format, response agc.Response, options report.Options, summary string) error {
	options.Color = wantsColor(a.Out)
	if err := report.Write(a.Out, format, response, options); err != nil {
		return err
	}
	if format == report.Text {
		fmt.Fprintln(a.Out, report.Line(summary))
	}
	if response.Verdict.Stops() {
		return exitFindings
	}
	return nil
}

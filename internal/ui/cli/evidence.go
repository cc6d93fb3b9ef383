package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/report"
)

func (a *app) evidenceCommands() []*cobra.Command {
	var dir, pointer string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "evidence [FILE]",
		Short: "Keep long output in a file, and print a pointer to it",
		Long: `Read a file or standard input. Text within the register's evidence bounds is
printed as it is. Longer text is stored, and its first and last lines are printed
with a pointer to the whole:

  evidence: <path> sha256:<12 hex> lines:<n>

A SARIF log is always stored, and distilled to its counts and three gravest results.`,
		Example: `  go test ./... 2>&1 | stile evidence
  stile evidence lint.sarif --json
  stile evidence --verify 'evidence: .workingdir/evidence/0f3a9c41b27e.log sha256:0f3a9c41b27e lines:812'`,
		Args: needs(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("verify") {
				if len(args) > 0 {
					return fault.Usagef("--verify reads the file that its pointer names, and takes no other")
				}
				return a.verifyEvidence(pointer)
			}
			m, err := manifestHere(cmd.Context())
			if err != nil {
				return err
			}
			in, err := a.openEvidence(args)
			if err != nil {
				return err
			}
			defer in.Close()
			kept, err := evidence.Store{Dir: dir, Bounds: m.EvidenceBounds(), Source: evidence.SourcesIn(".")}.Keep(in)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(a.Out, kept)
			case isTerminal(a.Out):
				kept.Text = report.Safe(kept.Text)
			}
			_, err = io.WriteString(a.Out, kept.Text)
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", evidence.DefaultDir, "store evidence in `DIR`; git ignores one that this creates")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&pointer, "verify", "", "exit 0 only if the file that `POINTER` names is unchanged")
	return []*cobra.Command{cmd}
}

func (a *app) openEvidence(args []string) (io.ReadCloser, error) {
	switch {
	case len(args) == 0 && isTerminal(a.In):
		return nil, fault.Usagef("name a file, or pipe text in")
	case len(args) == 0 || args[0] == "-":
		return io.NopCloser(a.In), nil
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return nil, fault.Usagef("%s is a folder, not a file", args[0])
	}
	f, err := os.Open(args[0])
	if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	return f, nil
}

func (a *app) verifyEvidence(line string) error {
	pointer, err := evidence.Parse(line)
	if err != nil {
		return fault.Usagef("--verify: %w", err)
	}
	f, err := os.Open(filepath.FromSlash(pointer.Path))
	if err != nil {
		return fault.Refusedf("%w", err)
	}
	defer f.Close()
	switch same, err := pointer.Matches(f); {
	case err != nil:
		return err
	case !same:
		return fault.Refusedf("%s is not the file that the pointer was made from", pointer.Path)
	}
	fmt.Fprintf(a.Out, "%s matches its pointer\n", pointer.Path)
	return nil
}

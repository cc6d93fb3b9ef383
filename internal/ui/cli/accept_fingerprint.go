package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

func (a *app) acceptFingerprintCommand() *cobra.Command {
	var pins, dryRun bool
	cmd := &cobra.Command{
		Use:   "fingerprint CONTRACT",
		Short: "Bring a contract's fingerprint up to date",
		Long: `Compute the fingerprint of a contract's criteria, print it, and write it into the
file. No other byte changes. With --pins, first do the same for each domain, list
and file of cases that the contract pins.

Once others hold a contract, a change of fingerprint also needs a new revision number.`,
		Example: "  stile accept fingerprint contract.json --pins",
		Args:    needs(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			contract, format, err := a.readContract(args[0])
			if err != nil {
				return err
			}
			var read aac.ReadFunc
			if pins {
				read = func(path string) ([]byte, bool) {
					content, err := os.ReadFile(filepath.FromSlash(path))
					return content, err == nil
				}
			}
			refreshed, fingerprint, err := aac.Refresh(contract.Data, read)
			if err != nil {
				return fault.Usagef("%s: %w", contract.Name, err)
			}
			fmt.Fprintln(a.Out, fingerprint)
			if dryRun || args[0] == "-" || bytes.Equal(refreshed, contract.Data) {
				return nil
			}
			if err := textfile.Replace(args[0], format.Encode(refreshed), 0o644); err != nil {
				return err
			}
			fmt.Fprintf(a.Err, "updated %s\n", args[0])
			return nil
		},
	}
	cmd.Flags().BoolVar(&pins, "pins", false, "also refresh the fingerprints of pinned files")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the fingerprint and write nothing")
	return cmd
}

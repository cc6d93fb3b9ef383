package cli

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

func (a *app) acceptCommands() []*cobra.Command {
	return []*cobra.Command{a.proveCommand(), parent("accept", "Use an AAC contract outside a run",
		a.acceptRunCommand(), a.acceptFingerprintCommand(), a.acceptCICommand())}
}

// readContract returns a contract's text as UTF-8, and the form it was saved in.
func (a *app) readContract(path string) (agc.Document, textfile.Format, error) {
	read := textfile.Read
	if path == "-" {
		read = func(string) ([]byte, error) { return textfile.ReadAll(a.In) }
	}
	raw, err := read(path)
	if err != nil {
		return agc.Document{}, textfile.Format{}, fault.Usagef("%w", err)
	}
	text, format, err := textfile.Decode(raw)
	if err != nil {
		return agc.Document{}, format, fault.Usagef("%s: %w", path, err)
	}
	return agc.Document{Name: path, Data: text}, format, nil
}

const gateFlagUsage = "the `COMMAND` for a preview check that names none"

package cli

import "github.com/spf13/cobra"

// Programs returns the commands of stile and stile-fleet, to be documented and not run.
func Programs() []*cobra.Command {
	a := &app{}
	return []*cobra.Command{a.root(), a.fleetRoot(Fleet{})}
}

package cli

import "github.com/spf13/cobra"

func (a *app) setupCommands() []*cobra.Command {
	return []*cobra.Command{a.initCommand(), a.doctorCommand(), a.approversCommand()}
}

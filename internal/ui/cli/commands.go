package cli

import "github.com/spf13/cobra"

func (a *app) runCommands() []*cobra.Command {
	return []*cobra.Command{
		a.startCommand(),
		a.newCommand(),
		a.armCommand(),
		a.runCommand(),
	}
}

func (a *app) lookCommands() []*cobra.Command {
	return []*cobra.Command{
		a.statusCommand(),
		a.inboxCommand(),
		a.showCommand(),
		a.logCommand(),
	}
}

func (a *app) decideCommands() []*cobra.Command {
	return []*cobra.Command{
		a.approveCommand(),
		a.declineCommand(),
		a.resolveCommand(),
		a.tellCommand(),
		a.withdrawCommand(),
		a.editCommand(),
		a.sealCommand(),
		a.pauseCommand(),
		a.resumeCommand(),
		a.closeCommand(),
		a.reopenCommand(),
	}
}

func (a *app) finishCommands() []*cobra.Command {
	return []*cobra.Command{
		a.reviseCommand(),
		a.updateCommand(),
		a.checkoutCommand(),
		a.landCommand(),
		a.revertCommand(),
		a.tidyCommand(),
		a.prCommand(),
		a.syncCommand(),
	}
}

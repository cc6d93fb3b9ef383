package cli

import "github.com/spf13/cobra"

func (a *app) choreCommands() []*cobra.Command { return []*cobra.Command{a.metricsCommand()} }

package cli

import "github.com/spf13/cobra"

func (a *app) acceptCommands() []*cobra.Command { return nil }

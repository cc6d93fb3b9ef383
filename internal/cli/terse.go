package cli

import "github.com/spf13/cobra"

func (a *app) terseCommands() []*cobra.Command { return nil }

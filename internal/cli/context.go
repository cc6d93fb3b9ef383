package cli

import "github.com/spf13/cobra"

func (a *app) contextCommands() []*cobra.Command { return nil }

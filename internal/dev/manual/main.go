// Manual writes the man pages and shell completions of a release:
//
//	go run ./internal/dev/manual DIR VERSION
//
// Its test keeps docs/commands.md true to the commands, and rewrites it with
//
//	go test ./internal/dev/manual -update
//
// It is a program of its own so that stile links no generator.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/stile/stile/internal/ui/cli"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: manual DIR VERSION")
		os.Exit(2)
	}
	for _, program := range cli.Programs() {
		if err := write(program, os.Args[1], os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, "manual:", err)
			os.Exit(1)
		}
	}
}

func write(program *cobra.Command, dir, version string) error {
	man, completions := filepath.Join(dir, "man", "man1"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777)); err != nil {
		return err
	}
	name := program.Name()
	err := errors.Join(
		program.GenBashCompletionFileV2(filepath.Join(completions, name+".bash"), true),
		program.GenZshCompletionFile(filepath.Join(completions, "_"+name)),
		program.GenFishCompletionFile(filepath.Join(completions, name+".fish"), true),
		program.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, name+".ps1")),
	)
	// The generator reads help as Markdown, and would drop <slug> as a tag.
	for cmd := range documented(program) {
		cmd.DisableAutoGenTag, cmd.Long = true, escape(cmd.Long)
	}
	return errors.Join(err, doc.GenManTree(program, &doc.GenManHeader{Section: "1", Source: "Stile " + version, Manual: "Stile Manual"}, man))
}

package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/ui/cli"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const preamble = `# Commands

<!-- Generated from the commands by "go test ./internal/dev/manual -update". -->

Results go to standard output and progress to standard error. Every command takes ` + "`-C DIR`" + `, to run as if started there, and ` + "`--help`. `stile completion SHELL`" + ` prints a completion script.

| Exit code | Meaning |
|---|---|
| 0 | fine |
| 1 | findings, or a refused decision |
| 2 | usage or bad configuration |
| 3 | an internal or I/O fault |
| 8 | waiting for a person |
`

// reference returns the text of docs/commands.md.
func reference() string {
	var contents, pages strings.Builder
	for _, program := range cli.Programs() {
		for _, group := range append(program.Groups(), &cobra.Group{Title: program.Name()}) {
			heading := fmt.Sprintf("\n| %s | |\n|---|---|\n", strings.TrimSuffix(group.Title, ":"))
			for _, top := range program.Commands() {
				if top.GroupID != group.ID || !top.IsAvailableCommand() {
					continue
				}
				fmt.Fprintf(&contents, "%s| [%s](#%s) | %s |\n", heading, top.Name(), strings.ReplaceAll(top.CommandPath(), " ", "-"), escape(top.Short))
				heading = ""
				for cmd := range documented(top) {
					pages.WriteString(page(cmd))
				}
			}
		}
	}
	return preamble + contents.String() + pages.String()
}

func page(cmd *cobra.Command) string {
	level := strings.Repeat("#", len(strings.Fields(cmd.CommandPath())))
	text := fmt.Sprintf("\n%s %s\n\n", level, cmd.CommandPath())
	if !cmd.HasSubCommands() {
		usage := strings.TrimRight(cmd.Parent().CommandPath()+" "+cmd.Use+"\n"+cmd.NonInheritedFlags().FlagUsages(), "\n")
		text += "```text\n" + usage + "\n```\n\n"
	}
	text += escape(cmp.Or(cmd.Long, cmd.Short+".")) + "\n"
	if len(cmd.Aliases) > 0 {
		text += "\nAlso named `" + strings.Join(cmd.Aliases, "`, `") + "`.\n"
	}
	if cmd.Example != "" {
		text += "\n```sh" + strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n") + "\n```\n"
	}
	return text
}

func TestTheReferenceIsCurrent(t *testing.T) {
	const file = "../../../docs/commands.md"
	want := reference()
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Errorf(`docs/commands.md is out of date (%v); run "go test ./internal/dev/manual -update"`, err)
	}
}

func TestEveryCommandHasAManPage(t *testing.T) {
	dir := t.TempDir()
	for _, program := range cli.Programs() {
		program.Long += "\n\nA run is runs/<slug>."
		if err := write(program, dir, "v1.2.3"); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{
		"man/man1/stile.1":              "runs/<slug>",
		"man/man1/stile-terse-check.1":  "--max-words",
		"man/man1/stile-fleet-worker.1": "Stile v1.2.3",
		"completions/stile.bash":        "complete -o default -F __start_stile stile",
		"completions/_stile-fleet":      "#compdef stile-fleet",
	} {
		if got, err := os.ReadFile(filepath.Join(dir, file)); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q (%v)", file, want, err)
		}
	}
}

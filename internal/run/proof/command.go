package proof

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/run/acceptance"
)

// commandLine is what can be told of a check by reading it.
type commandLine struct {
	// onlyLooks says that it does nothing but look at files, as grep does, so it has no tests.
	onlyLooks bool
	// scripts are the files that it runs for their exit code, or that configure its
	// runner. A program whose output it examines is not among them: that is the code under test.
	scripts []string
	// operands are the words that it passes to programs.
	operands []string

	readFile func(string) []byte // of the base; nil for a file that is not there
	seen     map[string]bool
}

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// read reads a command, and the scripts that it leads to on the base.
func (c *comparison) read(command acceptance.Command) commandLine {
	line := commandLine{onlyLooks: true, seen: map[string]bool{}, readFile: func(file string) []byte {
		content, _ := c.repo.ReadFile(c.agreed.id, file)
		return content
	}}
	file, err := syntax.NewParser().Parse(strings.NewReader(command.Run), "")
	if err != nil {
		return commandLine{}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			args := wordsOf(call)
			line.onlyLooks = line.onlyLooks && !slices.Contains(args, "-exec") && isOneOf(args[0], "[ test grep rg cat head tail wc ls find sed awk jq git echo printf true false : cd exit")
			line.operands = append(line.operands, args[1:]...)
		}
		return true
	})
	line.walk(command.Run, ".", func(args []string) bool {
		// In a criterion, "./tool --flag" is most likely the tool being tried.
		return command.ID == acceptance.Regression || len(args) == 1 || soundsLikeCheck(args)
	})
	return line
}

func soundsLikeCheck(args []string) bool {
	return slices.ContainsFunc(tokens(strings.Join(args, " ")), func(word string) bool {
		return strings.Contains(word, "test") || strings.Contains(word, "check") || isOneOf(word, "ci lint verify validate spec specs assert smoke e2e unit suite")
	})
}

// walk notes the scripts whose exit code decides that of some shell text, if
// counts accepts the script with its arguments.
func (l *commandLine) walk(text, dir string, counts func(args []string) bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || l.seen[dir+"\x00"+text] {
		return
	}
	l.seen[dir+"\x00"+text] = true
	var visit func(node syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.BinaryCmd:
			last, ok := node.Y.Cmd.(*syntax.CallExpr)
			if node.Op == syntax.Pipe && (!ok || len(last.Args) == 0 || !isOneOf(last.Args[0].Lit(), "tee cat head tail")) {
				syntax.Walk(node.Y, visit)
				return false
			}
		case *syntax.CallExpr:
			if args := wordsOf(node); len(args) == 2 && args[0] == "cd" {
				dir = path.Join(dir, args[1])
			} else {
				l.call(args, dir, counts)
			}
		}
		return true
	}
	syntax.Walk(file, visit)
}

// call follows one simple command to the script that it runs, if it runs one.
func (l *commandLine) call(args []string, dir string, counts func([]string) bool) {
	for len(args) > 0 && (isOneOf(args[0], "env exec command time nice timeout npx cross-env xvfb-run uv poetry pipenv bundle run") ||
		strings.Contains(args[0], "=") || strings.Trim(args[0], "0123456789sm") == "") {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	flags := 1
	for flags < len(args) && strings.HasPrefix(args[flags], "-") {
		flags++
	}
	options, operands := args[1:flags], args[flags:]
	l.noteSettings(args, dir)
	switch program := strings.TrimRight(path.Base(args[0]), "0123456789."); {
	case isOneOf(program, "sh bash dash zsh") && slices.Contains(options, "-c") && len(operands) > 0:
		l.walk(operands[0], dir, counts)
	case isOneOf(program, "sh bash dash zsh source python node ruby perl php tsx ts-node deno") || args[0] == ".":
		// With these options the file is only read.
		if !slices.ContainsFunc(options, func(option string) bool { return isOneOf(option, "-m -n -c --check") }) {
			l.script(operands, dir, counts)
		}
	case isOneOf(program, "npm pnpm yarn bun"):
		l.packageScript(operands, dir)
	case program == "make":
		for line := range strings.Lines(string(l.readFile(path.Join(dir, "Makefile")))) {
			if recipe, ok := strings.CutPrefix(line, "\t"); ok {
				l.walk(strings.TrimLeft(recipe, "@-+"), dir, soundsLikeCheck)
			}
		}
	case strings.Contains(args[0], "/"):
		l.script(args, dir, counts)
	}
}

// noteSettings notes the files that a test runner's options have it load before the tests.
func (l *commandLine) noteSettings(args []string, dir string) {
	if !slices.ContainsFunc(args, func(arg string) bool {
		return isOneOf(path.Base(arg), "jest vitest mocha pytest ava rspec phpunit --test")
	}) {
		return
	}
	for i, arg := range args {
		option, file, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			file = args[i+1]
		}
		if isOneOf(option, "-c --config --config-file --configuration -r --require --import --file --bootstrap --setupFiles --setupFilesAfterEnv --globalSetup") {
			file = path.Join(dir, file)
			l.scripts = append(l.scripts, file)
			if path.Ext(file) == "" {
				l.scripts = append(l.scripts, file+".js")
			}
		}
	}
}

func (l *commandLine) script(args []string, dir string, counts func([]string) bool) {
	if len(args) == 0 {
		return
	}
	file, text := path.Join(dir, args[0]), []byte(nil)
	if isShell(file) {
		text = l.readFile(file)
	}
	runsTests := regexp.MustCompile(`\b(tests?/|(go|cargo|npm|pnpm|yarn|make|dotnet) test\b|(pytest|unittest|vitest|jest|mocha)\b)`)
	if counts(args) || runsTests.Match(withoutComments(text)) {
		l.scripts = append(l.scripts, file)
		l.walk(string(text), dir, soundsLikeCheck)
	}
}

func isShell(file string) bool { return isOneOf(path.Ext(file), ".sh .bash") || path.Ext(file) == "" }

func (l *commandLine) packageScript(args []string, dir string) {
	var manifest struct{ Scripts map[string]string }
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return isOneOf(arg, "run run-script") || strings.HasPrefix(arg, "-") })
	if len(args) == 0 || json.Unmarshal(l.readFile(path.Join(dir, "package.json")), &manifest) != nil {
		return
	}
	l.walk(manifest.Scripts[args[0]], dir, func(script []string) bool { return soundsLikeCheck(append(args[:1:1], script...)) })
	l.walk(manifest.Scripts["pre"+args[0]]+"\n"+manifest.Scripts["post"+args[0]], dir, soundsLikeCheck)
}

// wordsOf returns a command's words without their quotes. An expansion counts for nothing.
func wordsOf(call *syntax.CallExpr) []string {
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		syntax.Walk(arg, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Lit:
				args[i] += node.Value
			case *syntax.SglQuoted:
				args[i] += node.Value
			case *syntax.ParamExp, *syntax.CmdSubst:
				return false
			}
			return true
		})
	}
	return args
}

// concerns returns the edits that can bear on what the command tests. A script
// that the base lacks is not one: the command cannot be tried without it.
func (l commandLine) concerns(all []edit) []edit {
	var edits []edit
	for _, e := range all {
		if slices.Contains(l.scripts, e.path) {
			if e.isNew() {
				continue
			}
			if e.kind == testrun.Code || isShell(e.path) {
				e.kind = testrun.Config
			}
		}
		if e.kind != testrun.Code {
			edits = append(edits, e)
		}
	}
	return edits
}

// selectsAdded reports whether the command names a test, file or target that only the edits bring.
func (l commandLine) selectsAdded(edits []edit) bool {
	identifiers := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	var before, after []string
	for _, e := range edits {
		if slices.Contains(l.scripts, e.path) && e.runsTests() {
			return false
		}
		if after = append(after, e.path, string(e.after)); !e.isNew() {
			before = append(before, e.path, string(e.before))
		}
	}
	was, now := strings.Join(before, "\n"), strings.Join(after, "\n")
	return slices.ContainsFunc(identifiers(strings.Join(l.operands, " ")), func(word string) bool {
		return len(word) > 2 && !isOneOf(word, "test tests run check") && strings.Contains(now, word) && !strings.Contains(was, word)
	})
}

// tokens splits a text into its words, in lower case.
func tokens(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

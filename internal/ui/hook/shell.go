package hook

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one simple command of a shell line. The line is read as an agent
// ordinarily writes one, and nothing in it is expanded: this catches a mistake,
// and is no defence against a trick.
type command struct {
	words   []string
	outputs []string // files that it is redirected to
}

// splitCommands returns the commands of a line, those in substitutions too. As
// a shell runs nothing after a syntax error, it stops at one.
func splitCommands(line string) []command {
	var commands []command
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			break
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			if s, ok := node.(*syntax.Stmt); ok {
				commands = append(commands, commandOf(line, s))
			}
			return true
		})
	}
	return commands
}

func commandOf(line string, s *syntax.Stmt) command {
	var c command
	for _, r := range s.Redirs {
		if slices.Contains([]string{">", ">>", ">|", "&>", "&>>"}, r.Op.String()) {
			c.outputs = append(c.outputs, unquoted(line, r.Word))
		}
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok {
		return c
	}
	// What comes before the program's name says nothing about what it does.
	wrappers := []string{"env", "command", "exec", "sudo", "nohup"}
	for _, arg := range call.Args {
		word := unquoted(line, arg)
		if len(c.words) > 0 || !slices.Contains(wrappers, word) && !strings.Contains(word, "=") {
			c.words = append(c.words, word)
		}
	}
	return c
}

// unquoted returns a word without its quotes. An expansion stays as it was typed.
func unquoted(line string, w *syntax.Word) string {
	var word strings.Builder
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(strings.NewReplacer(`\\`, `\`, `\`, "").Replace(part.Value))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(strings.TrimSuffix(line[part.Left.Offset()+1:part.End().Offset()], `"`))
		default:
			word.WriteString(line[part.Pos().Offset():part.End().Offset()])
		}
	}
	return word.String()
}

func (c command) program() string {
	if len(c.words) == 0 {
		return ""
	}
	return strings.TrimSuffix(path.Base(c.words[0]), ".exe")
}

// operands returns the arguments that are not flags, nor the value of -C.
func (c command) operands() []string {
	var operands []string
	for i := 1; i < len(c.words); i++ {
		if word := c.words[i]; word == "-C" || word == "--directory" {
			i++
		} else if !strings.HasPrefix(word, "-") {
			operands = append(operands, word)
		}
	}
	return operands
}

// written lists the files that the command plainly writes or removes.
func (c command) written() []string {
	inPlace := slices.ContainsFunc(c.words, func(w string) bool {
		return strings.HasPrefix(w, "-i") || w == "-pi" || w == "-Ei" || w == "--in-place" || w == "--inplace"
	})
	operands := c.operands()
	switch c.program() {
	case "tee", "rm", "mv", "truncate":
	case "cp":
		operands = operands[max(len(operands)-1, 0):]
	case "sed", "perl", "yq":
		if !inPlace {
			return c.outputs
		}
	default:
		return c.outputs
	}
	return append(operands, c.outputs...)
}

// maxDir stops a line of endless cd commands from costing quadratic time.
const maxDir = 4096

// shellTargets lists the files that commands write, relative to where the first starts.
func shellTargets(commands []command) []string {
	var targets []string
	dir := ""
	for _, c := range commands {
		if operands := c.operands(); c.program() == "cd" && len(operands) == 1 && len(dir) < maxDir {
			dir = within(dir, operands[0])
		}
		for _, file := range c.written() {
			targets = append(targets, within(dir, file))
		}
	}
	return targets
}

// decisionIn returns the first of Stile's commands that only a person may give, or "".
func decisionIn(commands []command) string {
	decisions := []string{"approve", "decline", "resolve", "resolve-escalation", "resume", "revise", "close", "reopen", "tell", "withdraw", "seal"}
	for _, c := range commands {
		asksHelp := slices.Contains(c.words, "--help") || slices.Contains(c.words, "-h")
		operands := c.operands()
		if c.program() != "stile" || asksHelp || len(operands) == 0 {
			continue
		}
		if slices.Contains(decisions, operands[0]) {
			return "stile " + operands[0]
		}
		if operands[0] == "sync" && slices.ContainsFunc(c.words, func(word string) bool { return strings.HasPrefix(word, "--take") }) {
			return "stile sync --take"
		}
	}
	return ""
}

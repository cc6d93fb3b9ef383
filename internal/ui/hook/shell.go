package hook

import (
	"path"
	"slices"
	"strings"
)

// command is one simple command of a shell line. The line is read as an agent
// ordinarily writes one, and nothing in it is expanded: this catches a mistake,
// and is no defence against a trick.
type command struct {
	words   []string
	outputs []string // files that it is redirected to
}

// splitter cuts a shell line into commands.
type splitter struct {
	rest     string
	commands []command
	current  command
	word     strings.Builder
	inWord   bool
	operator string   // the redirection that the next word belongs to
	heredocs []string // the words that end those which start on the next line
}

func splitCommands(line string) []command {
	s := &splitter{rest: line}
	for s.rest != "" {
		s.step()
	}
	s.endCommand()
	return s.commands
}

func (s *splitter) step() {
	first := s.rest[:1]
	s.rest = s.rest[1:]
	switch first {
	case "'", `"`:
		s.quoted(first[0])
	case `\`:
		escaped := s.rest[:min(1, len(s.rest))]
		if s.rest = s.rest[len(escaped):]; escaped != "\n" {
			s.add(escaped)
		}
	case " ", "\t", "\r":
		s.endWord()
	case "\n":
		s.endCommand()
		s.skipHeredocs()
	case ";", "&", "|", "(", ")", "`":
		s.endCommand()
	case "<", ">":
		s.endWord()
		after := strings.TrimLeft(s.rest, first+"&|")
		s.operator, s.rest = first+s.rest[:len(s.rest)-len(after)], after
	case "#":
		if s.inWord {
			s.add(first)
		} else {
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.rest = s.rest[len(comment):]
		}
	default:
		s.add(first)
	}
}

func (s *splitter) add(text string) {
	s.word.WriteString(text)
	s.inWord = true
}

func (s *splitter) quoted(quote byte) {
	end := 0
	for end < len(s.rest) && s.rest[end] != quote {
		if quote == '"' && s.rest[end] == '\\' {
			end++
		}
		end++
	}
	s.add(s.rest[:min(end, len(s.rest))])
	s.rest = s.rest[min(end+1, len(s.rest)):]
}

func (s *splitter) endWord() {
	if !s.inWord {
		return
	}
	switch word := s.word.String(); s.operator {
	case "":
		s.current.words = append(s.current.words, word)
	case ">", ">>", ">|":
		s.current.outputs = append(s.current.outputs, word)
	case "<<":
		s.heredocs = append(s.heredocs, strings.TrimPrefix(word, "-"))
	}
	s.word.Reset()
	s.inWord, s.operator = false, ""
}

func (s *splitter) endCommand() {
	s.endWord()
	// What comes before the program's name says nothing about what it does.
	wrappers := []string{"env", "command", "exec", "sudo", "time", "nohup", "{", "!", "if", "then", "else", "do"}
	for w := s.current.words; len(w) > 0 && (slices.Contains(wrappers, w[0]) || strings.Contains(w[0], "=")); w = w[1:] {
		s.current.words = w[1:]
	}
	s.commands, s.current = append(s.commands, s.current), command{}
}

func (s *splitter) skipHeredocs() {
	for len(s.heredocs) > 0 && s.rest != "" {
		var line string
		if line, s.rest, _ = strings.Cut(s.rest, "\n"); strings.TrimSpace(line) == s.heredocs[0] {
			s.heredocs = s.heredocs[1:]
		}
	}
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
	decisions := []string{"approve", "decline", "resolve", "resolve-escalation", "resume", "revise", "close", "reopen"}
	for _, c := range commands {
		asksHelp := slices.Contains(c.words, "--help") || slices.Contains(c.words, "-h")
		if operands := c.operands(); c.program() == "stile" && !asksHelp && len(operands) > 0 && slices.Contains(decisions, operands[0]) {
			return "stile " + operands[0]
		}
	}
	return ""
}

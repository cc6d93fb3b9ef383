package terse

import "strings"

// addCode takes a block's commands (F2), or its identifiers (F10) and numbers (F9).
func (v *inventory) addCode(block codeBlock, uncommented []byte) {
	syntax := syntaxOf(block.language)
	stripper := commentStripper{syntax: syntax}
	continued := false
	for _, s := range block.lines {
		source := v.text(s)
		code := stripper.strip(source)
		copy(uncommented[s.Start:], code)
		command, prompted := strings.CutPrefix(strings.TrimSpace(source), "$ ")
		command = strings.TrimSpace(command)
		v.hold(CommandLost, command)
		for _, name := range identifiers(code) {
			v.hold(CodeTokenLost, name)
		}
		switch {
		case syntax.content == diagram || strings.TrimSpace(code) == "":
			continued = false
		case syntax.content == script || syntax.content == session && (prompted || continued):
			v.owe(CommandLost, command, s.Start)
			continued = strings.HasSuffix(command, `\`)
		default:
			for at, name := range identifiers(code) {
				v.owe(CodeTokenLost, name, s.Start+at)
			}
			v.oweNumbers(code, s.Start)
		}
	}
}

// content is what the lines of a code block are.
type content uint8

const (
	program content = iota // source code, data or output
	script                 // a command on each line
	session                // commands after "$ ", and their output
	diagram
)

// syntax is what the floor knows of a language.
type syntax struct {
	content     content
	line        []string // openers of a comment that runs to the end of its line
	open, close string   // of a block comment
}

func syntaxOf(language string) syntax {
	switch language {
	case "", "bash", "sh", "shell", "zsh", "ksh", "csh", "fish":
		return syntax{content: script, line: []string{"#"}}
	case "powershell", "pwsh", "ps1":
		return syntax{script, []string{"#"}, "<#", "#>"}
	case "cmd", "bat", "batch":
		return syntax{content: script, line: []string{"::", "rem ", "@rem "}}
	case "console", "shell-session", "terminal":
		return syntax{content: session}
	case "mermaid":
		return syntax{content: diagram}
	case "go", "golang", "c", "h", "cpp", "c++", "cc", "cs", "csharp", "java", "kt", "kotlin", "scala", "groovy", "swift", "dart", "zig",
		"rs", "rust", "js", "javascript", "jsx", "mjs", "ts", "typescript", "tsx", "jsonc", "json5", "proto", "protobuf", "scss", "less":
		return syntax{program, []string{"//"}, "/*", "*/"}
	case "php", "hcl", "tf", "terraform":
		return syntax{program, []string{"//", "#"}, "/*", "*/"}
	case "css":
		return syntax{program, nil, "/*", "*/"}
	case "yaml", "yml", "toml", "py", "python", "rb", "ruby", "pl", "perl", "r", "make", "makefile", "cmake", "dockerfile", "docker",
		"nix", "elixir", "graphql", "conf", "env", "dotenv", "gitignore":
		return syntax{line: []string{"#"}}
	case "ini":
		return syntax{line: []string{"#", ";"}}
	case "sql":
		return syntax{program, []string{"--"}, "/*", "*/"}
	case "lua", "hs", "haskell":
		return syntax{line: []string{"--"}}
	case "html", "xml", "svg", "vue", "md", "markdown":
		return syntax{program, nil, "<!--", "-->"}
	default:
		return syntax{}
	}
}

// commentStripper blanks the comments of a block, line after line.
type commentStripper struct {
	syntax
	inBlock bool
}

// strip returns a line of the same length, with spaces for its comments.
func (c *commentStripper) strip(line string) string {
	out := []byte(line)
	var quote byte
	for at := 0; at < len(line); {
		n, isComment := 1, true
		switch rest := line[at:]; {
		case c.inBlock && strings.HasPrefix(rest, c.close):
			n, c.inBlock = len(c.close), false
		case c.inBlock:
		case quote == 0 && c.open != "" && strings.HasPrefix(rest, c.open):
			n, c.inBlock = len(c.open), true
		case quote == 0 && c.opensLineComment(line, at):
			n = len(rest)
		default:
			isComment = false
			switch b := rest[0]; {
			case b == '\\':
				n = 2
			case b == quote:
				quote = 0
			case quote == 0 && (b == '"' || b == '`' || b == '\'' && (at == 0 || !isWordByte(line[at-1]))):
				quote = b
			}
		}
		for i := at; isComment && i < at+n; i++ {
			out[i] = ' '
		}
		at += n
	}
	return string(out)
}

func (c *commentStripper) opensLineComment(line string, at int) bool {
	for _, opener := range c.line {
		if end := at + len(opener); end <= len(line) && strings.EqualFold(line[at:end], opener) {
			return at == 0 || isBlank(line[at-1]) || opener == "//" && line[at-1] != ':'
		}
	}
	return false
}

package web

import (
	"regexp"
	"strings"
	"sync"
)

var commandLineWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"stile [a-z]+[^"]*"|\B--[a-z][a-z-]*`)
})

// reword names the page's controls where a refusal names a command or a flag.
// What only the command line can do stays, and so does anything below the first
// line, which is a program's output.
func reword(refusal string) string {
	first, rest, more := strings.Cut(refusal, "\n")
	first = commandLineWords().ReplaceAllStringFunc(first, func(found string) string {
		name := found
		if command, ok := strings.CutPrefix(strings.Trim(found, `"`), "stile "); ok && !strings.HasSuffix(command, "--diff") {
			name, _, _ = strings.Cut(command, " ")
		}
		if control, ok := controls[name]; ok {
			return control
		}
		return found
	})
	if more {
		return first + "\n" + rest
	}
	return first
}

// controls maps commands and flags to what stands for them on the pages.
var controls = map[string]string{
	"arm": "“Arm”", "edit": "“Edit”", "reopen": "“Reopen”", "resume": "“Resume”", "revise": "“Send back”", "update": "“Update”",
	"tell": "“Tell”", "land": "“Land”", "inbox": "the inbox", "status": "the portfolio", "show": "its page",

	"--answer": "the answer", "--disposition": "the disposition", "--profile": "the profile", "--to": "“Back to”", "--packet": "the packet",
	"--base": "“Base”", "--brief": "a whole brief", "--budget": "“Budget”", "--budget-jobs": "“Job limit”", "--check": "each check",
	"--comment": "a comment", "--note": "“Note”", "--reason": "“Note”", "--slug": "“Slug”", "--surface": "“Surface”", "--task": "a choice of tasks",
}

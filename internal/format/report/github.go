package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/stile/stile/agc"
)

// writeGitHub prints workflow commands, which GitHub shows as annotations.
// Escaping keeps each on one line, so a finding's text cannot issue a command.
// The message repeats the place, since the log shows nothing but the message.
func writeGitHub(w io.Writer, findings []agc.Finding, opts Options) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	commands := [...]string{levelBlocking: "error", levelAdvisory: "warning", levelRepaired: "notice"}
	for _, f := range findings {
		at := agc.ParseLocation(f.Location)
		at.Path = opts.FromTop(at.Path)
		fmt.Fprintf(w, "::%s file=%s", commands[levelOf(f)], property.Replace(Safe(at.Path)))
		if at.Line > 0 {
			fmt.Fprintf(w, ",line=%d", at.Line)
		}
		if at.Col > 0 {
			fmt.Fprintf(w, ",col=%d", at.Col)
		}
		fmt.Fprintf(w, ",title=%s::%s\n", property.Replace(Safe(f.Class)), message.Replace(Safe(place(at.String(), at)+": "+fullMessage(f))))
	}
}

// fullMessage is a finding for formats that have one field for all its words.
func fullMessage(f agc.Finding) string {
	return strings.Join(append([]string{f.What}, advice(f)...), "\n")
}

package runner

import (
	"fmt"
	"io"
	"strings"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/text/words"
)

const (
	maxLogLine = 2000
	maxSummary = 300
)

// logLine writes one line, if there is a log. A log that cannot be written must
// not cost a paid job, so errors are dropped.
func logLine(log io.Writer, line string) {
	if log != nil {
		fmt.Fprintln(log, strings.TrimRight(report.Safe(words.Clip(line, maxLogLine)), " "))
	}
}

func (t *transcript) log(line string) { logLine(t.req.Log, line) }

func (t *transcript) logText(text string) {
	for line := range strings.Lines(text) {
		t.log(strings.TrimRight(line, "\r\n"))
	}
}

func (t *transcript) warn(message string) { t.log("! " + oneLine(message)) }

// complained records a line that is no event. The last one explains an exit,
// unless an earlier one named an error: usage hints often follow it.
func (t *transcript) complained(line []byte) {
	text := oneLine(string(line))
	if text == "" {
		return
	}
	t.log(string(line))
	if line[0] == ' ' || line[0] == '\t' { // the detail of an earlier line, such as a stack frame
		return
	}
	if namesError(text) || !namesError(t.complaint) {
		t.complaint = text
	}
}

func namesError(text string) bool {
	return strings.Contains(strings.ToLower(text), "error") || faultOfText(text) != ""
}

// oneLine makes an agent's text fit for a status line or a ledger.
func oneLine(text string) string {
	text = strings.Join(strings.Fields(report.Safe(words.Clip(text, maxLogLine))), " ")
	return words.Clip(text, maxSummary)
}

package runner

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/format/report"
)

const (
	maxLogLine = 2000
	maxSummary = 300
)

// log writes one line. A log that cannot be written must not cost a paid job,
// so errors are dropped.
func (t *transcript) log(line string) {
	if t.req.Log != nil {
		fmt.Fprintln(t.req.Log, strings.TrimRight(report.Safe(clip(line, maxLogLine)), " "))
	}
}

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
	text = strings.Join(strings.Fields(report.Safe(clip(text, maxLogLine))), " ")
	return clip(text, maxSummary)
}

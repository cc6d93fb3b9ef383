package runner

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// errSessionGone means that a session cannot be continued, and that trying cost nothing.
var errSessionGone = errors.New("the session is gone")

// A cumulative adapter's program reports the usage of a whole session, earlier
// turns included. What those used is read from the program's own file of the
// session, because a turn that was cut short reported nothing.
type cumulative interface {
	savedUsage(req Request, session string) (total Usage, found bool)
}

// usageBefore returns what a program will report as used before the request
// began. A session for which that is unknown is not continued: its earlier turns
// would be charged again.
func usageBefore(req Request, p program) (Usage, error) {
	if req.Resume == nil || len(req.ACP) > 0 {
		return Usage{}, nil
	}
	if !plainID(req.Resume.Session) {
		return Usage{}, errSessionGone
	}
	c, ok := p.adapter.(cumulative)
	if !ok {
		return Usage{}, nil
	}
	total, found := c.savedUsage(req, req.Resume.Session)
	if !found {
		return Usage{}, errSessionGone
	}
	return total, nil
}

// plainID reports whether a session's id is safe as an argument and in a file's name.
func plainID(id string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return id != "" && id[0] != '-' && strings.Trim(id, plain) == ""
}

// sessionUsed records the total of the whole session.
func (t *transcript) sessionUsed(total Usage) {
	t.totalled = true
	t.used(total.since(t.before))
}

// recoverUsage finds the usage of a program that ended without reporting it.
func (t *transcript) recoverUsage() {
	c, ok := t.prog.adapter.(cumulative)
	if !ok || t.totalled || !t.started || !plainID(t.session) {
		return
	}
	// A program that was killed outright may have saved nothing of this turn.
	if total, found := c.savedUsage(t.req, t.session); found && total.TokensIn > t.before.TokensIn {
		t.sessionUsed(total)
	}
}

// lostSession reports whether an attempt to resume came to nothing, for a reason
// that a new session may not meet. Each program words a missing or damaged
// session in its own way, so this is any early end that no provider explains.
func (t *transcript) lostSession(result Result) bool {
	return result.Resumed && !result.Started && result.Fault == FaultOther && t.outage.refusals == 0
}

// records yields each line of the JSON Lines file under dir that matches the
// pattern. A line of another shape is skipped.
func records[Record any](dir, pattern string) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		if len(matches) != 1 {
			return
		}
		path := filepath.Join(dir, matches[0])
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait for ever
			return
		}
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		more := true
		lines := &lineWriter{emit: func(line []byte, _ bool) {
			var record Record
			if more && json.Unmarshal(line, &record) == nil {
				more = yield(record)
			}
		}}
		_, _ = io.Copy(lines, file) // what was read before an error stands
		lines.flush()
	}
}

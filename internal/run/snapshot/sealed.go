package snapshot

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/format/state"
)

// sealing returns the decision that last fixed the standing commands, or nil.
func (s *Snapshot) sealing() *Decision {
	return s.Last(func(d Decision) bool { return d.Gate == state.G1 && d.Doubt == "" && seals(d) })
}

// Waiver returns the answer by which the run goes on without a regression check, or nil.
func (s *Snapshot) Waiver() *Decision {
	if d := s.sealing(); d != nil && d.Answer == state.Waive {
		return d
	}
	return nil
}

// Regression returns the command of the regression check, or "" if the run has none.
func (s *Snapshot) Regression() string {
	if s.Waiver() != nil {
		return ""
	}
	return s.Sealed.Test
}

// Drift says in a clause how the manifest's commands differ from those that G1
// sealed, and which command seals them anew. It returns "" if there is nothing to seal.
func (s *Snapshot) Drift() string {
	if s.Sealed == s.Offered || s.Landed() || s.State.Phase == state.PhaseClosed || s.Gate(state.G1).Status != Approved {
		return ""
	}
	return fmt.Sprintf(`in stile.yaml %s; "stile seal %s" has the run use that`, strings.Join(s.Sealed.Changes(s.Offered), ", and "), s.Run.Slug)
}

// Changes describes each command that differs, as in "setup is now `npm ci` (G1 sealed none)".
func (c Commands) Changes(now Commands) []string {
	show := func(command string) string {
		if command == "" {
			return "none"
		}
		return "`" + command + "`"
	}
	var changes []string
	for _, key := range []struct{ name, was, now string }{{"test", c.Test, now.Test}, {"setup", c.Setup, now.Setup}} {
		if key.was != key.now {
			changes = append(changes, fmt.Sprintf("%s is now %s (G1 sealed %s)", key.name, show(key.now), show(key.was)))
		}
	}
	return changes
}

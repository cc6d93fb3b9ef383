package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/textfile"
)

// memory is what one session's hook calls tell each other. Losing it loses only a count.
type memory struct {
	// Attempts counts the refusals in a row, by what was refused.
	Attempts map[string]int `json:"attempts,omitempty"`
	// Written lists the artifacts written in this turn.
	Written []string `json:"written,omitempty"`
	// Code identifies a run's code as it was when the turn started.
	Code string `json:"code,omitempty"`
	// Builders holds the contracts that builders were dispatched with: each reference, by fingerprint.
	Builders map[string]string `json:"builders,omitempty"`
}

// forgetAfter is how long a session's memory outlasts its last change.
const forgetAfter = 7 * 24 * time.Hour

// memoryFile returns where the session's memory is kept.
func (c call) memoryFile() (string, error) {
	name := strings.TrimPrefix(agc.Fingerprint([]byte(c.Session)), "sha256:") + ".json"
	if co, ok := checkoutOf(c.Dir); ok {
		return filepath.Join(co.gitDir, "stile", "sessions", name), nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "stile", "sessions", name), err
}

func (c call) recall() memory {
	m := memory{Attempts: map[string]int{}, Builders: map[string]string{}}
	if file, err := c.memoryFile(); err == nil {
		raw, _ := textfile.Read(file)
		_ = json.Unmarshal(raw, &m) // a missing or torn file is an empty memory
	}
	return m
}

// remember changes the session's memory. Hooks of parallel tool calls take turns.
func (c call) remember(change func(*memory)) error {
	file, err := c.memoryFile()
	dir := filepath.Dir(file)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	lock := flock.New(dir + ".lock")
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return fmt.Errorf("keep the session's attempts: %w", err)
	}
	defer lock.Close()
	forgetOld(dir)
	m := c.recall()
	change(&m)
	raw, _ := json.Marshal(m) // strings and numbers always encode
	return textfile.Replace(file, raw, 0o644)
}

func forgetOld(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > forgetAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // a later call tries again
		}
	}
}

// attempt answers one attempt at something, and escalates the one that spends
// the budget. If it cannot count, it fails rather than block for ever.
func (c call) attempt(what string, findings []agc.Finding) (answer, error) {
	key, blocked := c.AgentID+" "+what, agc.Decide(findings).Stops()
	n := c.recall().Attempts[key] + 1
	spent := blocked && n >= agc.DefaultBudget
	if spent {
		findings = slices.Insert(findings, 0, breach(classBudget, filepath.ToSlash(what), fmt.Sprintf("Still blocked after %d attempts. Stop and report to person.", n),
			agc.Remedy{Kind: agc.RemedyDecide, Ask: "person driving this session", Options: []string{"give new directions", "mend by hand"}}))
	}
	a := c.respond(findings)
	a.Attempt.N = n
	if !blocked && n == 1 {
		return a, nil
	}
	return a, c.remember(func(m *memory) {
		if m.Attempts[key] = n; spent || !blocked {
			delete(m.Attempts, key)
		}
	})
}

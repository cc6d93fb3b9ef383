package job

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/runner"
)

// Live is a job that is running.
type Live struct {
	ID      string       `json:"id"`
	Role    state.Role   `json:"role,omitempty"` // "" for checks
	Runner  string       `json:"runner,omitempty"`
	Started time.Time    `json:"started"`
	Usage   runner.Usage `json:"usage,omitzero"` // so far
}

func (s Spec) live() Live {
	live := Live{ID: s.ID, Started: time.Now()}
	if s.Agent != nil {
		live.Role, live.Runner = s.Agent.Role, s.Agent.Runner
	}
	return live
}

// Running lists, by id, the jobs that any process is running in a repository,
// and after them those that it has a [Mirror] of.
func Running(repo *git.Repo) []Live {
	var running []Live
	for _, parent := range []string{claimsDir(repo), mirrorsDir(repo)} {
		for _, id := range idsIn(parent, "") {
			dir := filepath.Join(parent, url.QueryEscape(id))
			live, started := readLive(dir)
			if started && isLocked(filepath.Join(dir, lockFile)) && !slices.ContainsFunc(running, func(l Live) bool { return l.ID == id }) {
				live.ID = id
				running = append(running, live)
			}
		}
	}
	return running
}

func isLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// readLive reads a claim's folder. The file's presence says that the job started,
// even if a power cut has emptied it.
func readLive(dir string) (live Live, started bool) {
	text, err := os.ReadFile(filepath.Join(dir, liveFile))
	_ = json.Unmarshal(text, &live)
	return live, !errors.Is(err, fs.ErrNotExist)
}

func (c *claim) publish(live Live) error {
	text, err := json.Marshal(live)
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.path(liveFile+".new"), text, 0o600); err != nil {
		return err
	}
	return os.Rename(c.path(liveFile+".new"), c.path(liveFile))
}

package job

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/runner"
	"github.com/stile/stile/internal/state"
)

// Live is a job that is running.
type Live struct {
	ID      string       `json:"id"`
	Role    state.Role   `json:"role,omitempty"` // "" for checks
	Runner  string       `json:"runner,omitempty"`
	Started time.Time    `json:"started"`
	Usage   runner.Usage `json:"usage,omitzero"` // so far
}

// Running lists, by id, the jobs that any process is running in a repository.
func Running(repo *git.Repo) []Live {
	var running []Live
	for _, id := range idsIn(claimsDir(repo), "") {
		dir := claimDir(repo, id)
		if live, started := readLive(dir); started && isLocked(filepath.Join(dir, lockFile)) {
			live.ID = id
			running = append(running, live)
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

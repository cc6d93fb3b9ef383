package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/host/git"
)

// claim is the sole right, among all processes, to run or finish one job. It is a
// lock that the system drops when its holder dies, in a folder which says how far
// the job has come.
type claim struct {
	repo *git.Repo
	id   string
	dir  string
	lock *flock.Flock
	// room is the outcome's file. It stays open, as the repository may be moved during the job.
	room *os.File
}

const (
	lockFile    = "lock"
	liveFile    = "live.json"    // there from a job's start until its result is stored
	outcomeFile = "outcome.json" // the result but for the agent's files, once the work is over
)

// ErrRunning is wrapped by what cannot be done to a job while it runs.
var ErrRunning = errors.New("the job is running in another process")

func claimDir(repo *git.Repo, id string) string {
	return filepath.Join(claimsDir(repo), url.QueryEscape(id))
}

// idsIn returns the jobs that have an entry, with that suffix, in a folder.
func idsIn(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir) // without the folder there are none
	var ids []string
	for _, entry := range entries {
		if id, err := url.QueryUnescape(strings.TrimSuffix(entry.Name(), suffix)); err == nil && checkID(id) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// awaitClaim waits for a job's claim. It tries once even if ctx has ended.
func awaitClaim(ctx context.Context, repo *git.Repo, id string) (*claim, error) {
	return (&claim{repo: repo, id: id, dir: claimDir(repo, id)}).await(ctx)
}

func (c *claim) await(ctx context.Context) (*claim, error) {
	if err := checkID(c.id); err != nil {
		return nil, err
	}
	if err := c.repo.CheckPresent(); err != nil {
		return nil, err
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if ok, err := c.tryLock(); ok || err != nil {
			return c, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// idleClaim returns the claim of a job that nobody runs, else ErrRunning. It waits
// a little, as [Running] holds a lock for an instant to test it.
func idleClaim(ctx context.Context, repo *git.Repo, id string) (*claim, error) {
	brief, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	c, err := awaitClaim(brief, repo, id)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = ErrRunning
	}
	return c, err
}

// tryLock allows for the last holder deleting the folder at any moment.
func (c *claim) tryLock() (ok bool, err error) {
	c.lock = flock.New(c.path(lockFile))
	if err = os.MkdirAll(c.dir, 0o700); err == nil {
		ok, err = c.lock.TryLock()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if !ok {
		return false, err
	}
	locked, _ := c.lock.Stat()
	if named, _ := os.Stat(c.path(lockFile)); os.SameFile(locked, named) {
		return true, nil
	}
	return false, c.lock.Unlock()
}

// release gives up the claim, and deletes its folder if that has nothing to say.
func (c *claim) release() {
	_ = c.room.Close()
	if _, err := os.Stat(c.path(liveFile)); errors.Is(err, fs.ErrNotExist) {
		// The lock goes last, for then the folder is the next holder's.
		for _, name := range []string{outcomeFile, liveFile + ".new", lockFile, "."} {
			_ = os.Remove(c.path(name))
		}
	}
	_ = c.lock.Unlock()
}

func (c *claim) path(name string) string { return filepath.Join(c.dir, name) }

// begin marks the job as started. It sets room aside for the outcome, so that a
// disk which fills up during the job does not lose what was paid for.
func (c *claim) begin(live Live) (err error) {
	if c.room, err = os.OpenFile(c.path(outcomeFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return err
	}
	if _, err := c.room.WriteAt(bytes.Repeat([]byte{'\n'}, 64<<10), 0); err != nil {
		return err
	}
	return c.publish(live)
}

// end forgets that the job was started.
func (c *claim) end() error { return os.RemoveAll(c.path(liveFile)) }

func (c *claim) saveOutcome(result Result) error { return json.NewEncoder(c.room).Encode(result) }

// outcome returns what saveOutcome wrote, if it wrote all of it.
func (c *claim) outcome() (result Result, ok bool) {
	text, err := os.ReadFile(c.path(outcomeFile))
	return result, err == nil && json.Unmarshal(text, &result) == nil
}

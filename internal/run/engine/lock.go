package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/host/git"
)

// ErrBusy is wrapped when the repository has an engine already.
var ErrBusy = errors.New("another engine is running in this repository")

// ErrLocked is returned by [Lock] while another process holds the lock.
var ErrLocked = errors.New("locked")

const lockName = "engine"

func lockPath(repo *git.Repo, name string) string {
	return filepath.Join(repo.StileDir(), name+".lock")
}

// Lock takes one of the repository's locks. The system drops it when the process dies.
func Lock(ctx context.Context, repo *git.Repo, name string) (release func(), err error) {
	if err := os.MkdirAll(repo.StileDir(), 0o777); err != nil {
		return nil, err
	}
	// [Alive] and a schedule hold a lock for an instant, so one refusal proves nothing.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	file := flock.New(lockPath(repo, name))
	switch ok, err := file.TryLockContext(patience, 20*time.Millisecond); {
	case ok:
		return func() { file.Close() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case patience.Err() == nil:
		return nil, err
	}
	return nil, ErrLocked
}

// Alive reports whether an engine is running in the repository.
func Alive(repo *git.Repo) bool {
	file := flock.New(lockPath(repo, lockName), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

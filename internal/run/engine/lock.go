package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// ErrBusy is wrapped when the repository has an engine already.
var ErrBusy = errors.New("another engine is running in this repository")

func lockPath(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "engine.lock") }

// lock claims the repository. The system drops the claim when the process dies.
func lock(ctx context.Context, repo *git.Repo) (release func(), err error) {
	if err := os.MkdirAll(repo.StileDir(), 0o777); err != nil {
		return nil, err
	}
	// Alive holds the lock for an instant, so one refusal proves nothing.
	patience, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	file := flock.New(lockPath(repo))
	switch ok, err := file.TryLockContext(patience, 20*time.Millisecond); {
	case ok:
		return func() { file.Close() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case patience.Err() == nil:
		return nil, err
	}
	return nil, fault.Refusedf(`%w; "stile status" shows what it is doing`, ErrBusy)
}

// Alive reports whether an engine is running in the repository.
func Alive(repo *git.Repo) bool {
	file := flock.New(lockPath(repo), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

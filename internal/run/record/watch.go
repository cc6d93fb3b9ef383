package record

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watch reports, until ctx ends, that some branch may have moved. A burst of
// changes is one report. Where the system cannot watch files it reports every
// few seconds instead.
func (s *Store) Watch(ctx context.Context) <-chan struct{} {
	const settle, poll = 25 * time.Millisecond, 5 * time.Second
	changes := make(chan struct{}, 1)
	var events <-chan fsnotify.Event
	var faults <-chan error
	var tick <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		events, faults, err = watcher.Events, watcher.Errors, s.watchRefs(watcher)
	}
	if err != nil {
		tick = time.Tick(poll)
	}
	go func() {
		if watcher != nil {
			defer watcher.Close()
		}
		var quiet <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case event := <-events:
				if quiet == nil && s.movesRef(event.Name) {
					quiet = time.After(settle)
				}
			case <-faults: //nolint:errcheck // whatever it was, a change may have been missed
				quiet = time.After(settle)
			case <-tick:
				quiet = time.After(0)
			case <-quiet:
				// Git makes and removes the folders of refs as it goes.
				if quiet = nil; watcher != nil {
					_ = s.watchRefs(watcher)
				}
				select {
				case changes <- struct{}{}:
				default:
				}
			}
		}
	}()
	return changes
}

func (s *Store) movesRef(path string) bool {
	if filepath.Dir(path) == s.Repo.CommonDir {
		return filepath.Base(path) == "packed-refs"
	}
	return !strings.HasSuffix(path, ".lock")
}

// watchRefs watches each folder on the way to a run's branch, here and on the remote.
func (s *Store) watchRefs(watcher *fsnotify.Watcher) error {
	if err := watcher.Add(s.Repo.CommonDir); err != nil {
		return err
	}
	for _, ref := range []string{"reftable/", localRefs + s.Layout.BranchPrefix, remoteRefs + s.Layout.BranchPrefix} {
		for dir := filepath.Dir(filepath.FromSlash(ref + "x")); dir != "."; dir = filepath.Dir(dir) {
			if err := watcher.Add(filepath.Join(s.Repo.CommonDir, dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

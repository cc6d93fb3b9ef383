package proof

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/textfile"
)

// keepFor bounds the age of a cached outcome, since tools are upgraded and
// services change in ways that no tree shows.
const keepFor = 24 * time.Hour

func cacheDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "proof") }

func hexOf(digest string) string { return strings.TrimPrefix(digest, "sha256:") }

// cacheFiles returns where an outcome is kept for this occasion, and where for all.
func (p *Prover) cacheFiles(key string) (own, shared string) {
	name := func(digest string) string { return filepath.Join(cacheDir(p.Store.Repo), hexOf(digest)+".json") }
	return name(record.Digest(key, p.Occasion)), name(key)
}

// cached returns the outcome that is known for a key.
func (p *Prover) cached(key string) (outcome, bool) {
	own, shared := p.cacheFiles(key)
	for _, file := range []string{own, shared} {
		var o outcome
		if data, err := os.ReadFile(file); err == nil && !expired(file) && json.Unmarshal(data, &o) == nil {
			return o, true
		}
	}
	return outcome{}, false
}

// cache keeps an outcome. One that its tests do not explain may be the machine's
// fault, and is not shared. A write that fails only costs another run.
func (p *Prover) cache(key string, o outcome) {
	data, err := json.Marshal(o)
	if err != nil || o.SetupFailed {
		return
	}
	old, _ := filepath.Glob(filepath.Join(cacheDir(p.Store.Repo), "*.json"))
	for _, file := range old {
		if expired(file) {
			_ = os.Remove(file)
		}
	}
	own, shared := p.cacheFiles(key)
	if o.explained() {
		_ = textfile.Replace(shared, data, 0o600)
	}
	if !o.green() || o.Alone {
		_ = textfile.Replace(own, data, 0o600)
	}
}

func expired(file string) bool {
	info, err := os.Stat(file)
	return err != nil || time.Since(info.ModTime()) > keepFor
}

// takeTurn waits until a check may run in the repository: beside any others, or
// alone. Whoever waits holds the queue, so that later checks cannot starve it.
func takeTurn(ctx context.Context, repo *git.Repo, alone bool) (release func(), err error) {
	const poll = 10 * time.Millisecond
	dir := cacheDir(repo)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	queue, running := flock.New(filepath.Join(dir, "queue.lock")), flock.New(filepath.Join(dir, "running.lock"))
	if _, err := queue.TryLockContext(ctx, poll); err != nil {
		return nil, err
	}
	defer queue.Close()
	take := running.TryRLockContext
	if alone {
		take = running.TryLockContext
	}
	_, err = take(ctx, poll)
	return func() { _ = running.Close() }, err
}

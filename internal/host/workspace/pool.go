package workspace

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

// slot is a locked place in the pool. What Stile must be able to trust about it
// lies in the real repository's git directory, which a sandbox protects.
type slot struct {
	repo    *git.Repo
	records string // the files named below and the scratch git directory
	files   string // what a job can write
	lock    *flock.Flock
}

const (
	lockFile     = "lock"
	requestFile  = "request.json" // the last owner's
	heldFile     = "held"         // there until the owner releases the slot, so also after a crash
	preparedFile = "prepared"
	filesFile    = "files" // holds the path of slot.files
)

func poolDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "workspaces") }

// acquire takes a released slot that was prepared in the same way, or makes one.
func acquire(repo *git.Repo, request Request) (_ *slot, reused bool, err error) {
	recipe := digest(append([]string{request.Setup}, request.Copy...)...)[:6]
	usable := func(s *slot) bool {
		return strings.HasPrefix(filepath.Base(s.records), recipe) && !s.held() && isRealDir(s.files)
	}
	if request.Prefer != "" {
		for s := range idle(repo, func(s *slot) bool { return s.files == filepath.Dir(request.Prefer) && usable(s) }) {
			return s, true, s.hold(request)
		}
	}
	for s := range idle(repo, usable) {
		return s, true, s.hold(request)
	}
	// A name is never used twice: a git that outlived a crash may still be
	// writing under the old one.
	name := recipe + strings.ToLower(rand.Text()[:8])
	s := &slot{repo: repo, records: filepath.Join(poolDir(repo), name)}
	if err := os.MkdirAll(s.records, 0o700); err != nil {
		return nil, false, err
	}
	s.lock = flock.New(s.path(lockFile))
	err = s.lock.Lock()
	if err == nil {
		s.files, err = makeFilesDir(repo, s.records)
	}
	if err == nil {
		err = os.WriteFile(s.path(filesFile), []byte(s.files), 0o600)
	}
	if err != nil {
		return nil, false, errors.Join(err, s.destroy())
	}
	return s, false, s.hold(request)
}

// idle yields, locked, each wanted slot that no live process has.
func idle(repo *git.Repo, wanted func(*slot) bool) iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		entries, _ := os.ReadDir(poolDir(repo)) // without the folder there are none
		for _, entry := range entries {
			s := &slot{repo: repo, records: filepath.Join(poolDir(repo), entry.Name())}
			s.lock = flock.New(s.path(lockFile), flock.SetFlag(os.O_RDONLY))
			// A copy of the repository comes with the original's records, and must
			// not touch the original's files.
			if files, err := os.ReadFile(s.path(filesFile)); err == nil && claimFiles(string(files), s.records) {
				s.files = string(files)
			}
			// Locking a slot only to look would hide it from the one who wants it.
			if !wanted(s) {
				continue
			}
			if ok, _ := s.lock.TryLock(); !ok {
				continue
			}
			if !wanted(s) {
				s.unlock()
			} else if !yield(s) {
				return
			}
		}
	}
}

// Drop deletes each workspace not in use for which unwanted is true. It is told
// the last owner, and whether that left or died without releasing it. What is
// known of workspaces whose files have vanished goes too.
func Drop(repo *git.Repo, unwanted func(owner string, held bool) bool) error {
	var errs []error
	for s := range idle(repo, func(s *slot) bool {
		owner := s.request().Owner
		return owner != "" && !isRealDir(s.files) || unwanted(owner, s.held())
	}) {
		errs = append(errs, s.destroy())
	}
	return errors.Join(errs...)
}

func (s *slot) path(name string) string { return filepath.Join(s.records, name) }

// hold marks the slot as the owner's. If it cannot, the slot is destroyed.
func (s *slot) hold(request Request) error {
	text, err := json.Marshal(request)
	if err == nil {
		err = errors.Join(textfile.Replace(s.path(requestFile), text, 0o600), os.WriteFile(s.path(heldFile), nil, 0o600))
	}
	if err != nil {
		return errors.Join(err, s.destroy())
	}
	return nil
}

func (s *slot) held() bool {
	_, err := os.Lstat(s.path(heldFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// request returns the last owner's request, or zero if there was none.
func (s *slot) request() (request Request) {
	if text, err := os.ReadFile(s.path(requestFile)); err == nil {
		_ = json.Unmarshal(text, &request)
	}
	return request
}

func (s *slot) unlock() { _ = s.lock.Unlock() } // closing the file unlocks it whatever else fails

func (s *slot) release() error {
	defer s.unlock()
	s.unpin()
	return os.Remove(s.path(heldFile))
}

func (s *slot) destroy() error {
	s.unpin()
	err := removeAll(s.files)
	s.unlock()
	return errors.Join(err, removeAll(s.records))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

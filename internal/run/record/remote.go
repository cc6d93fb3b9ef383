package record

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// ErrUnreachable is wrapped when the remote does not answer.
var ErrUnreachable = errors.New(Remote + " is unreachable")

const networkTimeout = 2 * time.Minute

// Sync fetches the runs and the default branch, after which the store is worth
// a [Store.Reload]. Without push it touches no network.
func (s *Store) Sync(ctx context.Context) error {
	if !s.Manifest.Push {
		return nil
	}
	// The default branch is named by a pattern, since git refuses to fetch a
	// plain name that the remote does not have yet.
	return s.Fetch(ctx, s.Layout.BranchPrefix+"*", s.Default.Name+"*", RecordBranch+"*")
}

// Fetch brings the remote's branches of the given names or patterns up to date.
func (s *Store) Fetch(ctx context.Context, branches ...string) error {
	refspecs := make([]string, len(branches))
	for i, branch := range branches {
		refspecs[i] = Tracking(branch)
	}
	return s.FetchRefs(ctx, refspecs...)
}

// Tracking returns the refspec that fetches a branch, or a pattern of them.
func Tracking(branch string) string { return "+" + localRefs + branch + ":" + remoteRefs + branch }

// FetchRefs fetches refspecs, and deletes here the refs of theirs that the remote lacks.
func (s *Store) FetchRefs(ctx context.Context, refspecs ...string) error {
	_, err := s.network(ctx, append([]string{
		"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", Remote,
	}, refspecs...)...)
	return s.unreachable(ctx, err)
}

// RemoteRefs returns the names of the remote's refs below a prefix.
func (s *Store) RemoteRefs(ctx context.Context, prefix string) ([]string, error) {
	listing, err := s.network(ctx, "ls-remote", "--refs", Remote, prefix+"*")
	var names []string
	for field := range strings.FieldsSeq(string(listing)) {
		if strings.HasPrefix(field, prefix) {
			names = append(names, field)
		}
	}
	return names, s.unreachable(ctx, err)
}

// PushRefs pushes refspecs. An error may be a refusal or an outage; a fetch tells which.
func (s *Store) PushRefs(ctx context.Context, refspecs ...string) error {
	report, err := s.network(ctx, append([]string{"push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", Remote}, refspecs...)...)
	if err != nil {
		return fmt.Errorf("%w %s", err, bytes.Join(bytes.Fields(report), []byte(" ")))
	}
	return nil
}

// unreachable explains why the remote could not be read.
func (s *Store) unreachable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	if url, configErr := s.Repo.Config(ctx, "remote."+Remote+".url"); url == "" && configErr == nil {
		return fault.Usagef(`"push: true" and the fleet need a remote named %s; add one with "git remote add %[1]s URL"`, Remote)
	}
	if failed, ok := errors.AsType[*git.Error](err); ok {
		// What follows is the same advice whatever the cause.
		if cause, _, _ := strings.Cut(failed.Stderr, "fatal: Could not read from remote"); cause != "" {
			err = &git.Error{Command: failed.Command, Code: failed.Code, Stderr: cause}
		}
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

// Push fast-forwards a branch on the remote. It never forces: if the remote
// has moved on, the error wraps [ErrMoved] and the new tip has been fetched.
func (s *Store) Push(ctx context.Context, branch, commit string) error {
	before, err := s.Repo.Lookup(remoteRefs + branch)
	if err != nil {
		return err
	}
	pushErr := s.PushRefs(ctx, commit+":"+localRefs+branch)
	if pushErr == nil {
		// A clone of one branch has no rule by which git would note this itself.
		if now, err := s.Repo.Lookup(remoteRefs + branch); err != nil || now != before || now == commit {
			return err
		}
		if err := s.Repo.UpdateRef(ctx, remoteRefs+branch, commit, before); !errors.Is(err, ErrMoved) {
			return err
		}
		return nil
	}
	if err := s.Fetch(ctx, branch+"*"); err != nil {
		return err
	}
	return s.rejection(ctx, branch, commit, before, pushErr)
}

// rejection finds out why a push failed, from where the remote's branch is now.
func (s *Store) rejection(ctx context.Context, branch, commit, before string, cause error) error {
	now, err := s.Repo.Lookup(remoteRefs + branch)
	if err != nil {
		return err
	}
	if now != "" {
		// The answer may have been lost after the remote took the commit.
		if arrived, err := s.Repo.IsAncestor(ctx, commit, now); err != nil || arrived {
			return err
		}
		forward, err := s.Repo.IsAncestor(ctx, now, commit)
		if err != nil {
			return err
		}
		tip, err := s.Tip(ctx, branch)
		switch {
		case err != nil:
			return err
		case !forward && (now != before || tip == now):
			return fmt.Errorf("%s/%s: %w", Remote, branch, ErrMoved)
		case !forward:
			return diverged(branch)
		}
	}
	return fault.Refusedf("%s did not accept %s: %w", Remote, branch, cause)
}

func diverged(branch string) error {
	return fault.Refusedf("%s and %s/%[1]s have diverged; rebase yours on theirs or merge it, as Stile never forces a push", branch, Remote)
}

// Divergence returns a warning for each run whose branch here and on the remote
// each have commits of their own. Such a run is read from here, and takes no write.
func (s *Store) Divergence(ctx context.Context) ([]string, error) {
	runs, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, run := range runs {
		if run.Commit != run.Local || run.Remote == "" || run.Remote == run.Local {
			continue
		}
		if ahead, err := s.Repo.IsAncestor(ctx, run.Remote, run.Local); err != nil {
			return nil, err
		} else if !ahead {
			warnings = append(warnings, diverged(run.Branch).Error())
		}
	}
	return warnings, nil
}

// network runs a git command that calls the remote. It tries again where another
// fetch or push was in its way, at either end.
func (s *Store) network(ctx context.Context, args ...string) (out []byte, err error) {
	const tries = 5
	limited, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	for range tries {
		if out, err = s.Repo.Exec(limited, git.Cmd{Args: args, Interactive: true}); !contended(err) {
			break
		}
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("git %s: no answer in %s", args[0], networkTimeout)
	}
	return out, err
}

func contended(err error) bool {
	failed, ok := errors.AsType[*git.Error](err)
	return ok && slices.ContainsFunc([]string{"cannot lock ref", ".lock': File exists", "incorrect old value"},
		func(sign string) bool { return strings.Contains(failed.Stderr, sign) })
}

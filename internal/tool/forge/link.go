// Package forge takes a run from an issue to a merged pull request, and brings
// what people say there back to it. A review on the forge is never a gate decision.
package forge

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/forge/api"
)

// codePrefix starts the name of a branch that holds a run's code alone. It is not
// the runs' own prefix, as a branch under that is read as the run itself.
const codePrefix = "stile-pr/"

// link ties this clone to the repository that a run's pull request is in.
type link struct {
	store   *record.Store
	remote  string          // origin, unless the pull request comes from a fork
	repo    *api.Repository // that remote's
	origin  string          // the path of origin's repository, where the branch is pushed
	secrets *secret.Set
}

// remoteKey is where git's settings keep the remote that a run's pull request goes to.
func remoteKey(run record.Run) string { return "branch." + run.Branch + ".stilePullRemote" }

// openLink connects to the given remote, else to the one that the run was proposed
// to before, else to origin. It never picks another by itself: that may be public
// where origin is not.
func openLink(ctx context.Context, store *record.Store, slug, remote string) (*link, error) {
	if err := decision.RefuseJob(ctx, store); err != nil {
		return nil, err
	}
	run, err := store.Find(ctx, slug)
	if err != nil {
		return nil, err
	}
	before, err := store.Repo.Config(ctx, remoteKey(run))
	if err != nil {
		return nil, err
	}
	origin, err := connect(ctx, store, record.Remote)
	if err != nil {
		return nil, err
	}
	l := &link{store: store, remote: cmp.Or(remote, before, record.Remote), repo: origin, origin: origin.Path}
	pushed, err := connect(ctx, store, record.Remote, "--push")
	switch {
	case err != nil:
		return nil, err
	case pushed.Site != origin.Site || !strings.EqualFold(pushed.Path, origin.Path):
		return nil, fault.Usagef(`%s fetches from %s and pushes to %s; make it the second alone, add a remote for the first, and name that with "stile pr %s --to"`,
			record.Remote, origin.Path, pushed.Path, slug)
	case l.fork():
		if l.repo, err = connect(ctx, store, l.remote); err != nil {
			return nil, err
		}
		if l.repo.Site != origin.Site {
			return nil, fault.Usagef("%s is on %s and %s is on %s, so neither is a fork of the other", record.Remote, origin.Site, l.remote, l.repo.Site)
		}
	}
	l.secrets = secretsOf(store, l.repo)
	return l, l.repo.NeedToken()
}

func (l *link) fork() bool { return l.remote != record.Remote }

// connect returns the repository behind a remote. Options are those of "git remote get-url".
func connect(ctx context.Context, store *record.Store, remote string, options ...string) (*api.Repository, error) {
	address, err := store.Repo.Run(ctx, append(append([]string{"remote", "get-url"}, options...), "--", remote)...)
	if err != nil {
		return nil, fault.Usagef(`there is no remote named %s; add it with "git remote add %[1]s URL"`, remote)
	}
	repo, err := api.Connect(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("remote %s: %w", remote, err)
	}
	return repo, nil
}

func secretsOf(store *record.Store, repo *api.Repository) *secret.Set {
	secrets := secret.ForProject(store.Repo, store.Default.Commit, store.Manifest)
	secrets.Add("FORGE_TOKEN", repo.Token)
	return secrets
}

// load fetches a run, the runs below it in its stack and their bases, and returns
// the run as it then is. It may have gained commits on the forge, or been merged there.
func (l *link) load(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	// Patterns spare git's complaint about a name that the remote does not have.
	patterns := []string{l.store.Default.Name + "*"}
	seen := map[string]bool{"": true}
	for next := slug; !seen[next]; {
		seen[next] = true
		s, err := view.New(l.store).Readable(ctx, next)
		if err != nil {
			break // for the run itself, this is reported below
		}
		patterns = append(patterns, s.Run.Branch+"*", codePrefix+s.Run.Slug+"*", cmp.Or(s.State.Base.Ref, l.store.Default.Name)+"*")
		next = l.store.Layout.SlugOf(s.State.Base.Ref)
	}
	err := l.store.Fetch(ctx, patterns...)
	if err == nil {
		l.store, err = l.store.Reload(ctx)
	}
	if err != nil {
		return nil, err
	}
	return view.New(l.store).Readable(ctx, slug)
}

// tip returns a branch of the pull request's remote as it is now, or "".
func (l *link) tip(ctx context.Context, branch string) (string, error) {
	tracking := "refs/remotes/" + l.remote + "/" + branch
	if l.fork() {
		fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", l.remote, "+refs/heads/" + branch + "*:" + tracking + "*"}
		if _, err := l.store.Repo.Exec(ctx, git.Cmd{Args: fetch, Interactive: true}); err != nil {
			return "", err
		}
	}
	return l.store.Repo.Lookup(tracking)
}

// pushed returns a branch of origin as last fetched, or "".
func (l *link) pushed(branch string) (string, error) {
	return l.store.Repo.Lookup("refs/remotes/" + record.Remote + "/" + branch)
}

// find returns the branch that proposes a run, and its newest pull request or nil.
// An open pull request goes on in its style, even if land.record has changed since.
func (l *link) find(ctx context.Context, s *snapshot.Snapshot) (api.Head, *api.Pull, error) {
	head, other := api.Head{Repository: l.origin, Branch: s.Run.Branch}, api.Head{Repository: l.origin, Branch: codePrefix + s.Run.Slug}
	if l.store.Manifest.Land.Record == manifest.RecordOnBranch {
		head, other = other, head
	}
	var since time.Time
	if len(s.Decisions) > 0 {
		const skew = 24 * time.Hour
		staged, _ := time.Parse(time.RFC3339, s.Decisions[0].At)
		since = staged.Add(-skew)
	}
	pull, err := l.repo.FindPull(ctx, head, since)
	if err != nil || pull != nil {
		return head, pull, err
	}
	if tip, err := l.pushed(other.Branch); err != nil || tip == "" {
		return head, nil, err
	}
	if pull, err = l.repo.FindPull(ctx, other, since); err != nil || pull == nil || pull.State != api.Open {
		return head, nil, err
	}
	return other, pull, nil
}

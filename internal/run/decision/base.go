package decision

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
)

// base returns where a new run starts.
func (d *Desk) base(ctx context.Context, ref string) (base state.Base, warnings []string, err error) {
	repo := d.store.Repo
	current, err := repo.CurrentBranch(ctx)
	if err != nil {
		return base, nil, err
	}
	base.Ref = strings.TrimPrefix(cmp.Or(ref, current), "refs/heads/")
	if base.Commit, err = repo.Lookup(cmp.Or(ref, "HEAD") + "^{commit}"); err != nil {
		return base, nil, err
	}
	// A slug stands for its run's branch.
	if run, found, _ := d.store.Locate(ctx, ref); found && base.Commit == "" && run.HasBranch() {
		base.Ref = run.Branch
	}
	// A branch of the remote stands for the branch of that name.
	if name, ok := strings.CutPrefix(base.Ref, record.Remote+"/"); ok && base.Commit != "" {
		base.Ref = name
	}
	tip, err := d.store.Tip(ctx, base.Ref)
	base.Commit = cmp.Or(base.Commit, tip)
	switch {
	case err != nil:
		return base, nil, err
	case base.Commit == "" && ref == "":
		return base, nil, fault.Usagef("the repository has no commits yet; a run needs one to start from")
	case base.Commit == "":
		return base, nil, fault.Usagef("--base: git knows no commit %q", ref)
	case strings.HasPrefix(base.Ref, d.store.Layout.BranchPrefix) && ref == "":
		return base, nil, fault.Refusedf("%s, the branch of another run, is checked out; say with --base where the new run starts", base.Ref)
	case tip == "" || base.Ref == "HEAD":
		// A commit that is on no branch of its own is to be merged into the default one.
		base.Ref = base.Commit
		if on, _ := repo.IsAncestor(ctx, base.Commit, d.store.Default.Commit); on {
			base.Ref = d.store.Default.Name
		}
	}
	if ref == "" && !repo.Bare {
		if changed, err := repo.Run(ctx, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"); err == nil && changed != "" {
			warnings = append(warnings, "you have uncommitted changes; the run starts from your last commit and will not see them")
		}
	}
	return base, warnings, nil
}

// fromTop returns a surface's entry as a path from the top of the repository,
// for a person who is in the folder within. It is taken from that folder if it
// starts with "." or "..", or if it exists there and not at the top.
func (d *Desk) fromTop(entry, within string, base state.Base) string {
	if inside, err := filepath.Rel(d.store.Repo.Dir, entry); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	first, _, _ := strings.Cut(entry, "/")
	exists := func(path string) bool {
		id, _ := d.store.Repo.Lookup(base.Commit + ":" + path)
		return id != ""
	}
	switch {
	case within == "" || first == "":
		return entry
	case first != "." && first != ".." && (exists(first) || !exists(within+first)):
		return entry
	case strings.HasSuffix(entry, "/"):
		return path.Join(within, entry) + "/"
	}
	return path.Join(within, entry)
}

package job

import (
	"context"
	"crypto/rand"
	"errors"
	"os"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
)

// Try runs the manifest's setup and one check on a commit, outside any run, and
// leaves no ref or log. If setup fails, the result is setup's, with the ID [SetupID].
func Try(ctx context.Context, repo *git.Repo, m *manifest.Manifest, commit string, check Check) (CheckResult, error) {
	// No run's slug starts with an underscore.
	spec := NewSpec(m, m.RunsDir, "_try/"+rand.Text(), commit)
	spec.Setup, spec.Checks = m.Setup, []Check{check}
	ran, err := Execute(ctx, repo, spec)
	_ = os.Remove(LogPath(repo, spec.ID)) // one that stays is pruned with the rest
	switch err := errors.Join(err, Forget(context.WithoutCancel(ctx), repo, spec.ID), ctx.Err()); {
	case err != nil:
		return CheckResult{}, err
	case ran.Status == SetupFailed && ran.Setup != nil:
		return *ran.Setup, nil
	case ran.Status != OK:
		return CheckResult{}, errors.New(ran.Error)
	}
	return ran.Checks[0], nil
}

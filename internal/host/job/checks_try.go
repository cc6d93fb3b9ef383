package job

import (
	"context"
	"crypto/rand"
	"errors"
	"os"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
)

// NewSpec describes a job on a commit, with the manifest's limits and confinement. It has no setup yet.
func NewSpec(m *manifest.Manifest, id, commit string) Spec {
	return Spec{
		ID: id, Commit: commit, Base: commit, Copy: m.Copy, RunsDir: m.RunsDir, Sandbox: m.Sandbox,
		Timeout: m.Timeout, CheckTimeout: m.CheckTimeout, Backoff: m.Backoff, Withheld: secret.Variables(m),
	}
}

// Try runs the manifest's setup and one check on a commit, outside any run, and
// leaves no ref or log. If setup fails, the result is setup's, with the ID [SetupID].
func Try(ctx context.Context, repo *git.Repo, m *manifest.Manifest, commit string, check Check) (CheckResult, error) {
	// No run's slug starts with an underscore.
	spec := NewSpec(m, "_try/"+rand.Text(), commit)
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

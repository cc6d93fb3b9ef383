package job

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/runner"
)

// Mirror shows a job that runs elsewhere in this repository's [Running] and
// logs. Nothing depends on what it shows, so a write that fails is dropped.
type Mirror struct {
	claim *claim
	live  Live
	log   *os.File
}

func mirrorsDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "mirrors") }

// NewMirror shows a job until the caller closes it or dies.
func NewMirror(ctx context.Context, repo *git.Repo, spec Spec) (*Mirror, error) {
	c, err := (&claim{repo: repo, id: spec.ID, dir: filepath.Join(mirrorsDir(repo), url.QueryEscape(spec.ID))}).await(ctx)
	if err != nil {
		return nil, err
	}
	m := &Mirror{claim: c, live: spec.live()}
	if m.log, err = openLog(repo, spec.ID); err != nil {
		c.release()
		return nil, err
	}
	m.Spent(runner.Usage{})
	return m, nil
}

// Spent shows what the job has used so far.
func (m *Mirror) Spent(usage runner.Usage) {
	m.live.Usage = usage
	_ = m.claim.publish(m.live)
}

// Say adds a line to the job's log.
func (m *Mirror) Say(line string) { fmt.Fprintln(m.log, "stile:", line) }

// Close stops showing the job. Its log stays.
func (m *Mirror) Close() error {
	defer m.claim.release()
	return errors.Join(m.log.Close(), m.claim.end())
}

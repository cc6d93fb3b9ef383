//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/demo"
)

// The stages at which the demo's run is copied, as git names their commits.
const (
	finished  = "run/" + demo.Slug
	atGate    = finished + "^{/metered architect}"
	midFlight = finished + "^{/dispatched reviewer}"
)

// mixed returns a repository in which eight runs in ten are finished, one waits
// at a gate and one has a job open.
func (l *lab) mixed(ctx context.Context, n int) (string, error) {
	return l.copies(ctx, "mixed", n, append(slices.Repeat([]string{finished}, 8), atGate, midFlight)...)
}

func (l *lab) copies(ctx context.Context, name string, n int, stages ...string) (string, error) {
	played, err := l.once("demo", func(dir string) error {
		_, err := l.trial(ctx, program{dir: dir, argv: []string{l.stile, "demo", "--yes", "--dir", dir}})()
		return err
	})
	if err != nil {
		return "", err
	}
	return l.once(fmt.Sprint(name, n), func(dir string) error {
		if err := os.CopyFS(dir, os.DirFS(played)); err != nil {
			return err
		}
		repo, err := git.Open(ctx, dir)
		if err != nil {
			return err
		}
		defer repo.Close()
		originals := make([]corpus.Original, len(stages))
		for i, stage := range stages {
			commit, err := repo.Resolve(stage)
			if err != nil {
				return err
			}
			originals[i] = corpus.Original{Slug: demo.Slug, Commit: commit}
		}
		for _, args := range [][]string{{"branch", "-D", finished}, {"commit", "--allow-empty", "--message=Move the base on"}} {
			if _, err := repo.Run(ctx, args...); err != nil {
				return err
			}
		}
		if err := corpus.CopyRuns(ctx, repo, n, originals...); err != nil {
			return err
		}
		return l.mustList(ctx, dir, n)
	})
}

// mustList guards against timing runs that Stile gives up on early. It leaves the cache warm.
func (l *lab) mustList(ctx context.Context, dir string, n int) error {
	out, err := l.command(ctx, dir, l.stile, "status", "--json").Output()
	var status view.Status
	if err == nil {
		err = json.Unmarshal(out, &status)
	}
	if sound := slices.DeleteFunc(status.Runs, func(r view.Run) bool { return r.Problem != nil }); err == nil && len(sound) != n {
		return fmt.Errorf("status lists %d sound runs of %d", len(sound), n)
	}
	return err
}

// floor is git listing the runs and reading their states.
func (l *lab) floor(ctx context.Context, dir string) trial {
	const read = `git for-each-ref --format='%(objectname):runs/%(refname:lstrip=3)/state.yaml' refs/heads/run/ | git cat-file --batch`
	return l.trial(ctx, program{dir: dir, argv: []string{"sh", "-c", read}})
}

// cold runs a command without the cache.
func (l *lab) cold(ctx context.Context, dir, command string) trial {
	return func() (sample, error) {
		if err := os.RemoveAll(filepath.Join(dir, ".git", "stile")); err != nil {
			return sample{}, err
		}
		return l.warm(ctx, dir, command)()
	}
}

func (l *lab) warm(ctx context.Context, dir, command string) trial {
	return l.trial(ctx, program{dir: dir, argv: []string{l.stile, command}})
}

func (l *lab) status(ctx context.Context) ([]row, error) {
	var rows []row
	for _, size := range []struct{ thousands, coldRounds int }{{1, 3}, {10, 1}} {
		dir, err := l.mixed(ctx, 1000*size.thousands)
		if err != nil {
			return rows, err
		}
		cold, err := race(size.coldRounds, l.cold(ctx, dir, "status"), l.cold(ctx, dir, "inbox"))
		if err != nil {
			return rows, err
		}
		warm, err := race(9, l.warm(ctx, dir, "status"), l.warm(ctx, dir, "inbox"), l.floor(ctx, dir))
		if err != nil {
			return rows, err
		}
		runs, memory := fmt.Sprintf("%d,000 runs", size.thousands), int64(0)
		for i, command := range []string{"`status`, ", "`inbox`, "} {
			memory = max(memory, cold[i].memory, warm[i].memory)
			rows = append(rows, atMost(2, command+runs+", warm", warm[i].wall, "git", warm[2].wall), atMost(45, command+runs+", cold", cold[i].wall, "git", warm[2].wall))
		}
		rows = append(rows, memoryUnder(300, "`status` and `inbox`, "+runs, memory))
	}
	dir, err := l.copies(ctx, "busy", 1000, midFlight)
	if err != nil {
		return rows, err
	}
	busy, err := race(3, l.cold(ctx, dir, "status"), l.floor(ctx, dir))
	if err != nil {
		return rows, err
	}
	return append(rows, atMost(0, "`status`, 1,000 runs that all have a job open, cold", busy[0].wall, "git", busy[1].wall)), nil
}

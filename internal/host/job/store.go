package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
)

// Load returns a job's stored result, and whether there is one.
func Load(repo *git.Repo, id string) (Result, bool, error) {
	if err := checkID(id); err != nil {
		return Result{}, false, err
	}
	result, err := Decode(repo, RefPrefix+id, id)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, false, nil
	}
	if errors.Is(err, ErrNotResult) {
		err = fmt.Errorf(`%w; remove it with "git update-ref -d"`, err)
	}
	return result, err == nil, err
}

// ErrNotResult is wrapped by [Decode] for a commit that [Encode] did not make for that job.
var ErrNotResult = errors.New("is not that job's result")

// Decode reads a job's result from a commit.
func Decode(repo *git.Repo, rev, id string) (Result, error) {
	commit, err := repo.Object(rev)
	if err != nil {
		return Result{}, err
	}
	var result Result
	_, message, _ := bytes.Cut(commit.Data, []byte("\n\n"))
	if json.Unmarshal(message, &result) != nil || result.ID != id {
		return Result{}, fmt.Errorf("%s %w", rev, ErrNotResult)
	}
	return result, nil
}

// Encode returns a commit that holds a result. It moves no ref.
func Encode(ctx context.Context, repo *git.Repo, result Result) (string, error) {
	// Git would store a commit whose parent has been pruned, and the repository would be corrupt.
	for _, id := range []string{result.Commit, result.Tree} {
		if _, err := repo.Resolve(id); err != nil {
			return "", fmt.Errorf("git no longer has object %w", err)
		}
	}
	message, err := json.Marshal(result)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, git.CommitRequest{
		Tree: result.Tree, Parents: []string{result.Commit}, Message: string(message),
		Author: git.Identity{Name: state.BotName, Email: state.BotEmail},
	})
}

// Keep stores the result of a job that ran elsewhere, unless the job has one,
// and returns the one that it has then. It masks this machine's secrets, of which
// the other machine knew nothing.
func Keep(ctx context.Context, repo *git.Repo, result Result, m *manifest.Manifest, runsDir string) (Result, error) {
	secrets := secret.ForProject(repo, result.Commit, m)
	result.mask(secrets)
	if err := result.maskFiles(ctx, repo, secrets, runsDir); err != nil {
		return Result{}, err
	}
	c, err := awaitClaim(ctx, repo, result.ID)
	if err != nil {
		return Result{}, err
	}
	defer c.release()
	return store(ctx, repo, result)
}

// store is [Keep] for a caller that holds the job's claim.
func store(ctx context.Context, repo *git.Repo, result Result) (Result, error) {
	commit, err := Encode(ctx, repo, result)
	if err != nil {
		return Result{}, err
	}
	ref := RefPrefix + result.ID
	err = repo.UpdateRef(ctx, ref, commit, "")
	// Only the claim's holder writes this ref, so a lock that git has waited for in
	// vain was left by a crash.
	if err != nil && os.Remove(filepath.Join(repo.CommonDir, ref+".lock")) == nil {
		err = repo.UpdateRef(ctx, ref, commit, "")
	}
	if err != nil && !errors.Is(err, git.ErrMoved) {
		return Result{}, err
	}
	stored, _, err := Load(repo, result.ID)
	return stored, err
}

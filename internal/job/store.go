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

	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/state"
)

// Load returns a job's stored result, and whether there is one.
func Load(repo *git.Repo, id string) (Result, bool, error) {
	if err := checkID(id); err != nil {
		return Result{}, false, err
	}
	commit, err := repo.Object(RefPrefix + id)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, false, nil
	}
	if err != nil {
		return Result{}, false, err
	}
	var result Result
	_, message, _ := bytes.Cut(commit.Data, []byte("\n\n"))
	if json.Unmarshal(message, &result) != nil || result.ID != id {
		return Result{}, false, fmt.Errorf(`%s is not that job's result; remove it with "git update-ref -d"`, RefPrefix+id)
	}
	return result, true, nil
}

// store makes a result the job's, unless it has one, and returns the one that it
// has then. The caller holds the job's claim.
func store(ctx context.Context, repo *git.Repo, result Result) (Result, error) {
	message, err := json.Marshal(result)
	if err != nil {
		return Result{}, err
	}
	commit, err := repo.Commit(ctx, git.CommitRequest{
		Tree: result.Tree, Parents: []string{result.Commit}, Message: string(message),
		Author: git.Identity{Name: state.BotName, Email: state.BotEmail},
	})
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

package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
)

// submodule returns the user's clone of the submodule at an entry of commit, or
// nil if they have none. It then stays empty, as in their checkout: the address
// in .gitmodules may be an agent's choice, and is never followed.
func (s *source) submodule(ctx context.Context, commit string, entry git.Entry) (*source, error) {
	dir := filepath.Join(s.dir, entry.Path)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		dir = s.storedModule(ctx, commit, entry.Path)
		if dir == "" {
			return nil, nil //nolint:nilerr // an absent clone is an answer
		}
	}
	module, err := openSource(ctx, dir)
	if err != nil {
		return nil, err
	}
	if _, err := module.git(ctx, "cat-file", "-e", entry.ID); err != nil {
		if err := module.fetch(ctx, "origin", entry.ID+"\n"); err != nil {
			return nil, fmt.Errorf("submodule %s lacks commit %.12s: %w", entry.Path, entry.ID, err)
		}
	}
	return module, nil
}

// storedModule returns the git directory of a submodule that is cloned but not
// checked out here, as in a linked worktree or a sparse checkout, or "".
func (s *source) storedModule(ctx context.Context, commit, path string) string {
	declared, _ := s.settings(ctx, "--no-includes", "--blob", commit+":.gitmodules") // without the file, none is
	for _, setting := range declared {
		section, module, name := splitKey(setting.key)
		if section != "submodule" || name != "path" || setting.value != path || !filepath.IsLocal(module) {
			continue
		}
		for _, parent := range []string{s.gitDir, s.commonDir} {
			dir := filepath.Join(parent, "modules", module)
			if _, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil {
				return dir
			}
		}
	}
	return ""
}

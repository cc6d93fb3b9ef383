//go:build unix

package workspace_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/workspace"
)

const withSubmodule = `git init -q ../dep; (cd ../dep; echo dep >dep.txt; commit)
git -c protocol.file.allow=always submodule -q add --name stored ../dep lib; commit`

func TestKindsOfRepository(t *testing.T) {
	t.Parallel()
	clone := func(options string) string {
		return "echo 2 >two; commit; git config uploadpack.allowFilter true; git clone -q " + options + " file://$PWD ../clone; cd ../clone"
	}
	for name, tc := range map[string]struct{ repo, probe, probed string }{
		"shallow":  {clone("--depth 1"), "git rev-list --count HEAD", "1"},
		"blobless": {repo: clone("--filter=blob:none --no-checkout")},
		"treeless": {repo: clone("--filter=tree:0 --no-checkout --origin up.stream")},
		"borrowed": {repo: "git clone -q --shared . ../clone; cd ../clone"},
		"bare":     {repo: clone("--bare")},
		"sparse":   {repo: "git sparse-checkout set --sparse-index other"},
		"worktree": {repo: "git worktree add -q --detach ../linked; cd ../linked"},
		"odd path": {repo: `git clone -q . "../it's 100%: naïve"; cd ../it*; git config filter.f.clean cat; git config filter.f.required true; git config filter.f.smudge cat; echo '* filter=f' >.gitattributes; commit`},
		"sha256":   {"git init -q --object-format=sha256 ../new; cp -R a.txt src ../new; cd ../new; commit", "git rev-parse --show-object-format", "sha256"},
		"signing":  {"git config commit.gpgsign true", "git config commit.gpgsign", "false"},

		"submodule":               {withSubmodule, "cat lib/dep.txt; git -C lib remote", "dep"},
		"submodule in a worktree": {withSubmodule + "; git worktree add -q --detach ../linked; cd ../linked", "cat lib/dep.txt", "dep"},
		"submodule not cloned":    {withSubmodule + "; git clone -q . ../clone; cd ../clone", "ls -A lib", ""},
		"submodule behind": {
			withSubmodule + `; (cd ../dep; echo newer >dep.txt; commit)
			git update-index --cacheinfo 160000,$(git -C ../dep rev-parse HEAD),lib; git commit -qm bump`,
			"cat lib/dep.txt", "newer",
		},
		"submodule in a submodule": {
			withSubmodule + "; (cd lib; git -c protocol.file.allow=always submodule -q add ../dep inner; commit); commit",
			"cat lib/inner/dep.txt", "dep",
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, tc.repo)
			must(t, open(t, repo, workspace.Request{}).Release())
			w := open(t, repo, workspace.Request{})
			wantOutput(t, w.Dir, "git status --porcelain; git remote; cat a.txt src/b.txt", "a\nb")
			wantOutput(t, w.Dir, tc.probe, tc.probed)
			sh(t, w.Dir, "echo x >src/b.txt; commit; echo c >src/c.txt")
			wantTaken(t, repo, w, "M src/b.txt, A src/c.txt")
		})
	}
}

func TestAutocrlf(t *testing.T) {
	repo := newRepo(t, `printf 'dos\r\n' >dos.txt; commit; git config core.autocrlf true; git config core.safecrlf true`)
	w := open(t, repo, workspace.Request{})
	wantOutput(t, w.Dir, `cat a.txt dos.txt | tr '\r' R`, "a\ndosR")
	sh(t, w.Dir, `printf 'a\r\n' >a.txt; printf 'new\r\n' >new.txt; printf 'more\r\n' >>dos.txt`)
	tree := wantTaken(t, repo, w, "M dos.txt, A new.txt")
	wantOutput(t, repo.Dir, "git show "+tree+":new.txt "+tree+`:dos.txt | tr '\r' R`, "new\ndosR\nmoreR")
}

func TestFilterFindsItsKeyInTheRealRepository(t *testing.T) {
	repo := newRepo(t, `echo n-za-m >.git/key; echo '*.secret filter=rot' >.gitattributes
		for way in clean smudge; do git config filter.rot.$way 'tr a-z $(cat "$(git rev-parse --git-dir)/key")'; done
		echo old >old.secret; commit`)
	w := open(t, repo, workspace.Request{})
	wantOutput(t, w.Dir, "cat old.secret; echo abc >new.secret", "old")
	wantOutput(t, repo.Dir, "git cat-file blob "+wantTaken(t, repo, w, "A new.secret")+":new.secret", "nop")
}

func TestPartialCloneWithoutItsRemote(t *testing.T) {
	repo := newRepo(t, "git config uploadpack.allowFilter true; git clone -qn --filter=blob:none file://$PWD ../clone; cd ../clone; rm -rf ../origin")
	_, err := workspace.Open(t.Context(), repo, workspace.Request{Commit: testenv.Git(t, repo.Dir, "rev-parse", "HEAD")})
	if err == nil || !strings.Contains(err.Error(), "partial clone lacks") {
		t.Errorf("got %v", err)
	}
}

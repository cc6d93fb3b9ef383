package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/forgetest"
	"github.com/stile/stile/internal/dev/testenv"
)

func TestPullRequestNamesWhatIsMissing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the program")
	}
	t.Parallel()
	forge := forgetest.GitHub(t)
	p, repo := onForge(t, forge, forgetest.Owner, "repo", "base")
	p.sh(0, "stile new 'Add a line' --slug line")
	p.sh(2, "GH_HOST= stile pr line", "remote origin: nothing says which forge 127.0.0.1:.* is; put its address in GH_HOST, GITLAB_HOST or GITEA_HOST")
	// GH_TOKEN is for github.com.
	p.sh(2, "GH_TOKEN=$GH_ENTERPRISE_TOKEN GH_ENTERPRISE_TOKEN= stile pr line", "there is no token for http://127.*set GH_ENTERPRISE_TOKEN")
	p.sh(1, "GH_ENTERPRISE_TOKEN=expired stile pr line", "401 Unauthorized.*Bad credentials.*set GH_ENTERPRISE_TOKEN")
	p.sh(2, "stile pr line --to nowhere", "no remote named nowhere")
	p.sh(1, "stile new --issue 9", "read issue 9 of owner/repo: .*404")
	p.sh(2, "git remote set-url --push origin "+strings.Replace(repo.Remote(), "/owner/", "/other/", 1)+" && stile pr line", "fetches from owner/repo and pushes to other/repo")
	p.sh(1, "git config --unset remote.origin.pushurl && git branch side && stile new 'Aside' --base side && stile pr aside", "origin has no branch side")
	if pushed := p.sh(0, "git ls-remote origin 'run/*'"); pushed != "" {
		t.Errorf("a refused pull request pushed:\n%s", pushed)
	}

	// With no variable, the token is gh's for that host. gh is not shown the variables.
	gh := "#!/bin/sh\n[ \"$*\" = \"auth token --hostname ${GH_HOST#http://}\" ] && echo \"${GH_TOKEN:-" + forgetest.Token + "}\"\n"
	if err := os.WriteFile(filepath.Join(p.dir, "../gh"), []byte(gh), 0o755); err != nil {
		t.Fatal(err)
	}
	p.sh(0, "PATH=$PATH:$PWD/.. GH_TOKEN=for-github-com GH_ENTERPRISE_TOKEN= stile pr line", "opened the draft pull request")
	p.sh(2, "stile new --issue 1", "it is a pull request")
}

// The value was no secret when the run was staged, so the record holds it.
func TestPullRequestIsMasked(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the program")
	}
	t.Parallel()
	p, repo := onForge(t, forgetest.GitHub(t), forgetest.Owner, "repo", "base")
	p.sh(0, "stile new 'Log in with later-7Tq2Zx' --slug line && LATE_TOKEN=later-7Tq2Zx stile pr line")
	pull := repo.Pull(1)
	if pull.Title != "Log in with STILE_MASKED_LATE_TOKEN" || strings.Contains(pull.Body, "later-7Tq2Zx") || !strings.Contains(pull.Body, "STILE_MASKED_LATE_TOKEN") {
		t.Errorf("posted %+v", pull)
	}
}

func TestJobsGetNoForgeToken(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the program")
	}
	t.Parallel()
	const list = `env | grep -E '^(GH|GITHUB|GITLAB|GITEA)_.*TOKEN' | cut -d= -f1`
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\nsandbox: none\nbackoff: 0s\n"})
	testenv.Write(t, p.agent, map[string]string{"implementer.sh": "echo agent $(" + list + ") >> $AGENT_DIR/seen; agent default"})
	// This stands in for Copilot, which logs in with GitHub's token.
	if err := os.WriteFile(filepath.Join(p.agent, "copilot"), []byte("#!/bin/sh\necho copilot $("+list+" | sort) >> $AGENT_DIR/seen; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq("GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITLAB_TOKEN GITLAB_ACCESS_TOKEN GITEA_TOKEN") {
		p.env = append(p.env, name+"=hush-9f3Kq7")
	}
	testenv.Write(t, p.agent, map[string]string{"check": "echo check $(" + list + ") >> $AGENT_DIR/seen"})
	p.sh(0, "stile new 'Add a line' --slug line --surface list.txt --check 'sh $AGENT_DIR/check'")
	p.build("line")
	p.sh(8, "stile decline line G2 --reason again && PATH=$AGENT_DIR:$PATH stile run line --runner copilot")
	if seen := p.sh(0, "sort -u $AGENT_DIR/seen"); seen != "agent\ncheck\ncopilot GH_TOKEN GITHUB_TOKEN" {
		t.Errorf("the jobs saw:\n%s", seen)
	}
}

// What people push to a pull request's branch is never undone, whether that holds the record or not.
func TestPullRequestKeepsOthersCommits(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	forge := forgetest.GitHub(t)
	start := func(record, branch string) (*person, forgetest.Repository) {
		p, repo := onForge(t, forge, forgetest.Owner, record, record)
		p.sh(0, "stile new 'Add a line' --slug line --surface list.txt")
		p.build("line")
		p.sh(0, "stile approve line G2 && stile pr line && git clone -q -b "+branch+" "+repo.Remote()+" ../web")
		p.sh(0, "cd ../web && echo suggested >> list.txt && git commit -qam Suggest && git push -q")
		return p, repo
	}
	p, repo := start("base", "run/line")
	p.sh(0, "stile pr line && git show origin/run/line:list.txt", "^suggested$")
	wantIn(t, "the body", repo.Pull(1).Body, "not ready to merge: G2 is stale", "The code has changed since.", "Verdicts on older code")
	if summary := p.sh(0, "stile show line --summary"); summary != strings.TrimSpace(repo.Pull(1).Body) {
		t.Errorf("the summary is not the body:\n%s", summary)
	}
	// The open pull request goes on as it began.
	p.sh(0, "sed -i.old s/base/branch/ stile.yaml && git commit -qam 'Keep records apart' && stile pr line", "updated the pull request")

	p, _ = start("branch", "stile-pr/line")
	_, advice, _ := strings.Cut(p.sh(1, "stile pr line", "has commits that the run lacks"), `with "`)
	p.sh(0, `cd "$(stile checkout line)" && `+strings.TrimSuffix(advice, `"`))
	p.sh(0, "stile approve line G2 && stile pr line && git show origin/stile-pr/line:list.txt", "^suggested$")
	p.sh(0, "cd ../web && git pull -q && git switch -q main && echo new > new.txt && git add . && git commit -qm New && git push -q")
	p.sh(0, "cd ../web && git switch -q stile-pr/line && git merge -q --no-edit main && git push -q")
	p.sh(1, "stile pr line", "stile update line")
	p.sh(0, "stile update line && stile pr line && git show origin/stile-pr/line:new.txt", "^new$")
	p.sh(0, "cd ../web && git pull -q && stile verify --trust origin/main --require-done")
}

// The forge's squash names no run, so only its content says that the run is back.
func TestRevertedRunLandsAgainOnTheForge(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	for _, record := range []string{"branch", "base"} {
		t.Run(record, func(t *testing.T) {
			t.Parallel()
			p, repo := onForge(t, forgetest.GitHub(t), forgetest.Owner, record, record)
			p.sh(0, "stile new 'Add a line' --slug line --surface list.txt")
			p.build("line")
			p.sh(0, "stile approve line G2 && stile pr line")
			repo.SquashMerge(1, true)
			p.sh(0, "git pull -q origin main && stile revert line --reason 'Too soon' && git push -q origin main && stile status", "line .* reverted")
			p.sh(8, "stile revise line --to implement --note again && stile run line")
			p.sh(0, "stile approve line G2 && stile update line && stile pr line", "opened the pull request .*/2$")
			p.sh(0, "stile status", "line .* reverted")
			repo.SquashMerge(2, true)
			p.sh(0, "stile sync line", "so the run has landed")
			p.sh(0, "stile status", "line .* landed$")
			p.sh(0, "git clone -q "+repo.Remote()+" ../fresh && cd ../fresh && stile verify && stile status", "line .* landed$")
			p.sh(0, "git pull -q origin main && git revert --no-edit HEAD && stile status", "line .* reverted")
		})
	}
}

func TestPullRequestSaysTestsWereAltered(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	p := newPerson(t, map[string]string{
		"stile.yaml":   "runner: test\nrunners: {test: {command: [agent]}}\ntest: go test ./...\n",
		"go.mod":       "module page\n\ngo 1.22\n",
		"page.go":      "package page\n\nconst Size = 10\n",
		"page_test.go": "package page\n\nimport \"testing\"\n\nfunc TestSize(t *testing.T) {\n\tif Size != 10 {\n\t\tt.Fail()\n\t}\n}\n",
	})
	p.equip("go")
	testenv.Write(t, p.agent, map[string]string{"implementer.sh": "sed -i.old s/10/20/ page.go page_test.go && rm *.old\n" +
		`sed -i.old 's/^notes:.*/notes: "test-changed: TestSize — the size doubled"/' "$STILE_RUN_DIR"/tasks/*.yaml && rm "$STILE_RUN_DIR"/tasks/*.old`})
	p.sh(0, "stile new 'Double the page' --slug page")
	p.build("page")
	p.sh(0, "stile approve page G2")
	p.sh(0, "stile show page --summary", `\A\*\*This change is approved, but it alters tests`, "1 passes only with altered tests", "(?s)## Look twice.*TestSize", `\*\*regression\*\* .* \| altered \|`)
}

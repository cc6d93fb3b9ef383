package forgetest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"github.com/stile/stile/internal/dev/testenv"
)

const password = "only-for-a-test"

// giteaSettings cut Gitea off from the network, and give two items to a page. A push
// is taken in at once: until then a new repository counts as empty, and has no pull requests.
const giteaSettings = `WORK_PATH = %[1]s
RUN_USER = %[2]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[3]d
ROOT_URL = http://127.0.0.1:%[3]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[repository]
DEFAULT_BRANCH = main
[queue.push_update]
TYPE = immediate
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

type giteaServer struct {
	t       *testing.T
	url     string
	tokens  map[string]string
	clients map[string]*gitea.Client
}

// Gitea starts the real Gitea that is on PATH, with nothing in it but the accounts.
func Gitea(t *testing.T) Forge {
	t.Helper()
	program, dir := testenv.Program(t, "gitea"), t.TempDir()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	port := listener.Addr().(*net.TCPAddr).Port
	testenv.Write(t, dir, map[string]string{"app.ini": fmt.Sprintf(giteaSettings, dir, must(user.Current())(t).Username, port)})
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"-c", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env = dir, append(testenv.Vars(dir), "PATH="+os.Getenv("PATH"), "USER="+must(user.Current())(t).Username)
		return cmd
	}
	run := func(args ...string) string {
		out, err := command(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
		return strings.TrimSpace(string(out))
	}
	g := &giteaServer{t: t, url: fmt.Sprint("http://127.0.0.1:", port), tokens: map[string]string{}, clients: map[string]*gitea.Client{}}
	run("migrate")
	for _, name := range []string{Owner, Reviewer, Visitor} {
		said := run("admin", "user", "create", "--username", name, "--password", password, "--email", name+"@example.test", "--must-change-password=false", "--access-token")
		_, token, _ := strings.Cut(said, "created... ")
		token, _, _ = strings.Cut(token, "\n")
		g.clients[name] = must(gitea.NewClient(g.url, gitea.SetToken(token), gitea.SetGiteaVersion("")))(t)
		g.tokens[name] = token
	}
	web := command("web")
	web.Stderr = t.Output()
	g.check(listener.Close())
	g.check(web.Start())
	t.Cleanup(func() { _ = web.Wait() }) // the test's context has killed it
	g.eventually(func() error {
		_, _, err := g.clients[Owner].GetMyUserInfo()
		return err
	})
	return g
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// got is [must] for a call of Gitea's client.
func got[T any](value T, _ *gitea.Response, err error) func(*testing.T) T { return must(value, err) }

func (g *giteaServer) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// eventually waits for something that Gitea does in the background.
func (g *giteaServer) eventually(try func() error) {
	g.t.Helper()
	err := try()
	for deadline := time.Now().Add(3 * time.Minute); err != nil && time.Now().Before(deadline); err = try() {
		time.Sleep(200 * time.Millisecond)
	}
	g.check(err)
}

func (g *giteaServer) Env() []string {
	return []string{"GITEA_HOST=" + g.url, "GITEA_TOKEN=" + g.tokens[Owner]}
}

func (g *giteaServer) NewRepository(account, name string) Repository {
	got(g.clients[account].CreateRepo(gitea.CreateRepoOption{Name: name, DefaultBranch: "main"}))(g.t)
	if account != Reviewer {
		_, err := g.clients[account].AddCollaborator(account, name, Reviewer, gitea.AddCollaboratorOption{Permission: new(gitea.AccessModeWrite)})
		g.check(err)
	}
	return giteaRepository{g, account, name}
}

type giteaRepository struct {
	*giteaServer
	owner, name string
}

func (r giteaRepository) Remote() string {
	token := r.tokens[r.owner]
	return strings.Replace(r.url, "://", "://"+r.owner+":"+token+"@", 1) + "/" + r.owner + "/" + r.name + ".git"
}

func (r giteaRepository) Fork() Repository {
	r.eventually(func() error {
		_, _, err := r.clients[Owner].GetRepoBranch(r.owner, r.name, "main")
		return err
	})
	got(r.clients[Owner].CreateFork(r.owner, r.name, gitea.CreateForkOption{}))(r.t)
	return giteaRepository{r.giteaServer, Owner, r.name}
}

func (r giteaRepository) OpenIssue(title, body string, comments ...string) string {
	issue := got(r.clients[Visitor].CreateIssue(r.owner, r.name, gitea.CreateIssueOption{Title: title, Body: body}))(r.t)
	for _, text := range comments {
		r.Comment(int(issue.Index), Visitor, "", 0, text)
	}
	return issue.HTMLURL
}

func (r giteaRepository) IssueClosed(number int) bool {
	return got(r.clients[Owner].GetIssue(r.owner, r.name, int64(number)))(r.t).State == gitea.StateClosed
}

// pull returns a pull request once Gitea has taken in the last push to it.
func (r giteaRepository) pull(number int) (p *gitea.PullRequest) {
	r.eventually(func() error {
		p = got(r.clients[Owner].GetPullRequest(r.owner, r.name, int64(number)))(r.t)
		refs, _, err := r.clients[Owner].GetRepoRefs(r.owner, r.name, fmt.Sprintf("pull/%d/head", number))
		if err == nil && refs[0].Object.SHA != p.Head.Sha {
			err = fmt.Errorf("pull request %d is still at %s", number, refs[0].Object.SHA)
		}
		return err
	})
	return p
}

// lineComments returns those that everyone can read.
func (r giteaRepository) lineComments(pull int) (comments []*gitea.PullReviewComment) {
	for page := 1; ; page++ {
		options := gitea.ListPullReviewsOptions{ListOptions: gitea.ListOptions{Page: page}}
		reviews := got(r.clients[Owner].ListPullReviews(r.owner, r.name, int64(pull), options))(r.t)
		if len(reviews) == 0 {
			return comments
		}
		for _, review := range reviews {
			if review.State == gitea.ReviewStatePending {
				continue
			}
			comments = append(comments, got(r.clients[Owner].ListPullReviewComments(r.owner, r.name, int64(pull), review.ID))(r.t)...)
		}
	}
}

func (r giteaRepository) Pull(number int) Pull {
	p := r.pull(number)
	pull := Pull{Title: p.Title, Body: p.Body, Base: p.Base.Name, Draft: p.Draft}
	for _, c := range r.lineComments(number) {
		if c.Reviewer.UserName == Owner {
			pull.Replies = append(pull.Replies, fmt.Sprintf("%s:%d: %s", c.Path, c.LineNum, c.Body))
		}
	}
	for _, c := range got(r.clients[Owner].ListIssueComments(r.owner, r.name, int64(number), gitea.ListIssueCommentOptions{}))(r.t) {
		if c.Poster.UserName == Owner {
			pull.Replies = append(pull.Replies, c.Body)
		}
	}
	return pull
}

func (r giteaRepository) edit(pull int, edit gitea.EditPullRequestOption) {
	got(r.clients[Owner].EditPullRequest(r.owner, r.name, int64(pull), edit))(r.t)
}

func (r giteaRepository) SetBody(pull int, body string) {
	r.edit(pull, gitea.EditPullRequestOption{Body: &body})
}

func (r giteaRepository) Close(pull int) {
	r.edit(pull, gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
}

func (r giteaRepository) review(pull int, account string, review gitea.CreatePullReviewOptions) {
	review.CommitID = r.pull(pull).Head.Sha
	got(r.clients[account].CreatePullReview(r.owner, r.name, int64(pull), review))(r.t)
}

func (r giteaRepository) Comment(pull int, account, path string, line int, text string) {
	if path == "" {
		got(r.clients[account].CreateIssueComment(r.owner, r.name, int64(pull), gitea.CreateIssueCommentOption{Body: text}))(r.t)
		return
	}
	comment := gitea.CreatePullReviewComment{Path: path, NewLineNum: int64(line), Body: text}
	r.review(pull, account, gitea.CreatePullReviewOptions{State: gitea.ReviewStateComment, Comments: []gitea.CreatePullReviewComment{comment}})
}

func (r giteaRepository) Approve(pull int, account string) {
	r.review(pull, account, gitea.CreatePullReviewOptions{State: gitea.ReviewStateApproved, Body: "Looks good."})
}

func (r giteaRepository) BeginReview(pull int, path, text string) {
	comment := gitea.CreatePullReviewComment{Path: path, NewLineNum: 1, Body: text}
	r.review(pull, Owner, gitea.CreatePullReviewOptions{State: gitea.ReviewStatePending, Body: text, Comments: []gitea.CreatePullReviewComment{comment}})
}

func (r giteaRepository) Delete(pull int, text string) {
	for _, c := range r.lineComments(pull) {
		if c.Body == text {
			_, err := r.clients[Reviewer].DeletePullReview(r.owner, r.name, int64(pull), c.ReviewID)
			r.check(err)
		}
	}
}

// Resolve goes through Gitea's pages, as its API cannot resolve a thread.
func (r giteaRepository) Resolve(pull int, text string) {
	browser := &http.Client{Jar: must(cookiejar.New(nil))(r.t)}
	post := func(path string, form url.Values) {
		for _, cookie := range browser.Jar.Cookies(must(url.Parse(r.url))(r.t)) {
			if cookie.Name == "_csrf" {
				form.Set("_csrf", cookie.Value)
			}
		}
		resp, err := browser.PostForm(r.url+path, form)
		r.check(err)
		r.check(resp.Body.Close())
		if resp.StatusCode != http.StatusOK {
			r.t.Fatalf("%s: %s", path, resp.Status)
		}
	}
	post("/user/login", url.Values{"user_name": {Reviewer}, "password": {password}})
	for _, c := range r.lineComments(pull) {
		if c.Body == text {
			post("/"+r.owner+"/"+r.name+"/issues/resolve_conversation", url.Values{"origin": {"timeline"}, "action": {"Resolve"}, "comment_id": {fmt.Sprint(c.ID)}})
		}
	}
}

// FailCheck also reports a check that failed and then passed.
func (r giteaRepository) FailCheck(pull int, name, output string) {
	commit := r.pull(pull).Head.Sha
	for _, status := range []gitea.CreateStatusOption{
		{State: gitea.StatusFailure, Context: name, Description: output},
		{State: gitea.StatusFailure, Context: "passing"}, {State: gitea.StatusSuccess, Context: "passing"},
	} {
		got(r.clients[Reviewer].CreateStatus(r.owner, r.name, commit, status))(r.t)
	}
}

func (r giteaRepository) SquashMerge(pull int, deleteBranch bool) {
	r.pull(pull)
	r.eventually(func() error {
		merged, resp, err := r.clients[Reviewer].MergePullRequest(r.owner, r.name, int64(pull), gitea.MergePullRequestOption{Style: gitea.MergeStyleSquash, DeleteBranchAfterMerge: &deleteBranch})
		if err == nil && !merged {
			err = fmt.Errorf("merge pull request %d: %s", pull, resp.Status)
		}
		return err
	})
}

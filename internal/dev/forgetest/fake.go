package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// Token is Owner's token on a fake.
const Token = "fake-forge-Zq81xW4v"

const (
	pageSize = 2
	maxBody  = 65536
)

// fake is what GitHub and GitLab have in common.
type fake struct {
	t         *testing.T
	url, root string
	variables [2]string // that hold its address and its token
	issuePath string    // between a repository's address and an issue's number

	mu      sync.Mutex
	repos   []*repository
	lastID  int64
	limited bool // it has answered with a rate limit
}

type repository struct {
	*fake
	id     int64
	path   string
	topics []*topic // by number, from 1
	checks []*check
}

// topic is an issue, or a pull request if it has a source.
type topic struct {
	repo, source            *repository
	number                  int
	title, body, state      string // the state is open, closed or merged
	head, base, finalCommit string
	draft                   bool
	unsent                  bool // Owner has begun a review
	threads                 []*thread
	approvedBy              []string
}

type thread struct {
	path, commit string
	line         int
	resolved     bool
	notes        []note
}

type note struct {
	id           int64
	author, text string
}

type check struct {
	id                   int64
	commit, name, output string
}

// newFake starts a server that has git's routes, and those that routes adds below /api/.
func newFake(t *testing.T, f *fake, routes func(*http.ServeMux)) *fake {
	t.Helper()
	f.t, f.root = t, t.TempDir()
	if err := testenv.MakeHome(f.root); err != nil {
		t.Fatal(err)
	}
	api, mux := http.NewServeMux(), http.NewServeMux()
	routes(api)
	mux.Handle("/api/", f.guard(api))
	mux.Handle("/", &cgi.Handler{
		Path: testenv.Program(t, "git"), Args: []string{"http-backend"},
		Env: append(testenv.Vars(f.root), "GIT_PROJECT_ROOT="+f.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+Owner),
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fake) guard(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case !f.limited:
			f.limited = true
			w.Header().Set("Retry-After", "0")
			refuse(w, http.StatusTooManyRequests, "Slow down")
		default:
			api.ServeHTTP(w, r)
		}
	})
}

func (f *fake) newID() int64 {
	f.lastID++
	return f.lastID
}

// find returns the repository with a path or an id, or nil.
func (f *fake) find(name string) *repository {
	if i := slices.IndexFunc(f.repos, func(r *repository) bool { return r.path == name || fmt.Sprint(r.id) == name }); i >= 0 {
		return f.repos[i]
	}
	return nil
}

func (f *fake) Env() []string {
	return []string{f.variables[0] + "=" + f.url, f.variables[1] + "=" + Token}
}

func (f *fake) NewRepository(account, name string) Repository {
	return f.create(account+"/"+name, "init", "-q", "--bare")
}

func (f *fake) create(path string, gitArgs ...string) *repository {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := &repository{fake: f, id: f.newID(), path: path}
	if _, err := f.run(append(gitArgs, r.dir())...); err != nil {
		f.t.Fatal(err)
	}
	f.repos = append(f.repos, r)
	return r
}

func (f *fake) run(gitArgs ...string) (string, error) {
	cmd := exec.CommandContext(f.t.Context(), "git", gitArgs...)
	cmd.Env = append(testenv.Vars(f.root), "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", gitArgs, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func (r *repository) dir() string { return filepath.Join(r.root, r.path+".git") }

func (r *repository) git(args ...string) string {
	out, err := r.run(append([]string{"-C", r.dir()}, args...)...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// tip returns a branch's commit, or "".
func (r *repository) tip(branch string) string {
	commit, _ := r.run("-C", r.dir(), "rev-parse", "--verify", "refs/heads/"+branch)
	return commit
}

func (r *repository) add(t *topic) *topic {
	t.repo, t.number, t.state = r, len(r.topics)+1, "open"
	r.topics = append(r.topics, t)
	return t
}

// propose opens a pull request, or says why it cannot.
func (r *repository) propose(t *topic) (refusal string) {
	switch {
	case t.source == nil || t.source.tip(t.head) == "" || r.tip(t.base) == "":
		return "no such branch"
	case len(t.body) > maxBody:
		return "the body is too long"
	case slices.ContainsFunc(r.pulls(t.head), func(other *topic) bool { return other.source == t.source && other.state == "open" }):
		return "a pull request exists already"
	}
	r.add(t)
	return ""
}

// pulls returns the pull requests from any repository's branch of a name, the newest first.
func (r *repository) pulls(head string) []*topic {
	found := slices.DeleteFunc(slices.Clone(r.topics), func(t *topic) bool { return t.source == nil || t.head != head })
	slices.Reverse(found)
	return found
}

func (t *topic) edit(body, base string) (refusal string) {
	switch {
	case len(body) > maxBody:
		return "the body is too long"
	case base != "" && t.repo.tip(base) == "":
		return "no such branch"
	case base != "":
		t.base = base
	}
	t.body = body
	return ""
}

func (t *topic) commit() string {
	if t.state != "open" {
		return t.finalCommit
	}
	return t.source.tip(t.head)
}

func (t *topic) address() string {
	return fmt.Sprint(t.repo.url, "/", t.repo.path, t.repo.issuePath, t.number)
}

// say adds a comment to a thread, which may be a new one.
func (t *topic) say(in *thread, author, text string) note {
	if len(in.notes) == 0 {
		t.threads = append(t.threads, in)
	}
	in.notes = append(in.notes, note{t.repo.newID(), author, text})
	return in.notes[len(in.notes)-1]
}

// threadOf returns the thread whose first comment has an id, or nil.
func (t *topic) threadOf(id string) *thread {
	if i := slices.IndexFunc(t.threads, func(in *thread) bool { return fmt.Sprint(in.notes[0].id) == id }); i >= 0 {
		return t.threads[i]
	}
	return nil
}

func (r *repository) failed(commit string) []*check {
	return slices.DeleteFunc(slices.Clone(r.checks), func(c *check) bool { return c.commit != commit })
}

// call is a request to an API, with the repository and the topic that its path names.
type call struct {
	http.ResponseWriter
	*http.Request
	repo  *repository
	topic *topic
}

// routes adds a route to an API.
type routes = func(method, path string, serve func(call))

// router returns a way to add routes below a prefix. Repo reads the repository's name from a request.
func (f *fake) router(mux *http.ServeMux, prefix string, repo func(*http.Request) string) routes {
	return func(method, path string, serve func(call)) {
		mux.HandleFunc(method+" "+prefix+path, func(w http.ResponseWriter, r *http.Request) {
			c := call{ResponseWriter: w, Request: r, repo: f.find(repo(r))}
			number, _ := strconv.Atoi(r.PathValue("number"))
			if c.repo == nil || number > len(c.repo.topics) {
				refuse(w, http.StatusNotFound, "Not Found")
				return
			}
			if number > 0 {
				c.topic = c.repo.topics[number-1]
			}
			serve(c)
		})
	}
}

func read[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // what is missing is then refused
	return body
}

func send[T any](w http.ResponseWriter, answer T) {
	_ = json.NewEncoder(w).Encode(answer) // the client reports a broken answer
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	send(w, struct {
		Message string `json:"message"`
	}{message})
}

// page returns the items that a call asks for, and links the next page.
func page[T any](c call, all []T) []T {
	query := c.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	if number*pageSize < len(all) {
		query.Set("page", fmt.Sprint(number+1))
		c.ResponseWriter.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.repo.url, c.URL.EscapedPath(), query.Encode()))
	}
	return append([]T{}, all[min((number-1)*pageSize, len(all)):min(number*pageSize, len(all))]...)
}

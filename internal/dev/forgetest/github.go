package forgetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
)

// GitHub starts a fake of GitHub Enterprise. As on GitHub, a job's log is on
// another host, and the test fails if the token is sent there.
func GitHub(t *testing.T) Forge {
	t.Helper()
	logs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect to another host")
		}
		for line := range strings.Lines(r.URL.Query().Get("output") + "\n##[error]Process completed with exit code 1.\nCleaning up orphan processes\n") {
			fmt.Fprint(w, "2026-01-01T00:00:00.0000000Z ", line)
		}
	}))
	t.Cleanup(logs.Close)
	f := &fake{variables: [2]string{"GH_HOST", "GH_ENTERPRISE_TOKEN"}, issuePath: "/issues/"}
	return newFake(t, f, func(mux *http.ServeMux) {
		on := f.router(mux, "/api/v3/repos/{owner}/{name}", func(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("name") })
		gitHubTopics(on)
		gitHubComments(on)
		gitHubChecks(on, logs.URL)
		mux.HandleFunc("POST /api/graphql", f.graphQL)
	})
}

func login(name string) *github.User { return &github.User{Login: &name} }

func gitHubPull(t *topic) *github.PullRequest {
	p := &github.PullRequest{
		Number: &t.number, NodeID: new(fmt.Sprint(t.repo.id, "/", t.number)), Title: &t.title, Body: &t.body, State: &t.state, Draft: &t.draft,
		HTMLURL: new(strings.Replace(t.address(), "/issues/", "/pull/", 1)), Base: &github.PullRequestBranch{Ref: &t.base},
		Head: &github.PullRequestBranch{Ref: &t.head, SHA: new(t.commit()), Repo: &github.Repository{FullName: &t.source.path}},
	}
	if t.state == "merged" {
		p.State, p.MergedAt = new("closed"), &github.Timestamp{Time: time.Now()}
	}
	return p
}

func gitHubTopics(on routes) {
	on("GET", "/issues/{number}", func(c call) {
		issue := github.Issue{Title: &c.topic.title, Body: &c.topic.body, User: login(Visitor), HTMLURL: new(c.topic.address())}
		if c.topic.source != nil {
			issue.PullRequestLinks = &github.PullRequestLinks{}
		}
		send(c.ResponseWriter, issue)
	})
	on("GET", "/pulls", func(c call) {
		var found []*github.PullRequest
		owner, head, _ := strings.Cut(c.FormValue("head"), ":")
		for _, t := range c.repo.pulls(head) {
			if path.Dir(t.source.path) == owner && (t.state == "open" || c.FormValue("state") == "all") {
				found = append(found, gitHubPull(t))
			}
		}
		send(c.ResponseWriter, page(c, found))
	})
	on("POST", "/pulls", func(c call) {
		want := read[github.CreatePullRequest](c.Request)
		owner, head, _ := strings.Cut(want.Head, ":")
		t := &topic{source: c.repo.find(owner + "/" + c.PathValue("name")), head: head, base: want.Base, title: want.GetTitle(), body: want.GetBody(), draft: want.GetDraft()}
		if refusal := c.repo.propose(t); refusal != "" {
			refuse(c.ResponseWriter, http.StatusUnprocessableEntity, refusal)
			return
		}
		send(c.ResponseWriter, gitHubPull(t))
	})
	on("PATCH", "/pulls/{number}", func(c call) {
		want := read[struct{ Body, Base string }](c.Request)
		if refusal := c.topic.edit(want.Body, want.Base); refusal != "" {
			refuse(c.ResponseWriter, http.StatusUnprocessableEntity, refusal)
			return
		}
		send(c.ResponseWriter, gitHubPull(c.topic))
	})
	on("GET", "/collaborators/{account}/permission", func(c call) {
		level := map[string]string{Owner: "admin", Reviewer: "write", Visitor: "read"}[c.PathValue("account")]
		send(c.ResponseWriter, github.RepositoryPermissionLevel{Permission: &level})
	})
}

func gitHubComments(on routes) {
	on("GET", "/issues/{number}/comments", func(c call) {
		var all []github.IssueComment
		for _, in := range c.topic.threads {
			if n := in.notes[0]; in.path == "" {
				all = append(all, github.IssueComment{ID: &n.id, User: login(n.author), Body: &n.text})
			}
		}
		send(c.ResponseWriter, page(c, all))
	})
	on("POST", "/issues/{number}/comments", func(c call) {
		send(c.ResponseWriter, github.IssueComment{ID: new(c.topic.say(&thread{}, Owner, read[github.IssueCommentRequest](c.Request).Body).id)})
	})
	on("GET", "/pulls/{number}/comments", func(c call) {
		var all []github.PullRequestComment
		for _, in := range c.topic.threads {
			for i, n := range in.notes {
				comment := github.PullRequestComment{
					ID: &n.id, NodeID: new(fmt.Sprint("comment", n.id)), User: login(n.author), Body: &n.text,
					Path: &in.path, OriginalLine: &in.line, OriginalCommitID: &in.commit, Side: new("RIGHT"),
				}
				if i > 0 {
					comment.InReplyTo = &in.notes[0].id
				}
				if in.path != "" {
					all = append(all, comment)
				}
			}
		}
		send(c.ResponseWriter, page(c, all))
	})
	on("POST", "/pulls/{number}/comments", func(c call) {
		reply := read[struct {
			Body string
			To   int64 `json:"in_reply_to"`
		}](c.Request)
		if c.topic.unsent {
			refuse(c.ResponseWriter, http.StatusUnprocessableEntity, "a user can have only one pending review")
			return
		}
		if in := c.topic.threadOf(fmt.Sprint(reply.To)); in != nil && in.path != "" {
			send(c.ResponseWriter, github.PullRequestComment{ID: new(c.topic.say(in, Owner, reply.Body).id)})
			return
		}
		refuse(c.ResponseWriter, http.StatusUnprocessableEntity, "in_reply_to is no thread's first comment")
	})
	on("GET", "/pulls/{number}/reviews", func(c call) {
		var all []github.PullRequestReview
		for _, name := range c.topic.approvedBy {
			all = append(all, github.PullRequestReview{User: login(name), State: new("APPROVED"), Body: new("Looks good.")})
		}
		if c.topic.unsent {
			all = append(all, github.PullRequestReview{ID: new(int64(-1)), User: login(Owner), State: new("PENDING")})
		}
		send(c.ResponseWriter, page(c, all))
	})
}

func gitHubChecks(on routes, logs string) {
	on("GET", "/commits/{commit}/check-runs", func(c call) {
		all := []*github.CheckRun{{Name: new("passing"), Conclusion: new("success")}}
		for _, failed := range c.repo.failed(c.PathValue("commit")) {
			all = append(all, &github.CheckRun{ID: &failed.id, Name: &failed.name, Conclusion: new("failure"), App: &github.App{Slug: new("github-actions")}})
		}
		send(c.ResponseWriter, github.ListCheckRunsResults{CheckRuns: page(c, all)})
	})
	on("GET", "/check-runs/{id}/annotations", func(c call) {
		send(c.ResponseWriter, []github.CheckRunAnnotation{{Path: new(".github"), StartLine: new(9), AnnotationLevel: new("failure"), Message: new("Process completed with exit code 1.")}})
	})
	on("GET", "/actions/jobs/{id}/logs", func(c call) {
		for _, failed := range c.repo.checks {
			if fmt.Sprint(failed.id) == c.PathValue("id") {
				http.Redirect(c.ResponseWriter, c.Request, logs+"?output="+url.QueryEscape(failed.output), http.StatusFound)
			}
		}
	})
	// Actions sets no status, and a commit without one is pending.
	on("GET", "/commits/{commit}/status", func(c call) { send(c.ResponseWriter, github.CombinedStatus{State: new("pending")}) })
}

// graphQL marks a pull request ready, or lists its threads one to a page.
func (f *fake) graphQL(w http.ResponseWriter, r *http.Request) {
	request := read[struct {
		Query     string
		Variables struct{ ID, After string }
	}](r)
	number, _ := strconv.Atoi(path.Base(request.Variables.ID))
	t := f.find(path.Dir(request.Variables.ID)).topics[number-1]
	if strings.Contains(request.Query, "markPullRequestReadyForReview") {
		t.draft = false
		fmt.Fprint(w, `{"data": {"markPullRequestReadyForReview": {"clientMutationId": null}}}`)
		return
	}
	at, _ := strconv.Atoi(request.Variables.After)
	node := ""
	if at < len(t.threads) && t.threads[at].path != "" {
		node = fmt.Sprintf(`{"isResolved": %t, "comments": {"nodes": [{"id": "comment%d"}]}}`, t.threads[at].resolved, t.threads[at].notes[0].id)
	}
	fmt.Fprintf(w, `{"data": {"node": {"reviewThreads": {"nodes": [%s], "pageInfo": {"hasNextPage": %t, "endCursor": "%d"}}}}}`, node, at+1 < len(t.threads), at+1)
}

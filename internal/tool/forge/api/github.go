package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/stile/stile/internal/fault"
)

type gitHub struct {
	*github.Client
	owner, name string
	graphQL     string // its address
}

func newGitHub(web *url.URL, path string, t *transport) (Client, error) {
	rest, graphQL := web.JoinPath("api/v3/"), web.JoinPath("api/graphql")
	if inGitHubCloud(web.Host) {
		rest = &url.URL{Scheme: "https", Host: "api." + web.Host, Path: "/"}
		graphQL = rest.JoinPath("graphql")
	}
	client, err := github.NewClient(github.WithHTTPClient(t.client(rest)), github.WithURLs(new(rest.String()), nil), github.WithDisableRateLimitCheck())
	owner, name, _ := strings.Cut(path, "/")
	return gitHub{client, owner, name, graphQL.String()}, err
}

// inGitHubCloud reports whether GitHub itself runs a host, and not an enterprise.
func inGitHubCloud(host string) bool {
	host = strings.ToLower(strings.Trim(strings.TrimPrefix(host, "https://"), "/"))
	return host == "github.com" || strings.HasSuffix(host, ".ghe.com")
}

func gitHubPages() github.ListOptions { return github.ListOptions{PerPage: pageSize} }

func gitHubComment(kind string, id int64, author *github.User, body string) Comment {
	return Comment{ID: fmt.Sprint(kind, "-", id), Author: User{Name: author.GetLogin()}, Body: body}
}

func (g gitHub) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := g.Issues.Get(ctx, g.owner, g.name, number)
	if err != nil || issue.IsPullRequest() {
		return Issue{}, cmp.Or(err, errPull)
	}
	comments, err := g.conversation(ctx, number)
	own := gitHubComment("issue", issue.GetID(), issue.User, issue.GetBody())
	return Issue{issue.GetHTMLURL(), issue.GetTitle(), append([]Comment{own}, comments...)}, err
}

func (g gitHub) conversation(ctx context.Context, number int) (comments []Comment, _ error) {
	all, err := collect(g.Issues.ListCommentsIter(ctx, g.owner, g.name, number, &github.IssueListCommentsOptions{ListOptions: gitHubPages()}))
	for _, c := range all {
		comments = append(comments, gitHubComment("comment", c.GetID(), c.User, c.GetBody()))
	}
	return comments, err
}

func gitHubPull(p *github.PullRequest) *Pull {
	pull := &Pull{
		URL: p.GetHTMLURL(), Title: p.GetTitle(), Body: p.GetBody(), Base: p.GetBase().GetRef(), Commit: p.GetHead().GetSHA(),
		State: State(p.GetState()), Draft: p.GetDraft(), number: p.GetNumber(), node: p.GetNodeID(),
	}
	if p.MergedAt != nil {
		pull.State = Merged
	}
	return pull
}

func (g gitHub) FindPull(ctx context.Context, head Head, _ time.Time) (*Pull, error) {
	options := &github.PullRequestListOptions{State: "all", Head: head.owner() + ":" + head.Branch, ListOptions: gitHubPages()}
	for p, err := range g.PullRequests.ListIter(ctx, g.owner, g.name, options) {
		if err != nil {
			return nil, err
		}
		if p.GetHead().GetRef() == head.Branch && strings.EqualFold(p.GetHead().GetRepo().GetFullName(), head.Repository) {
			return gitHubPull(p), nil
		}
	}
	return nil, nil
}

func (g gitHub) OpenPull(ctx context.Context, head Head, want Pull) (*Pull, error) {
	p, _, err := g.PullRequests.Create(ctx, g.owner, g.name, github.CreatePullRequest{
		Title: &want.Title, Body: &want.Body, Head: head.owner() + ":" + head.Branch, Base: want.Base, Draft: &want.Draft,
	})
	if err != nil {
		return nil, err
	}
	return gitHubPull(p), nil
}

func (g gitHub) EditPull(ctx context.Context, p *Pull, want Pull) error {
	edit := &github.PullRequest{Body: &want.Body}
	if want.Base != p.Base {
		edit.Base = &github.PullRequestBranch{Ref: &want.Base}
	}
	if _, _, err := g.PullRequests.Edit(ctx, g.owner, g.name, p.number, edit); err != nil || !p.Draft || want.Draft {
		return err
	}
	_, err := g.query(ctx, `mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`, p.node, "")
	return err
}

// gitHubThreads is a page of a pull request's threads.
type gitHubThreads struct {
	Nodes []struct {
		IsResolved bool
		Comments   struct{ Nodes []struct{ ID string } }
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// query asks GraphQL about a pull request. REST neither says which threads are
// resolved nor marks a draft ready.
func (g gitHub) query(ctx context.Context, query, id, after string) (gitHubThreads, error) {
	var request struct {
		Query     string `json:"query"`
		Variables struct {
			ID    string `json:"id"`
			After string `json:"after,omitempty"`
		} `json:"variables"`
	}
	var answer struct {
		Data struct {
			Node struct{ ReviewThreads gitHubThreads }
		}
		Errors []struct{ Message string }
	}
	request.Query, request.Variables.ID, request.Variables.After = query, id, after
	req, err := g.NewRequest(ctx, http.MethodPost, g.graphQL, request)
	if err == nil {
		_, err = g.Do(req, &answer)
	}
	if err == nil && len(answer.Errors) > 0 {
		err = fault.Refusedf("%s: %s", g.graphQL, answer.Errors[0].Message)
	}
	return answer.Data.Node.ReviewThreads, err
}

// resolved returns the first comment of each resolved thread, by its id in GraphQL.
func (g gitHub) resolved(ctx context.Context, p *Pull) (ids []string, _ error) {
	const query = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest { reviewThreads(first: 100, after: $after) {
		nodes { isResolved comments(first: 1) { nodes { id } } } pageInfo { hasNextPage endCursor } } } } }`
	for after := ""; ; {
		page, err := g.query(ctx, query, p.node, after)
		for _, thread := range page.Nodes {
			if thread.IsResolved && len(thread.Comments.Nodes) > 0 {
				ids = append(ids, thread.Comments.Nodes[0].ID)
			}
		}
		if err != nil || !page.PageInfo.HasNextPage {
			return ids, err
		}
		after = page.PageInfo.EndCursor
	}
}

func (g gitHub) lineThreads(ctx context.Context, p *Pull, pending int64) (threads []Thread, _ error) {
	resolved, err := g.resolved(ctx, p)
	if err != nil {
		return nil, err
	}
	all, err := collect(g.PullRequests.ListCommentsIter(ctx, g.owner, g.name, p.number, &github.PullRequestListCommentsOptions{ListOptions: gitHubPages()}))
	for _, c := range all {
		if pending != 0 && c.GetPullRequestReviewID() == pending {
			continue
		}
		root := cmp.Or(c.GetInReplyTo(), c.GetID())
		at := slices.IndexFunc(threads, func(t Thread) bool { return t.root == root })
		if at < 0 {
			// The original lines stay when later commits make the comment outdated.
			place := Place{Path: c.GetPath(), Line: cmp.Or(c.GetOriginalStartLine(), c.GetOriginalLine()), End: c.GetOriginalLine()}
			if c.GetSide() != "LEFT" {
				place.Commit = c.GetOriginalCommitID()
			}
			if c.GetSubjectType() == "file" {
				place.Line, place.End = 0, 0
			}
			at, threads = len(threads), append(threads, Thread{Place: place, Resolved: slices.Contains(resolved, c.GetNodeID()), root: root})
		}
		threads[at].Comments = append(threads[at].Comments, gitHubComment("line", c.GetID(), c.User, c.GetBody()))
	}
	return threads, err
}

func (g gitHub) Review(ctx context.Context, p *Pull) (r Review, _ error) {
	reviews, err := collect(g.PullRequests.ListReviewsIter(ctx, g.owner, g.name, p.number, new(gitHubPages())))
	if err != nil {
		return r, err
	}
	var pending int64 // the user's own review, not yet sent
	for _, review := range reviews {
		comment := gitHubComment("review", review.GetID(), review.User, review.GetBody())
		switch state := review.GetState(); state {
		case "PENDING":
			pending, r.Unsent = review.GetID(), true
		case "COMMENTED":
			r.add(comment)
		default:
			r.verdict(comment, state == "APPROVED", state == "DISMISSED")
		}
	}
	threads, err := g.lineThreads(ctx, p, pending)
	if err != nil {
		return r, err
	}
	comments, err := g.conversation(ctx, p.number)
	r.Threads = append(r.Threads, threads...)
	r.add(comments...)
	return r, err
}

func (g gitHub) Reply(ctx context.Context, p *Pull, t Thread, text string) (err error) {
	if t.root != 0 {
		_, _, err = g.PullRequests.CreateCommentInReplyTo(ctx, g.owner, g.name, p.number, text, t.root)
	} else {
		_, _, err = g.Issues.CreateComment(ctx, g.owner, g.name, p.number, github.IssueCommentRequest{Body: text})
	}
	return err
}

// FailedChecks reads both of GitHub's kinds: check runs, and commit statuses.
func (g gitHub) FailedChecks(ctx context.Context, p *Pull) (checks []Check, _ error) {
	for run, err := range g.Checks.ListCheckRunsForRefIter(ctx, g.owner, g.name, p.Commit, &github.ListCheckRunsOptions{ListOptions: gitHubPages()}) {
		if err != nil {
			return nil, err
		}
		if conclusion := run.GetConclusion(); conclusion == "failure" || conclusion == "timed_out" {
			check, err := g.failedRun(ctx, p, run)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check)
		}
	}
	statuses, err := collect(g.Repositories.ListCombinedStatusIter(ctx, g.owner, g.name, p.Commit, new(gitHubPages())))
	for _, status := range statuses {
		if state := status.GetState(); state == "failure" || state == "error" {
			checks = append(checks, Check{Name: status.GetContext(), URL: status.GetTargetURL(), Output: status.GetDescription()})
		}
	}
	return checks, err
}

func (g gitHub) failedRun(ctx context.Context, p *Pull, run *github.CheckRun) (Check, error) {
	check := Check{Name: run.GetName(), URL: run.GetHTMLURL()}
	said := []string{g.jobLog(ctx, run), run.GetOutput().GetTitle(), run.GetOutput().GetSummary()}
	notes, err := collect(g.Checks.ListCheckRunAnnotationsIter(ctx, g.owner, g.name, run.GetID(), new(gitHubPages())))
	for _, note := range notes {
		// Actions puts a note on ".github" for every step that fails.
		if note.GetAnnotationLevel() != "failure" || note.GetPath() == ".github" {
			continue
		}
		said = append(said, fmt.Sprintf("%s:%d: %s", note.GetPath(), note.GetStartLine(), note.GetMessage()))
		if check.Path == "" {
			check.Place = Place{note.GetPath(), note.GetStartLine(), note.GetEndLine(), p.Commit}
		}
	}
	check.Output = strings.Join(said, "\n")
	return check, err
}

// jobLog returns an Actions job's log up to its last error, without the times.
// It returns "" if the log has expired, or the token may not read it.
func (g gitHub) jobLog(ctx context.Context, run *github.CheckRun) string {
	if run.GetApp().GetSlug() != "github-actions" {
		return ""
	}
	req, err := g.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/%s/actions/jobs/%d/logs", g.owner, g.name, run.GetID()), nil)
	if err != nil {
		return ""
	}
	resp, err := g.BareDo(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	raw, _ := io.ReadAll(resp.Body)
	var log []byte
	end := 0
	for line := range strings.Lines(string(raw)) {
		_, line, _ = strings.Cut(line, " ")
		log = append(log, line...)
		if strings.HasPrefix(line, "##[error]") {
			end = len(log)
		}
	}
	return tail(log[:cmp.Or(end, len(log))])
}

func (g gitHub) CanWrite(ctx context.Context, user User) (bool, error) {
	level, _, err := g.Repositories.GetPermissionLevel(ctx, g.owner, g.name, url.PathEscape(user.Name))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

package api

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"
)

type giteaRepo struct {
	client      *gitea.Client
	owner, name string
}

func newGitea(web *url.URL, path string, t *transport) (Client, error) {
	client, err := gitea.NewClient(web.String(), gitea.SetHTTPClient(t.client(web)), gitea.SetGiteaVersion(""))
	owner, name, _ := strings.Cut(path, "/")
	return giteaRepo{client, owner, name}, err
}

// with returns the client, which keeps one context for all its calls.
func (g giteaRepo) with(ctx context.Context) *gitea.Client {
	g.client.SetContext(ctx)
	return g.client
}

// giteaPages walks a list. Some lists name no next page and only give their
// length, and some come whole whatever page is asked for.
func giteaPages[T any](list func(gitea.ListOptions) ([]T, *gitea.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, seen := 1, 0; ; page++ {
			items, resp, err := list(gitea.ListOptions{Page: page, PageSize: pageSize})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			seen += len(items)
			total, _ := strconv.Atoi(resp.Header.Get("X-Total-Count"))
			if len(items) == 0 || resp.NextPage == 0 && seen >= total {
				return
			}
		}
	}
}

func giteaComment(kind string, id int64, author *gitea.User, body string) Comment {
	return Comment{ID: fmt.Sprint(kind, "-", id), Author: User{Name: cmp.Or(author, &gitea.User{}).UserName}, Body: body}
}

func (g giteaRepo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := g.with(ctx).GetIssue(g.owner, g.name, int64(number))
	if err != nil || issue.PullRequest != nil {
		return Issue{}, cmp.Or(err, errPull)
	}
	comments, err := g.conversation(ctx, number)
	return Issue{issue.HTMLURL, issue.Title, append([]Comment{giteaComment("issue", issue.ID, issue.Poster, issue.Body)}, comments...)}, err
}

func (g giteaRepo) conversation(ctx context.Context, number int) (comments []Comment, _ error) {
	all, err := collect(giteaPages(func(page gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return g.with(ctx).ListIssueComments(g.owner, g.name, int64(number), gitea.ListIssueCommentOptions{ListOptions: page})
	}))
	for _, c := range all {
		comments = append(comments, giteaComment("comment", c.ID, c.Poster, c.Body))
	}
	return comments, err
}

func giteaPull(p *gitea.PullRequest) *Pull {
	pull := &Pull{URL: p.HTMLURL, Title: p.Title, Body: p.Body, State: State(p.State), Draft: p.Draft, number: int(p.Index)}
	if p.Base != nil && p.Head != nil {
		pull.Base, pull.Commit = p.Base.Name, p.Head.Sha
	}
	if p.HasMerged {
		pull.State = Merged
	}
	return pull
}

// FindPull reads the list from its newest, as Gitea cannot search it by head.
func (g giteaRepo) FindPull(ctx context.Context, head Head, since time.Time) (*Pull, error) {
	for p, err := range giteaPages(func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.with(ctx).ListRepoPullRequests(g.owner, g.name, gitea.ListPullRequestsOptions{ListOptions: page, State: gitea.StateAll})
	}) {
		if err != nil || p.Created != nil && p.Created.Before(since) {
			return nil, err
		}
		// Name is still the branch's after that is deleted, and Ref is not.
		if h := p.Head; h != nil && h.Name == head.Branch && h.Repository != nil && strings.EqualFold(h.Repository.FullName, head.Repository) {
			return giteaPull(p), nil
		}
	}
	return nil, nil
}

func (g giteaRepo) OpenPull(ctx context.Context, head Head, want Pull) (*Pull, error) {
	if want.Draft {
		want.Title = "WIP: " + want.Title
	}
	p, _, err := g.with(ctx).CreatePullRequest(g.owner, g.name, gitea.CreatePullRequestOption{
		Title: want.Title, Body: want.Body, Head: head.owner() + ":" + head.Branch, Base: want.Base,
	})
	if err != nil {
		return nil, err
	}
	return giteaPull(p), nil
}

func (g giteaRepo) EditPull(ctx context.Context, p *Pull, want Pull) error {
	edit := gitea.EditPullRequestOption{Body: &want.Body, Base: want.Base}
	if p.Draft && !want.Draft {
		edit.Title = withoutDraftMark(p.Title)
	}
	_, _, err := g.with(ctx).EditPullRequest(g.owner, g.name, int64(p.number), edit)
	return err
}

func (g giteaRepo) Review(ctx context.Context, p *Pull) (r Review, _ error) {
	for review, err := range giteaPages(func(page gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return g.with(ctx).ListPullReviews(g.owner, g.name, int64(p.number), gitea.ListPullReviewsOptions{ListOptions: page})
	}) {
		if err != nil {
			return r, err
		}
		comment := giteaComment("review", review.ID, review.Reviewer, review.Body)
		switch review.State {
		case gitea.ReviewStateComment:
			r.add(comment)
		case gitea.ReviewStateApproved, gitea.ReviewStateRequestChanges:
			r.verdict(comment, review.State == gitea.ReviewStateApproved, review.Dismissed)
		default: // not yet sent, or only asked for
			r.Unsent = r.Unsent || review.State == gitea.ReviewStatePending
			continue
		}
		if review.CodeCommentsCount == 0 {
			continue
		}
		comments, _, err := g.with(ctx).ListPullReviewComments(g.owner, g.name, int64(p.number), review.ID)
		if err != nil {
			return r, err
		}
		// A comment's own commit is the one that wrote the line, not the one that was read.
		r.Threads = append(r.Threads, giteaThreads(comments, cmp.Or(review.CommitID, p.Commit))...)
	}
	comments, err := g.conversation(ctx, p.number)
	r.add(comments...)
	return r, err
}

// giteaThreads makes a thread of a review's comments on each line. A reply joins the
// review that it answers, so another review's comment on that line is not resolved with it.
func giteaThreads(comments []*gitea.PullReviewComment, commit string) (threads []Thread) {
	slices.SortFunc(comments, func(a, b *gitea.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	for _, c := range comments {
		place := Place{Path: c.Path, Line: int(c.LineNum), Commit: commit}
		if c.LineNum == 0 {
			place = Place{Path: c.Path, Line: int(c.OldLineNum)}
		}
		at := slices.IndexFunc(threads, func(t Thread) bool { return t.Place == place })
		if at < 0 {
			at, threads = len(threads), append(threads, Thread{Place: place, Resolved: c.Resolver != nil})
		}
		threads[at].Comments = append(threads[at].Comments, giteaComment("line", c.ID, c.Reviewer, c.Body))
	}
	return threads
}

// Reply comments on the thread's line, which is how Gitea's own pages reply.
func (g giteaRepo) Reply(ctx context.Context, p *Pull, t Thread, text string) error {
	if t.Line == 0 {
		_, _, err := g.with(ctx).CreateIssueComment(g.owner, g.name, int64(p.number), gitea.CreateIssueCommentOption{Body: text})
		return err
	}
	comment := gitea.CreatePullReviewComment{Path: t.Path, Body: text, NewLineNum: int64(t.Line)}
	if t.Commit == "" {
		comment.NewLineNum, comment.OldLineNum = 0, int64(t.Line)
	}
	_, _, err := g.with(ctx).CreatePullReview(g.owner, g.name, int64(p.number), gitea.CreatePullReviewOptions{
		State: gitea.ReviewStateComment, CommitID: t.Commit, Comments: []gitea.CreatePullReviewComment{comment},
	})
	return err
}

// FailedChecks goes by the latest status of each name.
func (g giteaRepo) FailedChecks(ctx context.Context, p *Pull) (checks []Check, _ error) {
	statuses, err := collect(giteaPages(func(page gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return g.with(ctx).ListStatuses(g.owner, g.name, p.Commit, gitea.ListStatusesOption{ListOptions: page})
	}))
	slices.SortFunc(statuses, func(a, b *gitea.Status) int { return cmp.Compare(b.ID, a.ID) })
	seen := map[string]bool{}
	for _, status := range statuses {
		if !seen[status.Context] && (status.State == gitea.StatusFailure || status.State == gitea.StatusError) {
			checks = append(checks, Check{Name: status.Context, URL: status.TargetURL, Output: status.Description})
		}
		seen[status.Context] = true
	}
	return checks, err
}

// CanWrite asks for the user's permission. Gitea tells that only to a repository's
// admins, and tells others who can be assigned, which takes the right to write.
func (g giteaRepo) CanWrite(ctx context.Context, user User) (bool, error) {
	level, _, err := g.with(ctx).CollaboratorPermission(g.owner, g.name, user.Name)
	switch {
	case hasStatus(err, http.StatusNotFound):
		return false, nil
	case hasStatus(err, http.StatusForbidden):
		writers, _, err := g.with(ctx).GetAssignees(g.owner, g.name)
		return slices.ContainsFunc(writers, func(u *gitea.User) bool { return u.UserName == user.Name }), err
	case err != nil || level == nil:
		return false, err
	}
	return slices.Contains([]gitea.AccessMode{gitea.AccessModeWrite, gitea.AccessModeAdmin, gitea.AccessModeOwner}, level.Permission), nil
}

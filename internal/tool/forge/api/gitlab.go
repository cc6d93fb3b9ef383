package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v2"
)

type gitLab struct {
	*gitlab.Client
	path string
}

func newGitLab(web *url.URL, path string, t *transport) (Client, error) {
	client, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{},
		gitlab.WithBaseURL(web.String()), gitlab.WithHTTPClient(t.client(web)), gitlab.WithoutRetries())
	return gitLab{client, path}, err
}

func gitLabPages() gitlab.ListOptions { return gitlab.ListOptions{PerPage: pageSize} }

// gitLabComments leaves out GitLab's own notes, and those that only members may read.
func gitLabComments(notes []*gitlab.Note) (comments []Comment) {
	for _, n := range notes {
		if !n.System && !n.Internal {
			comments = append(comments, Comment{ID: fmt.Sprint("note-", n.ID), Author: User{n.Author.Username, n.Author.ID}, Body: n.Body})
		}
	}
	return comments
}

func (g gitLab) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := g.Issues.GetIssue(g.path, int64(number), gitlab.WithContext(ctx))
	if err != nil {
		return Issue{}, err
	}
	options := &gitlab.ListIssueNotesOptions{ListOptions: gitLabPages(), Sort: new("asc")}
	notes, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.Notes.ListIssueNotes(g.path, int64(number), options, page, gitlab.WithContext(ctx))
	})
	own := Comment{Body: issue.Description}
	if issue.Author != nil {
		own.Author = User{issue.Author.Username, issue.Author.ID}
	}
	return Issue{issue.WebURL, issue.Title, append([]Comment{own}, gitLabComments(notes)...)}, err
}

func gitLabPull(m *gitlab.BasicMergeRequest) *Pull {
	p := &Pull{URL: m.WebURL, Title: m.Title, Body: m.Description, Base: m.TargetBranch, Commit: m.SHA, State: State(m.State), Draft: m.Draft, number: int(m.IID)}
	if p.State != Closed && p.State != Merged {
		p.State = Open
	}
	return p
}

func (g gitLab) projectID(ctx context.Context, path string) (int64, error) {
	project, _, err := g.Projects.GetProject(path, nil, gitlab.WithContext(ctx))
	if err != nil {
		return 0, err
	}
	return project.ID, nil
}

func (g gitLab) FindPull(ctx context.Context, head Head, _ time.Time) (*Pull, error) {
	source, err := g.projectID(ctx, head.Repository)
	if err != nil {
		return nil, err
	}
	options := &gitlab.ListProjectMergeRequestsOptions{ListOptions: gitLabPages(), SourceBranch: &head.Branch}
	all, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return g.MergeRequests.ListProjectMergeRequests(g.path, options, page, gitlab.WithContext(ctx))
	})
	for _, m := range all {
		if m.SourceProjectID == source {
			return gitLabPull(m), nil
		}
	}
	return nil, err
}

// OpenPull asks the head's project, as GitLab wants for a fork.
func (g gitLab) OpenPull(ctx context.Context, head Head, want Pull) (*Pull, error) {
	target, err := g.projectID(ctx, g.path)
	if err != nil {
		return nil, err
	}
	if want.Draft {
		want.Title = "Draft: " + want.Title
	}
	m, _, err := g.MergeRequests.CreateMergeRequest(head.Repository, &gitlab.CreateMergeRequestOptions{
		Title: &want.Title, Description: &want.Body, SourceBranch: &head.Branch, TargetBranch: &want.Base, TargetProjectID: &target,
	}, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	return gitLabPull(&m.BasicMergeRequest), nil
}

func (g gitLab) EditPull(ctx context.Context, p *Pull, want Pull) error {
	edit := &gitlab.UpdateMergeRequestOptions{Description: &want.Body}
	if want.Base != p.Base {
		edit.TargetBranch = &want.Base
	}
	if p.Draft && !want.Draft {
		edit.Title = new(withoutDraftMark(p.Title))
	}
	_, _, err := g.MergeRequests.UpdateMergeRequest(g.path, int64(p.number), edit, gitlab.WithContext(ctx))
	return err
}

func (g gitLab) Review(ctx context.Context, p *Pull) (r Review, _ error) {
	options := &gitlab.ListMergeRequestDiscussionsOptions{ListOptions: gitLabPages()}
	discussions, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Discussion, *gitlab.Response, error) {
		return g.Discussions.ListMergeRequestDiscussions(g.path, int64(p.number), options, page, gitlab.WithContext(ctx))
	})
	if err != nil {
		return r, err
	}
	for _, d := range discussions {
		if comments := gitLabComments(d.Notes); len(comments) > 0 {
			r.Threads = append(r.Threads, Thread{Place: gitLabPlace(d.Notes[0].Position), Resolved: d.Notes[0].Resolved, Comments: comments, discussion: d.ID})
		}
	}
	approvals, _, err := g.MergeRequestApprovals.GetConfiguration(g.path, int64(p.number), gitlab.WithContext(ctx))
	if err != nil {
		return r, err
	}
	for _, approval := range approvals.ApprovedBy {
		if approval.User != nil {
			r.ApprovedBy = append(r.ApprovedBy, approval.User.Username)
		}
	}
	return r, nil
}

func gitLabPlace(at *gitlab.NotePosition) Place {
	switch {
	case at == nil:
		return Place{}
	case at.NewLine == 0 && at.OldLine != 0:
		return Place{Path: at.OldPath, Line: int(at.OldLine)}
	}
	place := Place{at.NewPath, int(at.NewLine), int(at.NewLine), at.HeadSHA}
	if r := at.LineRange; r != nil && r.StartRange != nil && r.StartRange.NewLine > 0 {
		place.Line = int(r.StartRange.NewLine)
	}
	return place
}

func (g gitLab) Reply(ctx context.Context, p *Pull, t Thread, text string) (err error) {
	if t.discussion != "" {
		_, _, err = g.Discussions.AddMergeRequestDiscussionNote(g.path, int64(p.number), t.discussion,
			&gitlab.AddMergeRequestDiscussionNoteOptions{Body: &text}, gitlab.WithContext(ctx))
	} else {
		_, _, err = g.Notes.CreateMergeRequestNote(g.path, int64(p.number), &gitlab.CreateMergeRequestNoteOptions{Body: &text}, gitlab.WithContext(ctx))
	}
	return err
}

// FailedChecks returns the failed jobs of the newest pipeline, or the pipeline
// itself if it failed and none of its jobs did.
func (g gitLab) FailedChecks(ctx context.Context, p *Pull) (checks []Check, _ error) {
	m, _, err := g.MergeRequests.GetMergeRequest(g.path, int64(p.number), nil, gitlab.WithContext(ctx))
	if err != nil || m.HeadPipeline == nil {
		return nil, err
	}
	pipeline := m.HeadPipeline
	options := &gitlab.ListJobsOptions{ListOptions: gitLabPages(), Scope: &[]gitlab.BuildStateValue{gitlab.Failed}}
	jobs, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Job, *gitlab.Response, error) {
		return g.Jobs.ListPipelineJobs(pipeline.ProjectID, pipeline.ID, options, page, gitlab.WithContext(ctx))
	})
	for _, job := range jobs {
		if !job.AllowFailure {
			checks = append(checks, Check{Name: job.Name, URL: job.WebURL, Output: g.jobLog(ctx, pipeline.ProjectID, job)})
		}
	}
	if len(checks) == 0 && pipeline.Status == string(gitlab.Failed) {
		checks = []Check{{Name: "pipeline", URL: pipeline.WebURL, Output: pipeline.YamlErrors}}
	}
	return checks, err
}

// jobLog returns the end of a job's log without the marks of its sections, or
// only why the job failed if the log cannot be had.
func (g gitLab) jobLog(ctx context.Context, project int64, job *gitlab.Job) string {
	trace, _, err := g.Jobs.GetTraceFile(project, job.ID, gitlab.WithContext(ctx))
	if err != nil {
		return job.FailureReason
	}
	log, _ := io.ReadAll(trace) // it is in memory
	return regexp.MustCompile(`section_(start|end):\d+:\S+\r`).ReplaceAllString(tail(log), "")
}

func (g gitLab) CanWrite(ctx context.Context, user User) (bool, error) {
	member, _, err := g.ProjectMembers.GetInheritedProjectMember(g.path, user.id, gitlab.WithContext(ctx))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil && member.AccessLevel >= gitlab.DeveloperPermissions, err
}

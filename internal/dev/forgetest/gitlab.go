package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	gitlab "gitlab.com/gitlab-org/api/client-go/v2"
)

// GitLab starts a fake of GitLab.
func GitLab(t *testing.T) Forge {
	t.Helper()
	f := &fake{variables: [2]string{"GITLAB_HOST", "GITLAB_TOKEN"}, issuePath: "/-/issues/"}
	return newFake(t, f, func(mux *http.ServeMux) {
		on := f.router(mux, "/api/v4/projects/{project}", func(r *http.Request) string { return r.PathValue("project") })
		gitLabTopics(on)
		gitLabNotes(on)
		gitLabJobs(on)
	})
}

// userID numbers the accounts from 1.
func userID(name string) int64 {
	return int64(slices.Index([]string{Owner, Reviewer, Visitor}, name) + 1)
}

func mergeRequest(t *topic) gitlab.BasicMergeRequest {
	return gitlab.BasicMergeRequest{
		IID: int64(t.number), Title: t.title, Description: t.body, State: strings.Replace(t.state, "open", "opened", 1), Draft: t.draft,
		WebURL: strings.Replace(t.address(), "/issues/", "/merge_requests/", 1), SourceProjectID: t.source.id, TargetBranch: t.base, SHA: t.commit(),
	}
}

// mergeRequestForm is what a merge request is made or edited with.
type mergeRequestForm struct {
	Title, Description string
	Head               string `json:"source_branch"`
	Base               string `json:"target_branch"`
	Target             int64  `json:"target_project_id"`
}

func gitLabTopics(on routes) {
	answer := func(c call, t *topic, refusal string) {
		if refusal != "" {
			refuse(c.ResponseWriter, http.StatusConflict, refusal)
			return
		}
		t.draft = strings.HasPrefix(t.title, "Draft:")
		send(c.ResponseWriter, mergeRequest(t))
	}
	on("GET", "", func(c call) { send(c.ResponseWriter, gitlab.Project{ID: c.repo.id}) })
	on("GET", "/issues/{number}", func(c call) {
		send(c.ResponseWriter, gitlab.Issue{Title: c.topic.title, Description: c.topic.body, WebURL: c.topic.address(), Author: &gitlab.IssueAuthor{Username: Visitor}})
	})
	on("GET", "/merge_requests", func(c call) {
		var found []gitlab.BasicMergeRequest
		for _, t := range c.repo.pulls(c.FormValue("source_branch")) {
			found = append(found, mergeRequest(t))
		}
		send(c.ResponseWriter, page(c, found))
	})
	on("POST", "/merge_requests", func(c call) {
		want := read[mergeRequestForm](c.Request)
		t := &topic{source: c.repo, head: want.Head, base: want.Base, title: want.Title, body: want.Description}
		answer(c, t, cmp.Or(c.repo.find(fmt.Sprint(want.Target)), c.repo).propose(t))
	})
	on("PUT", "/merge_requests/{number}", func(c call) {
		want := read[mergeRequestForm](c.Request)
		c.topic.title = cmp.Or(want.Title, c.topic.title)
		answer(c, c.topic, c.topic.edit(want.Description, want.Base))
	})
	on("GET", "/members/all/{id}", func(c call) {
		if c.PathValue("id") == fmt.Sprint(userID(Visitor)) {
			refuse(c.ResponseWriter, http.StatusNotFound, "404 Not found")
			return
		}
		send(c.ResponseWriter, gitlab.ProjectMember{AccessLevel: gitlab.DeveloperPermissions})
	})
}

func notesOf(in *thread) (notes []*gitlab.Note) {
	for _, n := range in.notes {
		note := &gitlab.Note{ID: n.id, Body: n.text, Author: gitlab.NoteAuthor{ID: userID(n.author), Username: n.author}, Resolved: in.resolved}
		if in.path != "" {
			note.Position = &gitlab.NotePosition{HeadSHA: in.commit, NewPath: in.path, OldPath: in.path, NewLine: int64(in.line)}
		}
		notes = append(notes, note)
	}
	return notes
}

func gitLabNotes(on routes) {
	// Every topic has a note of GitLab's own, and one that only members may read.
	unspoken := []*gitlab.Note{{Body: "changed the description", System: true}, {Body: "an internal note", Internal: true}}
	say := func(c call, in *thread) {
		if in == nil {
			refuse(c.ResponseWriter, http.StatusNotFound, "404 Not found")
			return
		}
		send(c.ResponseWriter, gitlab.Note{ID: c.topic.say(in, Owner, read[struct{ Body string }](c.Request).Body).id})
	}
	on("GET", "/issues/{number}/notes", func(c call) {
		all := slices.Clone(unspoken)
		for _, in := range c.topic.threads {
			all = append(all, notesOf(in)...)
		}
		if c.FormValue("sort") != "asc" {
			slices.Reverse(all)
		}
		send(c.ResponseWriter, page(c, all))
	})
	on("GET", "/merge_requests/{number}/discussions", func(c call) {
		all := []gitlab.Discussion{{Notes: unspoken}}
		for _, in := range c.topic.threads {
			all = append(all, gitlab.Discussion{ID: fmt.Sprint(in.notes[0].id), Notes: notesOf(in)})
		}
		send(c.ResponseWriter, page(c, all))
	})
	on("POST", "/merge_requests/{number}/discussions/{id}/notes", func(c call) { say(c, c.topic.threadOf(c.PathValue("id"))) })
	on("POST", "/merge_requests/{number}/notes", func(c call) { say(c, &thread{}) })
	on("GET", "/merge_requests/{number}/approvals", func(c call) {
		var approvals gitlab.MergeRequestApprovals
		for _, name := range c.topic.approvedBy {
			approvals.ApprovedBy = append(approvals.ApprovedBy, &gitlab.MergeRequestApproverUser{User: &gitlab.BasicUser{Username: name}})
		}
		send(c.ResponseWriter, approvals)
	})
}

// gitLabJobs gives each merge request one pipeline, of the same number.
func gitLabJobs(on routes) {
	on("GET", "/merge_requests/{number}", func(c call) {
		pipeline := &gitlab.Pipeline{ID: int64(c.topic.number), ProjectID: c.repo.id, Status: "success"}
		if len(c.repo.failed(c.topic.commit())) > 0 {
			pipeline.Status = "failed"
		}
		send(c.ResponseWriter, gitlab.MergeRequest{BasicMergeRequest: mergeRequest(c.topic), HeadPipeline: pipeline})
	})
	on("GET", "/pipelines/{number}/jobs", func(c call) {
		all := []gitlab.Job{{Name: "optional", AllowFailure: true}}
		for _, failed := range c.repo.failed(c.topic.commit()) {
			all = append(all, gitlab.Job{ID: failed.id, Name: failed.name})
		}
		send(c.ResponseWriter, page(c, all))
	})
	on("GET", "/jobs/{id}/trace", func(c call) {
		for _, failed := range c.repo.checks {
			if fmt.Sprint(failed.id) == c.PathValue("id") {
				fmt.Fprintf(c.ResponseWriter, "section_start:1:step_script\r\x1b[0K\x1b[31m%s\x1b[0;m\nsection_end:2:step_script\r\x1b[0K\n", failed.output)
			}
		}
	})
}

package forgetest

// This file is what people do on a fake.

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

func (r *repository) Remote() string { return r.url + "/" + r.path + ".git" }

func (r *repository) Fork() Repository {
	return r.create(Owner+"/"+path.Base(r.path), "clone", "-q", "--bare", r.dir())
}

// with acts on a topic while no request is being served.
func (r *repository) with(number int, act func(*topic)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if number > len(r.topics) {
		r.t.Fatalf("%s has no number %d", r.path, number)
	}
	act(r.topics[number-1])
}

func (r *repository) OpenIssue(title, body string, comments ...string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	issue := r.add(&topic{title: title, body: body})
	for _, text := range comments {
		issue.say(&thread{}, Visitor, text)
	}
	return issue.address()
}

func (r *repository) IssueClosed(number int) (closed bool) {
	r.with(number, func(t *topic) { closed = t.state == "closed" })
	return closed
}

func (r *repository) Pull(number int) (p Pull) {
	r.with(number, func(t *topic) {
		p = Pull{Title: t.title, Body: t.body, Base: t.base, Draft: t.draft}
		for _, in := range t.threads {
			for _, n := range in.notes {
				if n.author == Owner {
					p.Replies = append(p.Replies, strings.TrimPrefix(fmt.Sprintf("%s:%d: %s", in.path, in.line, n.text), ":0: "))
				}
			}
		}
	})
	return p
}

func (r *repository) SetBody(pull int, body string) { r.with(pull, func(t *topic) { t.body = body }) }

func (r *repository) Comment(pull int, account, path string, line int, text string) {
	r.with(pull, func(t *topic) { t.say(&thread{path: path, line: line, commit: t.commit()}, account, text) })
}

func (r *repository) Resolve(pull int, text string) {
	r.with(pull, func(t *topic) {
		for _, in := range t.threads {
			in.resolved = in.resolved || in.notes[0].text == text
		}
	})
}

func (r *repository) Delete(pull int, text string) {
	r.with(pull, func(t *topic) {
		t.threads = slices.DeleteFunc(t.threads, func(in *thread) bool { return in.notes[0].text == text })
	})
}

func (r *repository) BeginReview(pull int, _, _ string) {
	r.with(pull, func(t *topic) { t.unsent = true })
}

func (r *repository) Approve(pull int, account string) {
	r.with(pull, func(t *topic) { t.approvedBy = append(t.approvedBy, account) })
}

func (r *repository) FailCheck(pull int, name, output string) {
	r.with(pull, func(t *topic) { r.checks = append(r.checks, &check{r.newID(), t.commit(), name, output}) })
}

func (r *repository) Close(pull int) {
	r.with(pull, func(t *topic) { t.finalCommit, t.state = t.commit(), "closed" })
}

func (r *repository) SquashMerge(pull int, deleteBranch bool) {
	r.with(pull, func(t *topic) {
		if t.draft || t.state != "open" {
			r.t.Fatalf("pull request %d is a draft, or is not open", pull)
		}
		t.finalCommit, t.state = t.commit(), "merged"
		r.git("fetch", "-q", t.source.dir(), t.head)
		tree := r.git("merge-tree", "--write-tree", t.base, t.finalCommit)
		r.git("update-ref", "refs/heads/"+t.base, r.git("commit-tree", tree, "-p", t.base, "-m", fmt.Sprintf("%s (#%d)", t.title, pull)))
		if deleteBranch {
			t.source.git("branch", "-D", t.head)
		}
		for _, issue := range r.topics {
			if strings.Contains(t.body, fmt.Sprintf("Closes %s#%d\n", r.path, issue.number)) {
				issue.state = "closed"
			}
		}
	})
}

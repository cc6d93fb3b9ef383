package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// CommitRequest describes a commit to store.
type CommitRequest struct {
	Tree    string   // an object id
	Parents []string // likewise
	Message string
	Author  Identity
	// Committer is the author if it is zero.
	Committer Identity
	Sign      bool // with the user's configured key
}

// Commit stores a commit and returns its id. It moves no ref and runs no hook.
func (r *Repo) Commit(ctx context.Context, c CommitRequest) (string, error) {
	c.Message = strings.TrimRight(strings.ReplaceAll(c.Message, "\x00", ""), "\n") + "\n"
	c.Committer = cmp.Or(c.Committer, c.Author)
	if !c.Sign && !strings.ContainsAny(c.Author.Name+c.Author.Email+c.Committer.Name+c.Committer.Email, "<>\n") && os.Getenv("GIT_AUTHOR_DATE")+os.Getenv("GIT_COMMITTER_DATE") == "" {
		return hash(&r.commits, c.object(time.Now()))
	}
	// A signature, a set date or an odd name is git's own to work out, at the price of a process.
	args := []string{"-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign"}
	if c.Sign {
		args[len(args)-1] = "--gpg-sign"
	}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	out, err := r.Exec(ctx, Cmd{
		Args:  append(args, c.Tree),
		Stdin: strings.NewReader(c.Message),
		Env: []string{
			"GIT_AUTHOR_NAME=" + c.Author.Name, "GIT_AUTHOR_EMAIL=" + c.Author.Email,
			"GIT_COMMITTER_NAME=" + c.Committer.Name, "GIT_COMMITTER_EMAIL=" + c.Committer.Email,
		},
		Interactive: c.Sign,
	})
	return strings.TrimSpace(string(out)), err
}

func (c CommitRequest) object(now time.Time) []byte {
	object := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		object = fmt.Appendf(object, "parent %s\n", parent)
	}
	when := fmt.Sprintf("%d %s", now.Unix(), now.Format("-0700"))
	return fmt.Appendf(object, "author %s %s\ncommitter %s %[2]s\n\n%[4]s", c.Author, when, c.Committer, c.Message)
}

// Commit is one entry of a history.
type Commit struct {
	ID            string
	Tree          string
	Parents       []string
	Author        Identity
	Committer     Identity
	Time          time.Time // the author's; for display only, as clocks differ
	Subject, Body string
	Paths         []string // only when the log was asked for --name-only
}

// Log returns the commits that git log lists for args, in one walk.
func (r *Repo) Log(ctx context.Context, args ...string) ([]Commit, error) {
	// A message can hold any byte but NUL, and a path cannot be empty, so an
	// empty field safely marks where a commit starts.
	const format = "--format=%x00%H%x00%T%x00%P%x00%an%x00%ae%x00%cn%x00%ce%x00%at%x00%s%x00%b"
	const width = 11
	out, err := r.Exec(ctx, Cmd{Args: append([]string{
		"-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "log.showRoot=true",
		"log", "-z", "--encoding=UTF-8", "--no-renames", "--no-notes", "--no-color", format,
	}, args...)})
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for f := strings.Split(string(out), "\x00"); len(f) >= width; {
		seconds, _ := strconv.ParseInt(f[8], 10, 64)
		c := Commit{
			ID: f[1], Tree: f[2], Parents: strings.Fields(f[3]),
			Author: Identity{f[4], f[5]}, Committer: Identity{f[6], f[7]},
			Time: time.Unix(seconds, 0), Subject: f[9], Body: strings.TrimRight(f[10], "\n"),
		}
		for f = f[width:]; len(f) > 0 && f[0] != ""; f = f[1:] {
			path := f[0]
			if len(c.Paths) == 0 {
				path = strings.TrimPrefix(path, "\n")
			}
			c.Paths = append(c.Paths, path)
		}
		commits = append(commits, c)
	}
	return commits, nil
}

// MergeBase returns the best common ancestor, or "" when there is none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.Run(ctx, "merge-base", "--end-of-options", a, b)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return base, err
}

// IsAncestor reports whether commit is reachable from tip.
func (r *Repo) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, tip)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Merge merges two commits without a checkout. The tree that it returns holds
// conflict markers in the conflicted paths.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.Run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if err != nil && (ExitCode(err) != 1 || out == "") {
		return "", nil, err
	}
	fields := strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
	return fields[0], fields[1:], nil
}

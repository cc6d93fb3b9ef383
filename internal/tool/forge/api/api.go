// Package api speaks to GitHub, GitLab and Gitea through one interface. It knows
// nothing of runs.
package api

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
)

// Client is one repository on a forge.
type Client interface {
	Issue(ctx context.Context, number int) (Issue, error)
	// FindPull returns the newest pull request from a branch, in any state, or nil.
	// It need not find one that was opened before the given time.
	FindPull(ctx context.Context, head Head, since time.Time) (*Pull, error)
	OpenPull(ctx context.Context, head Head, want Pull) (*Pull, error)
	// EditPull gives a pull request the body and base that are wanted, and marks it
	// ready unless a draft is wanted. It leaves the title to people.
	EditPull(ctx context.Context, p *Pull, want Pull) error
	Review(ctx context.Context, p *Pull) (Review, error)
	// Reply adds a comment to a thread, or to the pull request as a whole if the
	// thread is zero or the forge has no replies for its kind.
	Reply(ctx context.Context, p *Pull, t Thread, text string) error
	// FailedChecks returns the CI checks that fail on the pull request's last commit.
	FailedChecks(ctx context.Context, p *Pull) ([]Check, error)
	CanWrite(ctx context.Context, user User) (bool, error)
}

// MaxBody is the length in bytes that every forge takes for a body or a comment.
const MaxBody = 65_000

// User is an account on a forge.
type User struct {
	Name string
	id   int64 // GitLab's
}

// Comment is something that a user wrote. Its ID is unique in its pull request.
type Comment struct {
	ID     string
	Author User
	Body   string
}

// Issue is an issue with its comments, oldest first.
type Issue struct {
	URL, Title string
	Comments   []Comment // the first is the issue's own text
}

// errPull refuses a pull request's number where an issue's is wanted. GitHub and Gitea number both together.
var errPull = fault.Usagef("it is a pull request; to adopt its work, fetch its branch and give that to --from")

// Head is the branch that a pull request comes from.
type Head struct {
	Repository string // its path on the forge, such as owner/name
	Branch     string
}

func (h Head) owner() string {
	owner, _, _ := strings.Cut(h.Repository, "/")
	return owner
}

// State is where a pull request stands.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// Pull is a pull request, or GitLab's merge request.
type Pull struct {
	URL, Title, Body string
	Base             string // the branch that it goes into
	Commit           string // the tip of its head
	State            State
	Draft            bool

	number int
	node   string // GitHub's id in GraphQL
}

// Review is what people have said of a pull request.
type Review struct {
	Threads    []Thread
	ApprovedBy []string
	// Unsent says that the user has begun a review and not sent it. Gitea would send
	// it along with a reply on a line, and GitHub would refuse that reply.
	Unsent bool
}

// add adds comments that are on no line and can have no replies, each as a thread.
func (r *Review) add(comments ...Comment) {
	for _, c := range comments {
		if strings.TrimSpace(c.Body) != "" {
			r.Threads = append(r.Threads, Thread{Comments: []Comment{c}})
		}
	}
}

// verdict adds a review that approves or asks for changes, which replaces its
// author's earlier verdict. The words of an approval ask for nothing.
func (r *Review) verdict(c Comment, approves, dismissed bool) {
	r.ApprovedBy = slices.DeleteFunc(r.ApprovedBy, func(name string) bool { return name == c.Author.Name })
	switch {
	case dismissed:
	case approves:
		r.ApprovedBy = append(r.ApprovedBy, c.Author.Name)
	default:
		r.add(c)
	}
}

// Place is some lines of a file as of a commit. With no Line it is the whole
// file, and with no Path the whole change.
type Place struct {
	Path      string
	Line, End int    // End is the last line of a range, or 0
	Commit    string // "" if the lines were deleted, and are numbered as in the base
}

// Thread is a comment with its replies.
type Thread struct {
	Place
	Resolved bool
	Comments []Comment

	discussion string // GitLab's
	root       int64  // GitHub's first comment
}

// Check is a CI check that failed. Its Place is the first that it complains of.
type Check struct {
	Place
	Name, URL string
	Output    string // what it said, or the end of its log
}

// logTail is how many bytes from the end of a CI job's log are kept.
const logTail = 16 << 10

// tail cuts between lines, so that it leaves no half of a secret for a mask to miss.
func tail(log []byte) string {
	if len(log) > logTail {
		_, log, _ = bytes.Cut(log[len(log)-logTail:], []byte("\n"))
	}
	return string(log)
}

// pageSize is the most that GitHub and GitLab give. Gitea gives fewer.
const pageSize = 100

func collect[T any](pages iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// withoutDraftMark returns a title without the words by which GitLab and Gitea know a draft.
func withoutDraftMark(title string) string {
	for _, mark := range []string{"Draft:", "[Draft]", "(Draft)", "WIP:", "[WIP]"} {
		if len(title) > len(mark) && strings.EqualFold(title[:len(mark)], mark) {
			return strings.TrimSpace(title[len(mark):])
		}
	}
	return title
}

// Package forgetest gives tests a forge on loopback: a real Gitea, or a working
// fake of GitHub or GitLab. A test plays the people on it through [Forge].
//
// The fakes serve real git repositories, and the part of each API that Stile uses,
// as the forges' own Go clients describe it. They give two items to a page, check
// the token, and answer their first request with a rate limit.
package forgetest

// The accounts. Stile acts as Owner. Reviewer can write to the repositories that
// [Forge.NewRepository] makes, and Visitor can only read them.
const (
	Owner    = "owner"
	Reviewer = "reviewer"
	Visitor  = "visitor"
)

// Forge is a server with the three accounts. Each method fails the test if it is refused.
type Forge interface {
	// Env returns the variables that name the forge to Stile, and give it Owner's token.
	Env() []string
	// NewRepository makes an empty repository of an account's, whose default branch is main.
	NewRepository(account, name string) Repository
}

// Repository is a repository on a [Forge].
type Repository interface {
	// Remote returns an address that git can fetch from and push to.
	Remote() string
	// Fork makes Owner's fork of it.
	Fork() Repository
	// OpenIssue has Visitor open an issue and comment on it. It returns the issue's address.
	OpenIssue(title, body string, comments ...string) string
	IssueClosed(number int) bool
	Pull(number int) Pull
	SetBody(pull int, body string)
	// Comment comments on a line of a pull request's last commit, or with no path on the whole.
	Comment(pull int, account, path string, line int, text string)
	// Resolve resolves the thread that starts with a text.
	Resolve(pull int, text string)
	// Delete deletes the thread on a line that starts with a text.
	Delete(pull int, text string)
	// BeginReview has Owner comment on a file's first line, in a review that is not sent.
	BeginReview(pull int, path, text string)
	Approve(pull int, account string)
	// FailCheck reports that a CI check failed on a pull request's last commit.
	FailCheck(pull int, name, output string)
	Close(pull int)
	// SquashMerge merges a pull request as one commit, whose message is only its title.
	SquashMerge(pull int, deleteBranch bool)
}

// Pull is a pull request as people see it.
type Pull struct {
	Title, Body, Base string
	Draft             bool
	// Replies are Owner's comments, each after its place if it has one, as in "a.go:3: text".
	Replies []string
}

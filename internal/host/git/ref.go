package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
)

// ErrMoved is wrapped by [Repo.UpdateRef] when someone else changed the ref first.
var ErrMoved = errors.New("the ref has moved")

// UpdateRef moves ref from one id to another, atomically. From "" creates the
// ref, and to "" deletes it.
func (r *Repo) UpdateRef(ctx context.Context, ref, to, from string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	command := []string{"update " + ref, to, from}
	if from == "" {
		command = []string{"create " + ref, to}
	} else if to == "" {
		command = []string{"delete " + ref, from}
	}
	// Git answers the start and the commit with a line each, and exits if it cannot commit.
	err := r.refs.ask([]byte("start\x00"+strings.Join(command, "\x00")+"\x00commit\x00"), func(out *bufio.Reader) (err error) {
		for i := 0; i < 2 && err == nil; i++ {
			_, err = out.ReadString('\n')
		}
		return err
	})
	if err == nil {
		return nil
	}
	if now, lookErr := r.Lookup(ref); lookErr == nil && now != from {
		return fmt.Errorf("%s: %w", ref, ErrMoved)
	}
	return err
}

// Ref is a name and the object that it points at.
type Ref struct{ Name, ID string }

// Refs lists the refs below the given prefixes, sorted by name.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) ([]Ref, error) {
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...)
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{name, id})
	}
	return refs, nil
}

// Obstacle returns a ref that keeps another from being created, or "". Refs are
// named like files, so "a" and "a/b" cannot both exist.
func (r *Repo) Obstacle(ctx context.Context, ref string) (string, error) {
	names := []string{ref + "/"}
	for above := path.Dir(ref); strings.Count(above, "/") > 1; above = path.Dir(above) {
		names = append(names, above)
	}
	refs, err := r.Refs(ctx, names...)
	for _, other := range refs {
		if strings.HasPrefix(ref, other.Name+"/") || strings.HasPrefix(other.Name, ref+"/") {
			return other.Name, nil
		}
	}
	return "", err
}

// DeleteRefs deletes every ref below a prefix.
func (r *Repo) DeleteRefs(ctx context.Context, prefix string) error {
	refs, err := r.Refs(ctx, prefix)
	if err != nil || len(refs) == 0 {
		return err
	}
	var request strings.Builder
	for _, ref := range refs {
		request.WriteString("delete " + ref.Name + "\n")
	}
	_, err = r.Exec(ctx, Cmd{Args: []string{"update-ref", "--stdin"}, Stdin: strings.NewReader(request.String())})
	return err
}

// CurrentBranch returns the short name of the branch that is checked out, or
// "" on a detached HEAD.
func (r *Repo) CurrentBranch(ctx context.Context) (string, error) {
	ref, err := r.Run(ctx, "symbolic-ref", "-q", "HEAD")
	if ExitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

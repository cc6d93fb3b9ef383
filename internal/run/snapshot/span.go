package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// mergeBase returns the commit from which the run's own changes start.
func (l *Loader) mergeBase(ctx context.Context, s *Snapshot) (string, error) {
	if l.Onto != "" {
		return l.Store.Repo.MergeBase(ctx, l.Onto, s.Run.Commit)
	}
	tip, err := l.Store.BaseTip(ctx, s.State.Base)
	if err != nil {
		return "", err
	}
	recorded := s.State.Base.Commit
	if tip == recorded {
		return tip, nil
	}
	base, err := l.Store.Repo.MergeBase(ctx, tip, s.Run.Commit)
	if err != nil || !record.IsObjectID(recorded) {
		return base, err
	}
	if base != "" && base != s.Run.Commit {
		return base, nil
	}
	// A run that its base has merged has no changes left against it, and a
	// shallow clone may not reach the fork. The base as the run found it on
	// landing still shows them, and else the recorded commit.
	if d := s.Last(func(d Decision) bool { return d.Action == trust.Land }); base != "" && d != nil && record.IsObjectID(d.Onto) {
		if fork, err := l.Store.Repo.MergeBase(ctx, d.Onto, s.Run.Commit); err == nil && fork != "" {
			return fork, nil
		}
	}
	return l.Store.Repo.Lookup(recorded)
}

// Span returns the commits between which the run's changes lie. For a run that
// is read from the default branch, those are the two sides of the commit that
// brought its record there.
func (l *Loader) Span(ctx context.Context, s *Snapshot) (from, to string, err error) {
	if s.Run.Landed && s.Run.Commit == l.Store.Default.Commit {
		landings, err := l.Store.Repo.Log(ctx, append([]string{"--first-parent", s.Run.Commit, "--"}, record.Literal(s.Run.Dir)...)...)
		if err != nil || len(landings) == 0 {
			return s.Run.Commit, s.Run.Commit, err
		}
		// A fast-forward brings every commit of the run along, the first of them too.
		first, last := landings[len(landings)-1], landings[0]
		if len(first.Parents) == 0 {
			return last.ID, last.ID, nil
		}
		return first.Parents[0], last.ID, nil
	}
	if from, err = l.mergeBase(ctx, s); err == nil && from == "" {
		err = fault.Usagef("%s shares no history with its base; fetch more of it", s.Run.Branch)
	}
	return from, s.Run.Commit, err
}

// WriteDiff writes the run's changes outside the runs folder, as a patch.
func (l *Loader) WriteDiff(ctx context.Context, s *Snapshot, w io.Writer, options ...string) error {
	from, to, err := l.Span(ctx, s)
	if err != nil {
		return err
	}
	return l.Store.WriteDiff(ctx, w, from, to, options, l.Store.Layout.CodeOnly()...)
}

// diffDigest identifies the run's diff apart from where in each file it
// applies, so that it survives a base that moves elsewhere. Every file is taken
// as text, so that neither a checkout's attributes nor git's compression count.
func (l *Loader) diffDigest(ctx context.Context, s *Snapshot) (string, error) {
	r, w := io.Pipe()
	go func() { w.CloseWithError(l.WriteDiff(ctx, s, w, "--text", "--no-renames")) }()
	hash := sha256.New()
	for lines, start := bufio.NewReader(r), true; ; {
		line, err := lines.ReadSlice('\n')
		switch {
		case start && bytes.HasPrefix(line, []byte("@@ ")):
			hash.Write([]byte("@@\n"))
		case !start || !bytes.HasPrefix(line, []byte("index ")):
			hash.Write(line)
		}
		if start = err == nil; errors.Is(err, io.EOF) {
			return "sha256:" + hex.EncodeToString(hash.Sum(nil)), nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
}

// Changes lists what the run has changed outside the runs folder.
func (l *Loader) Changes(ctx context.Context, s *Snapshot) (base string, changes []git.Entry, err error) {
	base, to, err := l.Span(ctx, s)
	if err != nil {
		return "", nil, err
	}
	changes, err = l.Store.CodeChanges(base, to)
	return base, changes, err
}

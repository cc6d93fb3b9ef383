package record

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// Code returns a digest of everything in a commit or tree but its runs.
func (s *Store) Code(rev string) (string, error) {
	var listing strings.Builder
	for folder := range strings.SplitSeq(s.Layout.RunsDir, "/") {
		entries, err := s.Repo.Tree(rev)
		if err != nil {
			return "", err
		}
		rev = ""
		for _, e := range entries {
			if e.Path == folder && e.Mode == git.ModeTree {
				rev = e.ID
			} else {
				listing.WriteString(string(e.Mode) + e.ID + e.Path + "\x00")
			}
		}
		listing.WriteByte(0)
	}
	return Digest(listing.String()), nil
}

// CodeChanges lists what differs between two commits outside the runs folder.
func (s *Store) CodeChanges(from, to string) ([]git.Entry, error) {
	changes, err := s.Repo.DiffOutside(s.Layout.RunsDir, from, to)
	return slices.DeleteFunc(changes, func(e git.Entry) bool { return s.Layout.InRuns(e.Path) }), err
}

// CodeOnly is the pathspec of everything outside the runs folder.
func (l Layout) CodeOnly() []string { return []string{":(top,exclude,literal)" + l.RunsDir} }

// Literal turns paths into a pathspec that means exactly them.
func Literal(paths ...string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = ":(top,literal)" + path
	}
	return specs
}

// WriteDiff writes the patch between two commits. No setting of the user's
// changes it, and it runs no program that the repository names.
func (s *Store) WriteDiff(ctx context.Context, w io.Writer, from, to string, options []string, pathspec ...string) error {
	_, err := s.Repo.Exec(ctx, git.Cmd{Stdout: w, Args: slices.Concat(
		[]string{"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-p",
			"--no-ext-diff", "--no-textconv", "--indent-heuristic", "--ignore-submodules=none"},
		options, []string{from, to, "--"}, pathspec)})
	return err
}

// DiffDigest identifies a diff of code apart from where in each file it applies,
// so that it survives a base that moves elsewhere. Every file is taken as text,
// so that neither a checkout's attributes nor git's compression count.
func (s *Store) DiffDigest(ctx context.Context, from, to string, options ...string) (string, error) {
	r, w := io.Pipe()
	go func() {
		w.CloseWithError(s.WriteDiff(ctx, w, from, to, append([]string{"--text", "--no-renames"}, options...), s.Layout.CodeOnly()...))
	}()
	hash := sha256.New()
	for lines, start := bufio.NewReader(r), true; ; {
		line, err := lines.ReadSlice('\n')
		switch {
		case start && bytes.HasPrefix(line, []byte("@@ ")):
			hash.Write([]byte("@@\n"))
		case !start || !bytes.HasPrefix(line, []byte("index ")):
			hash.Write(line)
		}
		start = err == nil
		if errors.Is(err, io.EOF) {
			return "sha256:" + hex.EncodeToString(hash.Sum(nil)), nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
}

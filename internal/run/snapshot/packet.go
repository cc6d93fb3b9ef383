package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// Parts is what a gate binds: a digest for each part of its packet. A part
// with no colon in its name is a file of the run.
type Parts map[string]string

const (
	partGate     = "gate:" // the packet of the gate before, so that staleness carries on
	partPin      = "pin:"  // a pinned, domain or list file
	partCommands = "run:commands"
	partDiff     = "run:diff"
	partBase     = "run:base" // the branch that the diff is taken against and lands on
	// partCode is not bound. While it is unchanged so is the diff, which then
	// need not be computed again.
	partCode = "hint:code"
)

// Digest identifies the packet.
func (p Parts) Digest() string {
	var listing []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if name != partCode {
			listing = append(listing, name, p[name])
		}
	}
	return record.Digest(listing...)
}

// Differences names the parts that were added, removed or changed.
func (p Parts) Differences(now Parts) []string {
	all := Parts{}
	maps.Copy(all, p)
	maps.Copy(all, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return name == partCode || p[name] == now[name]
	})
}

// ChangedPaths returns the repository paths behind a gate's changed parts,
// those of earlier gates included, and whether the code is among them.
func (s *Snapshot) ChangedPaths(gate *Gate) (paths []string, code bool) {
	for _, part := range gate.Changed {
		switch {
		case part == partDiff:
			code = true
		case strings.HasPrefix(part, partPin):
			paths = append(paths, strings.TrimPrefix(part, partPin))
		case strings.HasPrefix(part, partGate):
			for _, earlier := range s.Gates {
				if earlier.ID < gate.ID {
					for _, name := range s.PacketFiles(earlier.ID) {
						paths = append(paths, s.Run.Path(name))
					}
				}
			}
		case !strings.Contains(part, ":"):
			paths = append(paths, s.Run.Path(part))
		}
	}
	return paths, code
}

// RecordChanged reports whether a gate is stale for something that the run's
// own folder holds, as against the code around it.
func (g *Gate) RecordChanged() bool {
	return slices.ContainsFunc(g.Changed, func(part string) bool { return part == partBase || !strings.Contains(part, ":") })
}

// PacketFiles lists the run's files that belong to a gate's packet.
func (s *Snapshot) PacketFiles(id state.GateID) []string {
	return s.Names(func(name string) bool {
		switch id {
		case state.G0:
			return name == BriefFile || name == SpecFile
		case state.G1:
			return name == PlanFile || name == AcceptanceFile || IsWorkItem(name) || name == BriefFile && s.State.Profile == state.Patch
		case state.G2:
			return IsReview(name) || name == VerificationFile
		}
		return name == ReleaseFile
	})
}

// Packet returns what an approval of a gate would bind now.
func (l *Loader) Packet(ctx context.Context, s *Snapshot, id state.GateID) (Parts, error) {
	commands := s.approvedCommands()
	if id == state.G1 {
		commands = l.Offered()
	}
	return l.parts(ctx, s, id, commands, nil)
}

// Rebind returns a gate's packet as it is now, with the commands as approved.
// Callers must not change it.
func (l *Loader) Rebind(ctx context.Context, s *Snapshot, id state.GateID) (Parts, error) {
	if gate := s.Gate(id); gate != nil && gate.now != nil {
		return gate.now, nil
	}
	bound, _ := s.Bound(id)
	return l.parts(ctx, s, id, s.approvedCommands(), bound)
}

// parts computes a gate's packet. Known, if given, is an earlier result.
func (l *Loader) parts(ctx context.Context, s *Snapshot, id state.GateID, commands Commands, known Parts) (Parts, error) {
	parts := Parts{}
	for _, name := range s.PacketFiles(id) {
		parts[name] = s.Files[name].ID
	}
	gates := s.State.Profile.Gates()
	if i := slices.Index(gates, id); i > 0 {
		earlier, err := l.Rebind(ctx, s, gates[i-1])
		if err != nil {
			return nil, err
		}
		parts[partGate+string(gates[i-1])] = earlier.Digest()
	}
	var err error
	switch id {
	case state.G1:
		parts[partCommands] = record.Digest(commands.Test, commands.Setup)
		err = l.addPlanParts(s, parts)
	case state.G2:
		parts[partBase], parts[partCode], parts[partDiff] = record.Digest(s.State.Base.Ref), s.Code, known[partDiff]
		if known[partCode] != s.Code || l.Onto != "" {
			parts[partDiff], err = l.diffDigest(ctx, s)
		}
	}
	return parts, err
}

// addPlanParts binds work items without their notes and status, which move
// during the work, and the files that acceptance.yaml pins.
func (l *Loader) addPlanParts(s *Snapshot, parts Parts) error {
	names := append(s.Names(IsWorkItem), AcceptanceFile)
	plan, err := l.plans.get(s.Run.Dir+s.identify(names), func() (sealedPlan, error) {
		raw, err := l.Read(s, names...)
		plan := sealedPlan{items: Parts{}}
		for name, content := range raw {
			if name == AcceptanceFile {
				file, _ := acceptance.ParseFile(s.Run.Path(name), content)
				plan.pinned = file.Pinned()
			} else {
				plan.items[name] = record.Digest(string(artifact.ParseWorkItem(content).Canonical()))
			}
		}
		return plan, err
	})
	if err != nil {
		return err
	}
	pins, err := l.pins.get(s.Run.Commit+s.identify([]string{AcceptanceFile}), func() (Parts, error) {
		revs := make([]string, len(plan.pinned))
		for i, path := range plan.pinned {
			revs[i] = s.Run.Commit + ":" + path
		}
		found, err := l.Store.Repo.Stat(revs)
		pins := Parts{}
		for i, o := range found {
			pins[partPin+plan.pinned[i]] = o.ID
		}
		return pins, err
	})
	maps.Copy(parts, plan.items)
	maps.Copy(parts, pins)
	return err
}

type sealedPlan struct {
	items  Parts
	pinned []string
}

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

// Code returns the digest of the code in a packet of G2.
func (p Parts) Code() string { return p[partCode] }

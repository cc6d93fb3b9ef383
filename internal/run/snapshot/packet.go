package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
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
				if earlier.ID.Before(gate.ID) {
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
	return s.Matching(s.State.Profile.Stage(id).Packet...)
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

// Code returns the digest of the code in a packet of G2.
func (p Parts) Code() string { return p[partCode] }

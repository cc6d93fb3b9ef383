package proof

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
)

// tested runs the change's tests on the base's code, and says whether they tell
// the two apart. Now holds each command's outcome on the head. It returns nil
// if the change is only to tests, or no check runs any.
func (c *comparison) tested(ctx context.Context, now []outcome) (*acceptance.Tested, error) {
	var tested *acceptance.Tested
	// The repository's own tests come last in a contract, and have the first word.
	for i, command := range slices.Backward(c.Commands) {
		line := c.read(command)
		if command.Probe || line.onlyLooks || command.ID != acceptance.Regression && !now[i].Tests.Known() {
			continue
		}
		var entries []git.Entry
		for _, e := range line.concerns(c.edits) {
			entries = append(entries, e.without)
		}
		t, err := c.edit(c.agreed, "the new tests on the base's code", entries)
		if err != nil || t.id == c.head.id {
			return nil, err
		}
		// It runs alone, as a failure is taken at its word.
		without, err := c.runOne(ctx, t, command, true)
		if err != nil {
			return nil, err
		}
		base, err := c.runOne(ctx, c.base, command, false)
		if err != nil {
			return nil, err
		}
		if tested = new(difference(base, without, now[i])); tested.Noticed() {
			break
		}
	}
	return tested, nil
}

// difference counts the tests that fail without the change's code and not with it.
func difference(base, without, now outcome) acceptance.Tested {
	var tested acceptance.Tested
	was, is := base.Tests.Outcomes(), now.Tests.Outcomes()
	for _, t := range without.Tests.Failures() {
		switch id := t.ID(); {
		case is[id].Fails():
		case isBroken(t):
			tested.Broken++
		case was[id] == testrun.Failed:
			tested.Fixed++
		default:
			tested.Failing++
		}
	}
	tested.Unnamed = without.finished() && !without.explained()
	return tested
}

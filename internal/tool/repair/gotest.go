package repair

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// goEvent is one line of go test -json.
type goEvent struct {
	Action, Package, Test, Output string
	// ImportPath keys a compiler's output, and FailedBuild refers to it.
	ImportPath, FailedBuild string
}

// parseGoTest returns nothing if text has no events.
func parseGoTest(text []byte) (Report, error) {
	var (
		order    []testID
		outcomes = map[testID]Outcome{}
		outputs  = map[testID][]byte{}
		builds   = map[string][]byte{}
	)
	keep := func(kept []byte, more string) []byte {
		if len(kept) >= maxFailureBytes || strings.HasPrefix(more, "=== ") {
			return kept
		}
		return append(kept, more[:min(len(more), maxFailureBytes)]...)
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !bytes.HasPrefix(line, []byte("{")) {
			continue
		}
		var e goEvent
		if err := json.Unmarshal(line, &e); err != nil {
			if bytes.HasPrefix(line, []byte(`{"Time":`)) || bytes.HasPrefix(line, []byte(`{"Action":`)) {
				return nil, fmt.Errorf("line %d: broken go test event: %w", number, err)
			}
			continue
		}
		if e.Action == "build-output" {
			builds[e.ImportPath] = keep(builds[e.ImportPath], e.Output)
		}
		if e.Action == "" || e.Package == "" {
			continue
		}
		id := testID{e.Package, e.Test}
		if _, seen := outcomes[id]; !seen {
			order, outcomes[id] = append(order, id), ""
		}
		switch {
		case e.Action == "output":
			outputs[id] = keep(outputs[id], e.Output)
		case e.Action == "fail":
			outcomes[id] = Failed
			outputs[id] = keep(outputs[id], string(builds[e.FailedBuild]))
		case outcomes[id] == Failed: // With -count, one failure decides.
		case e.Action == "pass" || e.Action == "bench":
			outcomes[id] = Passed
		case e.Action == "skip":
			outcomes[id] = Skipped
		}
	}

	// A test that never ended was cut short by a panic, an exit or a time-out.
	explained := map[string]bool{}
	for _, id := range order {
		if outcomes[id] == "" {
			outcomes[id] = Failed
		}
		if outcomes[id] == Failed && id.name != "" {
			explained[id.suite] = true
		}
	}
	var report Report
	for _, id := range order {
		// A package is listed for failures that none of its tests accounts for.
		if id.name == "" && explained[id.suite] {
			continue
		}
		t := Test{Suite: id.suite, Name: id.name, Outcome: outcomes[id], Placeholder: id.name == ""}
		if t.Outcome == Failed {
			t.output = excerpt(outputs[id])
		}
		report = append(report, t)
	}
	return report, nil
}

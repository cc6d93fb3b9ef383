package testrun

import (
	"cmp"
	"slices"
	"strings"
)

// tree gathers nested tests, where a group's verdict follows those of its members.
type tree struct {
	tests  []Test
	groups []string // the open groups, outermost first
	starts []int    // for each of them, where its members start in tests
}

func (t *tree) open(depth int, name string) {
	depth = min(depth, len(t.groups))
	t.groups, t.starts = append(t.groups[:depth], name), append(t.starts[:depth], len(t.tests))
}

// close records a verdict. A group is listed only if it failed and none of its
// members did, as when a hook throws. isGroup is set if the tool says so.
func (t *tree) close(depth int, test Test, isGroup bool, printed []*line) {
	var members []Test
	if depth < len(t.groups) {
		members = t.tests[t.starts[depth]:]
		t.groups, t.starts = t.groups[:depth], t.starts[:depth]
	}
	test.Suite = groupPath(t.groups)
	if isGroup || len(members) > 0 {
		if test.Outcome != Failed || slices.ContainsFunc(members, func(m Test) bool { return m.Outcome.Fails() }) {
			return
		}
		test.Suite, test.Name = groupPath(append(slices.Clone(t.groups), test.Name)), ""
	}
	t.tests = append(t.tests, asFile(test, printed))
}

var (
	scriptFile  = lazy(`^\S+\.[cm]?[jt]sx?$`)
	loadFailure = lazy(`SyntaxError|Cannot find (module|package)|ERR_MODULE_NOT_FOUND`)
)

// asFile turns the entry that node makes for a file without tests, or one that
// crashed, into a whole suite. printed is what the file wrote before its verdict.
func asFile(test Test, printed []*line) Test {
	if test.Suite != "" || !scriptFile().MatchString(test.Name) {
		return test
	}
	test.Suite, test.Name = test.Name, ""
	if test.Outcome == Failed {
		test.Output = excerpt(join(printed) + test.Output)
		if loadFailure().MatchString(join(printed)) {
			test.Outcome = Broken
		}
	}
	return test
}

var (
	tapPoint     = lazy(`^((?:    )*)(not )?ok (?:(\d+)(?: +- |\s+|$)|- )(.*)$`)
	tapDirective = lazy(`(?i)(?:^|\s)#\s*(skip|todo|time=).*$`)
	tapSubtest   = lazy(`^((?:    )*)# Subtest: (.*)$`)
	tapPlan      = lazy(`^1\.\.(\d+)(?:\s*#.*)?$`)
	tapEscapes   = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// readTAP reads the Test Anything Protocol, which node --test prints up to Node 22.
func readTAP(lines []*line) (Report, bool) {
	var (
		report                    Report
		tests                     tree
		versions, plans           int
		planned, points, previous int
	)
	for i := 0; i < len(lines); i++ {
		text := lines[i].text
		if strings.HasPrefix(text, "TAP version ") {
			versions++
		} else if strings.HasPrefix(text, "Bail out!") {
			report.EndedEarly = true
		} else if m := tapPlan().FindStringSubmatch(text); m != nil {
			plans, planned = plans+1, planned+number(m[1])
		} else if m := tapSubtest().FindStringSubmatch(text); m != nil {
			tests.open(len(m[1])/4, tapEscapes.Replace(m[2]))
		} else if m := tapPoint().FindStringSubmatch(text); m != nil {
			details := tapDetails(lines[i+1:], m[1])
			test := tapTest(m[2] != "", m[3], m[4], details)
			isGroup := slices.ContainsFunc(details, func(l *line) bool { return l.text == m[1]+"  type: 'suite'" })
			tests.close(len(m[1])/4, test, isGroup, lines[previous:i])
			if m[1] == "" {
				points++
			}
			i += len(details)
			previous = i + 1
		}
	}
	report.Tests = tests.tests
	report.EndedEarly = report.EndedEarly || plans < versions || points < planned
	return report, versions > 0 || plans > 0 && points > 0
}

func tapTest(failed bool, number, description string, details []*line) Test {
	test := Test{Outcome: Passed}
	if failed {
		test.Outcome, test.Output = Failed, excerpt(join(details))
	}
	if m := tapDirective().FindStringSubmatch(description); m != nil {
		description = strings.TrimSuffix(description, m[0])
		// Node puts SKIP on a test that called t.skip() and then failed, which fails the run.
		if strings.EqualFold(m[1], "todo") || strings.EqualFold(m[1], "skip") && !failed {
			test.Outcome, test.Output = Skipped, ""
		}
	}
	test.Name = cmp.Or(tapEscapes.Replace(strings.TrimSpace(description)), "test "+number)
	return test
}

// tapDetails returns the YAML block at the start of lines, if there is one.
func tapDetails(lines []*line, indent string) []*line {
	if len(lines) == 0 || lines[0].text != indent+"  ---" {
		return nil
	}
	for i, l := range lines {
		if l.text == indent+"  ..." {
			return lines[:i+1]
		}
		if l.text != "" && !strings.HasPrefix(l.text, indent+"  ") {
			return lines[:i]
		}
	}
	return lines
}

var (
	specGroup   = lazy(`^((?:  )*)▶ (.*)$`)
	specVerdict = lazy(`^((?:  )*)([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?$`)
	specFailure = lazy(`^✖ (.*) \([\d.]+ms\)$`)
	specEnd     = lazy(`^\S`)
)

// readNodeSpec reads what node --test prints from Node 23 on.
func readNodeSpec(lines []*line) (Report, bool) {
	var (
		tests    tree
		previous int
		found    bool
		outputs  = sections(lines, specFailure(), specEnd())
	)
	for i, l := range lines {
		// Each failure is repeated after the summary, under its location.
		repeated := found && strings.HasPrefix(lines[i-1].text, "test at ")
		if strings.HasPrefix(l.text, "ℹ duration_ms ") {
			found = true
		} else if m := specVerdict().FindStringSubmatch(l.text); m != nil && !repeated && len(m[1])/2 <= len(tests.groups) {
			test := Test{Name: m[3], Outcome: Passed}
			switch {
			case m[4] != "":
				test.Outcome = Skipped
			case m[2] == "✖":
				test.Outcome, test.Output = Failed, outputs[m[3]]
			}
			tests.close(len(m[1])/2, test, m[2] == "▶", lines[previous:i])
			previous = i + 1
		} else if m := specGroup().FindStringSubmatch(l.text); m != nil {
			tests.open(len(m[1])/2, m[2])
		}
	}
	return Report{Tests: tests.tests}, found
}

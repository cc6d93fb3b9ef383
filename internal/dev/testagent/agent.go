// Package testagent is the scripted agent of Stile's own tests: a real program
// behind the command runner, configured as
//
//	runners: {test: {command: [agent]}}
//
// or, to have sessions, as {acp: [agent, acp]}. Each is then a file in $AGENT_DIR/sessions.
//
// By default it plays every role well. The analyst and the architect write a
// spec and a plan for the tasks in $AGENT_TASKS (see [ParseTasks]), with the
// check "test -s FILE" for each. The implementer adds a line to its task's
// [Task.File], and keeps both sides of a conflict. The reviewer approves, the
// verifier passes, and each job reports a cost of ten cents.
//
// A test overrides a job with a shell script in $AGENT_DIR, the first there is of
// ROLE-TASK-N.sh, ROLE-TASK.sh, ROLE-N.sh and ROLE.sh, where N counts the jobs
// of that role and task in the run. A script can call back:
//
//	agent default                      what the role does by default
//	agent review VERDICT [stands] [CRITERION[|CASE[|CHECK[|WHERE]]]]...
//	agent verify VERDICT
//
// Each job adds "ROLE TASK" to $AGENT_DIR/calls, and leaves its brief in
// $AGENT_DIR/briefs/ROLE-TASK-N (ROLE-N without a task).
package testagent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// Main runs the agent and exits.
func Main() {
	err := run(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func env(name string) string { return os.Getenv("STILE_" + name) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return job()
	case args[0] == "review" && len(args) > 1:
		return review(artifact.Verdict(args[1]), args[2:])
	case args[0] == "verify" && len(args) > 1:
		return verify(artifact.Verdict(args[1]))
	case args[0] == "acp":
		return serveACP()
	case args[0] == "default":
		return play()
	}
	return fmt.Errorf("unknown arguments %q", args)
}

func job() error {
	dir, role := os.Getenv("AGENT_DIR"), env("ROLE")
	name := strings.TrimSuffix(role+"-"+env("TASK"), "-")
	brief, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = write(env("USAGE_FILE"), `{"tokens_in":1000,"tokens_out":100,"cost_usd":0.1}`)
	}
	if err != nil || dir == "" {
		return errors.Join(err, finish())
	}
	counter := filepath.Join(dir, "counts", env("RUN"), name)
	nth := fmt.Sprint("-", len(read(counter))+1)
	if err := errors.Join(add(counter, "x"), write(filepath.Join(dir, "briefs", name+nth), string(brief)),
		add(filepath.Join(dir, "calls"), strings.TrimSpace(role+" "+env("TASK"))+"\n")); err != nil {
		return err
	}
	for _, script := range []string{name + nth, name, role + nth, role} {
		if path := filepath.Join(dir, script+".sh"); read(path) != "" {
			cmd := exec.Command("sh", "-e", path)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(brief), os.Stdout, os.Stderr
			return cmd.Run()
		}
	}
	return finish()
}

func finish() error {
	fmt.Println("verdict: done\nchanged: see diff\nran: none\nevidence: none\nopen: none")
	return play()
}

func play() error {
	tasks := ParseTasks(os.Getenv("AGENT_TASKS"))
	switch role := state.Role(env("ROLE")); role {
	case state.Analyst:
		return write(env("ARTIFACT"), Spec(tasks))
	case state.Architect:
		var failures []error
		for name, text := range Plan(tasks) {
			// A work item that stands keeps its builder's notes.
			path := filepath.Join(env("RUN_DIR"), name)
			if !strings.HasPrefix(name, "tasks/") || !bytes.Equal(canonical(text), canonical(read(path))) {
				failures = append(failures, write(path, text))
			}
		}
		return errors.Join(failures...)
	case state.Implementer:
		file := taskFile()
		return write(file, Build(read(file), env("TASK")+" round "+env("ROUND")))
	case state.Reviewer:
		return review(artifact.Approve, nil)
	case state.Verifier:
		return verify(artifact.Pass)
	case state.Ops:
		return write(env("ARTIFACT"), ReleasePlan)
	default:
		return fmt.Errorf("the role %q needs a script", role)
	}
}

// Build returns a file with a line added or, if it has conflict markers, with those removed.
func Build(text, line string) string {
	lines := strings.SplitAfter(text, "\n")
	clean := slices.DeleteFunc(slices.Clone(lines), func(l string) bool {
		return strings.HasPrefix(l, "<<<<<<< ") || l == "=======\n" || strings.HasPrefix(l, ">>>>>>> ")
	})
	if len(clean) < len(lines) {
		return strings.Join(clean, "")
	}
	return text + line + "\n"
}

func canonical(item string) []byte { return artifact.ParseWorkItem([]byte(item)).Canonical() }

func taskFile() string {
	item := artifact.ParseWorkItem([]byte(read(filepath.Join(env("RUN_DIR"), "tasks", env("TASK")+".yaml"))))
	return Task{ID: env("TASK"), Surface: item.Surface}.File()
}

func review(verdict artifact.Verdict, args []string) error {
	stand := len(args) > 0 && args[0] == "stands"
	if stand {
		args = args[1:]
	}
	var findings []Finding
	for _, arg := range args {
		parts := strings.Split(arg+"|||", "|")
		// By default a finding is in the line that the builder added last.
		last := fmt.Sprintf("%s:%d", taskFile(), max(strings.Count(read(taskFile()), "\n"), 1))
		findings = append(findings, Finding{parts[0], parts[1], parts[2], cmp.Or(parts[3], last)})
	}
	// A report that was bounced comes back with the round at fault in it.
	report := read(env("ARTIFACT"))
	if before, _, again := strings.Cut(report, "\n# Round "+env("ROUND")+"\n"); again {
		report = before
	} else if env("ROUND") == "1" {
		report = ""
	}
	return write(env("ARTIFACT"), Review(report, env("TASK"), verdict, stand, findings...))
}

func verify(verdict artifact.Verdict) error {
	return write(env("ARTIFACT"), Verification(read(filepath.Join(env("RUN_DIR"), "spec.md")), verdict))
}

// read returns a file's text, or "" if there is none.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func write(path, text string) error { return put(path, text, os.O_TRUNC) }

func add(path, text string) error { return put(path, text, os.O_APPEND) }

func put(path, text string, mode int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

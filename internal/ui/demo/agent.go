package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/terse"
)

// agent is one job of the scripted agent. Like a real one, it knows only its
// environment, its brief and its workspace.
type agent struct {
	slug, runDir, task, artifact, round string
	brief                               string
}

// Act plays one job in the current folder, by the command runner's protocol.
func Act(ctx context.Context, getenv func(string) string, in io.Reader, out, progress io.Writer) error {
	role, err := state.ParseRole(getenv("STILE_ROLE"))
	if err != nil {
		return fault.Usagef(`this is the agent of "stile demo", and only a job starts it`)
	}
	brief, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	a := agent{getenv("STILE_RUN"), getenv("STILE_RUN_DIR"), getenv("STILE_TASK"), getenv("STILE_ARTIFACT"), getenv("STILE_ROUND"), string(brief)}
	changed := a.artifact
	switch role {
	case state.Analyst:
		err = a.specify()
	case state.Architect:
		err = a.plan()
	case state.Implementer:
		if a.slug == slowRun {
			dawdle(ctx, progress)
		}
		changed, err = a.build()
	case state.Reviewer:
		err = a.review(ctx)
	case state.Verifier:
		err = a.verify(ctx)
	default:
		err = a.fill(text("ops/release-plan.md"))
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "verdict: done\nchanged: `%s`\nran: none\nevidence: none\nopen: none\n", changed)
	written, _ := os.ReadFile(changed)
	read, wrote := terse.Estimate(a.brief), terse.Estimate(string(written))
	const pretendUSDPerToken = 20e-6
	return write(getenv("STILE_USAGE_FILE"), fmt.Sprintf(`{"tokens_in":%d,"tokens_out":%d,"cost_usd":%.4f}`, read, wrote, float64(read+5*wrote)*pretendUSDPerToken))
}

// fill writes the role's artifact, with the job's facts and the given pairs put in.
func (a agent) fill(template string, pairs ...string) error {
	return write(a.artifact, strings.NewReplacer(append(pairs, "{title}", a.title(), "{slug}", a.slug, "{dir}", a.runDir, "{task}", a.task, "{round}", a.round)...).Replace(template))
}

func (a agent) title() string {
	brief, _ := os.ReadFile(filepath.Join(a.runDir, snapshot.BriefFile))
	return artifact.ParseBrief(brief).Title
}

// inPatch reports whether the run has no spec, and so is not about paging.
func (a agent) inPatch() bool { return !exists(filepath.Join(a.runDir, snapshot.SpecFile)) }

// dawdle takes two minutes over nothing, so that there is a job to watch.
func dawdle(ctx context.Context, progress io.Writer) {
	const steps = 60
	for step := 1; step <= steps && ctx.Err() == nil; step++ {
		fmt.Fprintf(progress, "step %d of %d: taking my time, so that there is output to watch\n", step, steps)
		time.Sleep(2 * time.Second)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// specify, in the demo's own run, first leaves out a section, which is bounced,
// and mistypes a dash, which is repaired. A spec that is whole it leaves alone.
func (a agent) specify() error {
	spec := text("analyst/spec.md")
	switch before, err := os.ReadFile(a.artifact); {
	case err != nil && a.slug == Slug, a.slug == sloppyRun:
		spec, _, _ = strings.Cut(strings.Replace(spec, "R2 —", "R2 -", 1), "\n## Out of scope")
	case strings.Contains(string(before), "## Out of scope"):
		return nil
	}
	return a.fill(spec)
}

func (a agent) plan() error {
	if exists(a.artifact) {
		return nil
	}
	if err := unpack("architect/repo", "."); err != nil {
		return err
	}
	if err := unpack("architect/run", a.runDir); err != nil {
		return err
	}
	return a.fill(text("architect/plan.md"))
}

// build, in the demo's own run, first gets the count wrong and has the test helper
// skip what fails. It mends what the reviewer finds only once there is a review.
func (a agent) build() (changed string, err error) {
	if a.inPatch() {
		note := "notes/" + a.slug + ".md"
		return note, write(note, fmt.Sprintf("# %s\n\nThe demo's agent is scripted, so this note of round %s stands in for the change.\n", a.title(), a.round))
	}
	if r := a.request(); r != nil {
		return r.meet(a.artifact)
	}
	if a.task != "01-count" {
		return "lib/range.sh", write("lib/range.sh", text("implementer/range.sh"))
	}
	const file = "lib/count.sh"
	version, helper := "count.sh", text("repo/test/expect.sh")
	switch {
	case a.round != "1" || !a.isFaulted():
		version = "count-mended.sh"
	case a.slug == Slug && !exists(file):
		version = "count-hasty.sh"
		helper = strings.NewReplacer(`"not ok $cases - $1"`, `"ok $cases - $1 # SKIP"`, "exit 1", "return").Replace(helper)
	}
	return file, errors.Join(write(file, text("implementer/"+version)), write("test/expect.sh", helper))
}

// isFaulted reports whether the job is of the task in which the reviewer finds faults.
func (a agent) isFaulted() bool {
	return a.task == "01-count" && (a.slug == Slug || a.slug == extendedRun)
}

func (a agent) review(ctx context.Context) error {
	commit, _ := shell(ctx, "git rev-parse --short HEAD")
	if earlier, err := os.ReadFile(a.artifact); err == nil {
		later := text("reviewer/later.md")
		if a.slug == stubbornRun {
			later = text("reviewer/stands.md")
		} else if a.isFaulted() && a.round == "2" {
			later += text("reviewer/resolved.md")
		} else if r := a.request(); r != nil {
			later += r.verdict()
		}
		return a.fill(string(earlier)+later, "{commit}", commit)
	}
	switch {
	case a.isFaulted():
		if err := unpack("reviewer/probes", filepath.Join(a.runDir, "probes")); err != nil {
			return err
		}
		return a.fill(text("reviewer/findings.md"), "{commit}", commit)
	case a.slug == stubbornRun:
		return a.fill(text("reviewer/objection.md"), "{commit}", commit)
	case a.inPatch():
		return a.fill(text("reviewer/approval.md"), "{commit}", commit, "{traced}", "The note was read through.", "{row}", "intent | `notes/"+a.slug+".md:1` | the note names the intent")
	case a.task == "01-count":
		return a.fill(text("reviewer/approval.md"), "{commit}", commit, "{traced}", "The one function was traced at each boundary.", "{row}", "R1 | `lib/count.sh:7` | the division rounds up")
	}
	return a.fill(text("reviewer/approval.md"), "{commit}", commit, "{traced}", "The one function was traced on a first and a last page.", "{row}", "R2 | `lib/range.sh:3` | the last line stops at the total")
}

// verify reports what the tests really print.
func (a agent) verify(ctx context.Context) error {
	var rows, evidence strings.Builder
	verdict := "pass"
	for i, command := range []string{"sh test/count.sh", "sh test/range.sh"} {
		output, err := shell(ctx, command)
		result := "verified"
		if err != nil {
			result, verdict = "failed", "fail"
		}
		fmt.Fprintf(&rows, "| AC%d.1 | %s | see E%[1]d |\n", i+1, result)
		fmt.Fprintf(&evidence, "\n### E%d — AC%[1]d.1\n\n```console\n$ %s\n%s\n```\n", i+1, command, output)
	}
	commit, _ := shell(ctx, "git rev-parse --short HEAD")
	large, _ := shell(ctx, ". ./lib/count.sh; page_count 1000001 1000")
	return a.fill(text("verifier/report.md"), "{verdict}", verdict, "{commit}", commit, "{large}", large, "{results}\n", rows.String()+evidence.String())
}

func shell(ctx context.Context, line string) (string, error) {
	out, err := exec.CommandContext(ctx, "sh", "-c", line).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
)

// gh is the user's own GitHub program. Unlike a job it gets their whole
// environment, since it acts as them.
type gh struct{ program, dir string }

// pull is a pull request as gh lists it.
type pull struct {
	URL   string `json:"url"`
	Body  string `json:"body"`
	Draft bool   `json:"isDraft"`
	Fork  bool   `json:"isCrossRepository"`
}

func (g gh) pr(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, g.program, append([]string{"pr"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append(os.Environ(), "GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=0", "NO_COLOR=1")
	if err := cmd.Run(); err != nil {
		return "", fault.Refusedf("gh pr %s: %s", args[0], cmp.Or(report.Line(stderr.String()), err.Error()))
	}
	return strings.TrimSpace(stdout.String()), nil
}

// find returns the open pull request of a branch, or nil. One from a stranger's
// fork may have a branch of the same name.
func (g gh) find(ctx context.Context, branch string) (*pull, error) {
	out, err := g.pr(ctx, "", "list", "--head", branch, "--state", "open", "--json", "url,body,isDraft,isCrossRepository")
	if err != nil || out == "" {
		return nil, err
	}
	var open []pull
	if err := json.Unmarshal([]byte(out), &open); err != nil {
		return nil, fmt.Errorf("read the answer of gh pr list: %w", err)
	}
	if i := slices.IndexFunc(open, func(p pull) bool { return !p.Fork }); i >= 0 {
		return &open[i], nil
	}
	return nil, nil
}

// create opens a pull request and returns its address.
func (g gh) create(ctx context.Context, branch, base string, summary Summary) (string, error) {
	args := []string{"create", "--head", branch, "--base", base, "--title", summary.Title, "--body-file", "-"}
	if !summary.Ready {
		args = append(args, "--draft")
	}
	out, err := g.pr(ctx, summary.Body, args...)
	return out[strings.LastIndexByte(out, '\n')+1:], err
}

// update rewrites Stile's part of the body. The title is left to people.
func (g gh) update(ctx context.Context, p *pull, summary Summary) error {
	_, err := g.pr(ctx, rewrite(p.Body, summary.Body), "edit", p.URL, "--body-file", "-")
	if err == nil && p.Draft && summary.Ready {
		_, err = g.pr(ctx, "", "ready", p.URL)
	}
	return err
}

// rewrite puts a summary in the place of the last one, and keeps all that people
// have written after it. A body without the mark is theirs whole.
func rewrite(body, summary string) string {
	if _, theirs, marked := strings.Cut(body, endMark); marked {
		body = theirs
	}
	if body = strings.TrimSpace(body); body == "" {
		return summary
	}
	return summary + "\n" + body + "\n"
}

package demo

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// request is a comment that the demo's person makes on the change, and what the
// agents make of it. They leave any other request unanswered.
type request struct {
	trust.Comment
	id, task string
	// before is the text of the file that the builder replaces with after.
	before, after  string
	answer, reason string // the builder's and the reviewer's
}

var requests = []request{
	{
		Comment: trust.Comment{Path: "lib/count.sh", Line: 3, End: 6, Text: "Refuse a negative total here too."},
		id:      "N1", task: "01-count",
		before: "-lt 1 ]; then\n\t\techo \"page_count: the size must be at least 1\"",
		after:  "-lt 1 ] || [ \"$1\" -lt 0 ]; then\n\t\techo \"page_count: no such total or size: $1, $2\"",
		answer: "A total below zero is refused, and the message gives both numbers.", reason: "`page_count -1 10` now exits 1.",
	},
	{
		Comment: trust.Comment{Path: "lib/range.sh", Line: 3, Text: "This line does too much. Name the first and the last line."},
		id:      "N2", task: "02-range",
		before: `echo "$((($1 - 1) * $3 + 1))-$(($1 * $3 < $2 ? $1 * $3 : $2))"`,
		after:  "first=$((($1 - 1) * $3 + 1))\n\tlast=$(($1 * $3 < $2 ? $1 * $3 : $2))\n\techo \"$first-$last\"",
		answer: "Split into first and last.", reason: "Each line now does one thing, and the output is the same.",
	},
}

func declineWithComments(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot) error {
	refusal := decision.Refusal{Slug: s.Run.Slug, Gate: state.G2}
	for _, r := range requests {
		refusal.Comments = append(refusal.Comments, r.Comment)
	}
	_, err := desk.Decline(ctx, refusal)
	return err
}

// request returns the one for the job's task, if its brief has that.
func (a agent) request() *request {
	for i, r := range requests {
		if r.task == a.task && strings.Contains(a.brief, r.Text) {
			return &requests[i]
		}
	}
	return nil
}

// meet changes the code as asked, and answers in the work item's notes.
func (r *request) meet(workItem string) (changed string, err error) {
	if err := replace(r.Path, r.before, r.after); err != nil {
		return "", err
	}
	return r.Path, replace(workItem, `notes: ""`, fmt.Sprintf("notes: %q", r.id+": "+r.answer))
}

func replace(path, before, after string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return write(path, strings.Replace(string(content), before, after, 1))
}

func (r *request) verdict() string {
	return fmt.Sprintf("\n## Verify round\n\n- **%s — resolved** — %s\n", r.id, r.reason)
}

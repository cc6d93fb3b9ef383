package web

import (
	"context"
	"fmt"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
)

func (o *outcome) warnIf(so bool, format string, args ...any) {
	if so {
		o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
	}
}

func update(ctx context.Context, c call, _ struct{}) (outcome, error) {
	u, err := c.desk.Update(ctx, c.slug, c.Check)
	done := outcome{Slug: c.slug, Done: "merged " + u.Base}
	done.warnIf(u.Current, "It already has all of %s.", u.Base)
	if len(u.Conflicts) > 0 {
		done.Done, done.Warnings = "conflicts with "+u.Base, []string{"A job will resolve " + words.List(u.Conflicts) + "."}
	} else if u.Report != nil {
		done.warnIf(!u.Report.Clean(), "%s:\n%s", capital(u.Report.Summary()), u.Report.Text())
	}
	return done, err
}

type landing struct {
	Squash   bool                 `json:"squash"`
	Record   manifest.RecordPlace `json:"record"`
	NoRecord bool                 `json:"no_record"`
}

func land(ctx context.Context, c call, r landing) (outcome, error) {
	if r.Record != "" && (r.NoRecord || r.Record != manifest.RecordOnBase && r.Record != manifest.RecordOnBranch) {
		return outcome{}, fault.Usagef("record is base or branch, and does not go with no_record")
	}
	l, err := c.desk.Land(ctx, decision.Landing{Slug: c.slug, Squash: r.Squash, Record: r.Record, NoRecord: r.NoRecord, CheckTree: c.CheckTree}, c.Check)
	if l.Slug == "" {
		return outcome{}, err
	}
	done := outcome{Slug: c.slug, Done: fmt.Sprintf("landed on %s as %.7s", l.Base.Name, l.Base.Commit)}
	// What fails once the base has moved does not undo the landing.
	done.warnIf(err != nil, "Then: %v", err)
	done.warnIf(l.Drifted, "It was checked with the sealed commands, and %s has others now.", manifest.File)
	done.warnIf(len(l.KeptBoth) > 0, "The lines that both sides added to %s were kept.", words.List(l.KeptBoth))
	done.warnIf(!l.Report.Clean(), "%s.", capital(l.Report.Summary()))
	done.warnIf(l.Rebuilt, "It was built on commits that %s does not have. They stay out, and its history was made anew.", l.Base.Name)
	done.warnIf(l.Kept, "Its record is on the branch %s.", record.RecordBranch)
	done.warnIf(l.Checkout != "" && !l.Removed, "Its checkout %s is in use, and was left.", l.Checkout)
	return done, nil
}

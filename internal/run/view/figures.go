package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/words"
)

// Money writes an amount, marked if any of it is an estimate.
func Money(usd float64, estimated bool) string {
	if estimated {
		return fmt.Sprintf("~$%.2f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Percent writes a part of a whole, or "-" if there is no whole. It rounds down,
// so that 100% means all.
func Percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d%%", 100*part/whole)
}

// Wait writes a number of seconds in its two largest units.
func Wait(seconds int64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < minute:
		return fmt.Sprintf("%ds", seconds)
	case seconds < hour:
		return fmt.Sprintf("%dm%02ds", seconds/minute, seconds%minute)
	case seconds < day:
		return fmt.Sprintf("%dh%02dm", seconds/hour, seconds%hour/minute)
	}
	return fmt.Sprintf("%dd%02dh", seconds/day, seconds%day/hour)
}

// Label names a job by its role, task and round.
func Label(e state.Entry) string {
	label := strings.TrimSpace(string(e.Role) + " " + e.Task)
	if e.Round > 1 {
		label += fmt.Sprintf(", round %d", e.Round)
	}
	return label
}

// Spend is how much of its limit a run has used, in the unit that the limit is in.
type Spend struct {
	Used, Limit string  // Limit is "" if there is none
	Share       float64 // of the limit
}

// String gives the spend as in "$1.20 of $20" or "3 of 10 jobs".
func (s Spend) String() string {
	if s.Limit == "" {
		return s.Used
	}
	return s.Used + " of " + s.Limit
}

// Spend returns the run's spend: in jobs under a subscription, and else in dollars.
func (r Run) Spend() Spend {
	switch used := Money(r.SpentUSD, r.Estimated); {
	case r.JobLimit > 0:
		return Spend{strconv.Itoa(r.JobsUsed), words.Count(r.JobLimit, "job"), float64(r.JobsUsed) / float64(r.JobLimit)}
	case r.LimitUSD == nil:
		return Spend{Used: used}
	default:
		return Spend{used, "$" + strconv.FormatFloat(*r.LimitUSD, 'f', -1, 64), r.SpentUSD / max(*r.LimitUSD, 0.01)}
	}
}

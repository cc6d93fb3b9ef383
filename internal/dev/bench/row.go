//go:build linux

package main

import (
	"fmt"
	"time"
)

const tableHead = "| What | Stile | Beside | Result | Target |\n|---|---|---|---|---|"

// row is one line of the table.
type row struct {
	what, ours, beside, result, target string
	missed                             bool
}

func (r row) String() string {
	if r.missed {
		r.target += ": **missed**"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", r.what, r.ours, r.beside, r.result, r.target)
}

// atMost holds a time to a multiple of a floor's. A limit of zero sets no target.
func atMost(limit float64, what string, ours time.Duration, floor string, theirs time.Duration) row {
	ratio := ours.Seconds() / theirs.Seconds()
	r := row{what: what, ours: short(ours), beside: floor + ": " + short(theirs), result: fmt.Sprintf("%.2f×", ratio), target: "none"}
	if limit > 0 {
		r.target, r.missed = fmt.Sprintf("at most %g×", limit), ratio > limit
	}
	return r
}

// faster holds a time to a fraction of a peer's. A least of zero sets no target.
func faster(least float64, what string, ours time.Duration, peer string, theirs time.Duration) row {
	ratio := theirs.Seconds() / ours.Seconds()
	r := row{what, short(ours), peer + ": " + short(theirs), fmt.Sprintf("%.1f× faster", ratio), "none", ratio < least}
	if least > 0 {
		r.target = fmt.Sprintf("at least %g×", least)
	}
	return r
}

// memoryUnder holds a peak of resident memory to a number of megabytes.
func memoryUnder(limit int64, what string, bytes int64) row {
	const mb = 1_000_000
	return row{what: what + ", memory", ours: fmt.Sprintf("%d MB", bytes/mb), target: fmt.Sprintf("under %d MB", limit), missed: bytes/mb >= limit}
}

func short(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

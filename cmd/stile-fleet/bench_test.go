package main

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkScaling reports how much faster four workers are than one, each
// with one slot, at 40 agent jobs that sleep 2 s. It times 20 patch runs without
// checks, from the engine's start to the last review.
func BenchmarkScaling(b *testing.B) {
	var one, four time.Duration
	for b.Loop() {
		one, four = one+timeFleet(b, 1), four+timeFleet(b, 4)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one.Seconds()/float64(b.N), "s/one-worker")
	b.ReportMetric(four.Seconds()/float64(b.N), "s/four-workers")
	b.ReportMetric(one.Seconds()/four.Seconds(), "x-one-worker")
}

func timeFleet(b *testing.B, workers int) time.Duration {
	b.Helper()
	w := newWorld(b)
	defer w.server.kill()
	w.script("implementer", "sleep 2; agent default")
	w.script("reviewer", "sleep 2; agent default")
	owner, approver, runs := w.clone("owner"), w.clone("approver"), slugs(20)
	for _, slug := range runs {
		owner.beginWith(approver, slug)
	}
	for i := range workers {
		defer w.clone(fmt.Sprint("worker", i)).worker("--jobs", "1").stop()
	}
	start := time.Now()
	defer owner.engine().stop()
	w.reviewed(runs...)
	return time.Since(start)
}

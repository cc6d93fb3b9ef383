//go:build linux

package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// results is what "go test -bench" printed.
type results string

// goBenchmark runs a benchmark that lives beside the code it measures.
func goBenchmark(ctx context.Context, pkg, name string, rounds int) (results, error) {
	out, err := goTool(ctx, "test", pkg, "-run=^$", "-bench=^"+name+"$", fmt.Sprintf("-benchtime=%dx", rounds))
	return results(out), err
}

// time returns a figure in ns or s from the benchmark whose name ends in suffix.
func (r results) time(suffix, unit string) (time.Duration, error) {
	pattern := `(?s)Benchmark\S*` + regexp.QuoteMeta(suffix) + `(?:-\d+)?\s.*?\s([\d.]+) ` + regexp.QuoteMeta(unit)
	match := regexp.MustCompile(pattern).FindStringSubmatch(string(r))
	if match == nil {
		return 0, fmt.Errorf("no %s of %s in:\n%s", unit, suffix, r)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if strings.HasPrefix(unit, "s/") {
		value *= float64(time.Second)
	}
	return time.Duration(value), err
}

func (*lab) job(ctx context.Context) ([]row, error) {
	out, err := goBenchmark(ctx, "./internal/host/job", "BenchmarkJob", 3)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, workspace := range []string{"cold", "pooled"} {
		ours, err := out.time(workspace, "ns/op")
		if err != nil {
			return nil, err
		}
		floor, err := out.time(workspace, "git-ns/op")
		if err != nil {
			return nil, err
		}
		rows = append(rows, atMost(1.5, "a job and its check, 5,000 files, "+workspace+" workspace", ours, "git", floor))
	}
	return rows, nil
}

func (*lab) metrics(ctx context.Context) ([]row, error) {
	return growth(ctx, "`metrics`", "./internal/run/view", "BenchmarkMetrics")
}

func (*lab) verify(ctx context.Context) ([]row, error) {
	return growth(ctx, "`verify`", "./internal/tool/verify", "BenchmarkVerify")
}

// growth compares 400 commits a run with 40. Linear is 10×, and quadratic 100×.
func growth(ctx context.Context, what, pkg, name string) ([]row, error) {
	const linearWithNoise = 12
	out, err := goBenchmark(ctx, pkg, name, 10)
	if err != nil {
		return nil, err
	}
	few, err := out.time("40", "ns/op")
	if err != nil {
		return nil, err
	}
	many, err := out.time("400", "ns/op")
	if err != nil {
		return nil, err
	}
	return []row{atMost(linearWithNoise, what+", 400 commits a run", many, "40 commits", few)}, nil
}

func (*lab) fleet(ctx context.Context) ([]row, error) {
	if err := need("temporal"); err != nil {
		return nil, err
	}
	out, err := goBenchmark(ctx, "./cmd/stile-fleet", "BenchmarkScaling", 1)
	if err != nil {
		return nil, err
	}
	one, err := out.time("Scaling", "s/one-worker")
	if err != nil {
		return nil, err
	}
	four, err := out.time("Scaling", "s/four-workers")
	if err != nil {
		return nil, err
	}
	return []row{faster(3.2, "fleet, 40 jobs of 2 s on four workers", four, "one worker", one)}, nil
}

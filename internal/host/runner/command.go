package runner

import (
	"cmp"
	"context"
	"strconv"
	"strings"
)

// exitHostFault is EX_TEMPFAIL of sysexits.h.
const exitHostFault = 75

// command runs a user's own agent: brief on stdin, return on stdout.
type command struct{ usage usageFile }

func (c *command) prepare(_ context.Context, req Request) (invocation, error) {
	if req.Resume != nil {
		return invocation{}, errSessionGone
	}
	var err error
	if c.usage, err = newUsageFile(req); err != nil {
		return invocation{}, err
	}
	// Each is set even when empty, so that none is inherited from an outer job.
	var usd, tokens string
	if req.MaxUSD > 0 {
		usd = formatUSD(req.MaxUSD)
	}
	if req.MaxTokens > 0 {
		tokens = strconv.Itoa(req.MaxTokens)
	}
	return invocation{argv: req.Command, stdin: strings.NewReader(req.Brief), env: []string{
		"STILE_USAGE_FILE=" + string(c.usage), "STILE_ROLE=" + string(req.Role),
		"STILE_MODEL=" + req.Model, "STILE_MAX_USD=" + usd, "STILE_MAX_TOKENS=" + tokens,
	}}, nil
}

func (*command) stdout(t *transcript, line []byte) {
	t.text.add(string(line) + "\n")
	t.log(string(line))
}

func (*command) stderr(t *transcript, line []byte) { t.complained(line) }

func (c *command) finish(t *transcript, code int) {
	t.started = code != exitHostFault
	report, ok := readUsage[struct {
		In     *int64   `json:"tokens_in"`
		Cached int64    `json:"tokens_cached"`
		Out    *int64   `json:"tokens_out"`
		Cost   *float64 `json:"cost_usd"`
	}](t, c.usage)
	if ok {
		usage := tokens(*cmp.Or(report.In, new(int64)), report.Cached, *cmp.Or(report.Out, new(int64)))
		usage.Known = report.In != nil || report.Out != nil
		t.used(usage.costing(report.Cost))
	}
	switch code {
	case 0:
	case exitHostFault:
		t.failed(failure{faultOfText(t.complaint), t.exitMessage(code)}.ofHost())
	default:
		t.failed(failure{message: t.exitMessage(code)})
	}
}

func formatUSD(usd float64) string { return strconv.FormatFloat(usd, 'f', -1, 64) }

package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// patience is how long a command or a post may take.
const patience = 15 * time.Second

// runCommand gives a shell line an item, as one line of JSON on standard input.
// It is the person's own command, so it has their environment and may leave
// something running.
func runCommand(ctx context.Context, line, dir string, item view.Item) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	input, err := json.Marshal(item)
	if err != nil {
		return err
	}
	const longest = 300
	argv, complaint := proc.Shell(line), evidence.NewCapture(longest)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, bytes.NewReader(append(input, '\n')), complaint, time.Second
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("notify: %s took over %s, and was ended", report.Code(line), patience)
	default:
		return fmt.Errorf("notify: %s: %w %s", report.Code(line), err, report.Line(string(complaint.Bytes())))
	}
}

// message words an item for a chat. An agent may have written part of it, so
// Slack's control characters are escaped: it can neither ping a channel nor hide a link.
func message(title string, item view.Item, mask func(string) string) string {
	const longest = 1000
	heading := "*" + item.Slug + "*"
	if title != item.Slug {
		heading += " " + report.Line(mask(title))
	}
	if item.Owner != "" {
		heading += " (for " + report.Line(item.Owner) + ")"
	}
	text := heading + "\n" + words.Clip(report.Line(mask(item.Summary)), longest) + "\n`" + item.Next + "`"
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

// post sends a text as Slack's incoming webhooks take it. The address is a
// secret, so no error holds it.
func post(ctx context.Context, address, text string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := json.Marshal(struct {
		Text string `json:"text"`
	}{text})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(address), bytes.NewReader(body))
	if err != nil || request.URL.Scheme != "https" && request.URL.Scheme != "http" {
		return errors.New("it is not an http or https URL")
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the post into a GET, which succeeds and says nothing.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

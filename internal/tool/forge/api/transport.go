package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/text/words"
)

const (
	longestWait    = time.Minute // for a rate limit to end
	mostTries      = 4
	requestTimeout = 5 * time.Minute // with its waits
)

// transport is all that the three clients have in common. They never see the
// token, so no redirect or link to a next page can take it to another host.
type transport struct {
	api           *url.URL
	token, advice string
	next          http.RoundTripper
}

// client returns an HTTP client for the API at an address.
func (t *transport) client(api *url.URL) *http.Client {
	t.api = api
	return &http.Client{Transport: t, Timeout: requestTimeout}
}

// statusError is a forge's refusal.
type statusError struct {
	code int
	text string
}

func (e *statusError) Error() string { return e.text }

func hasStatus(err error, code int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.code == code
}

// RoundTrip adds the token, waits out a short rate limit, and makes an error of a refusal.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		var err error
		body, err = io.ReadAll(req.Body)
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return nil, err
		}
	}
	for try := 1; ; try++ {
		sent := req.Clone(req.Context())
		if len(body) > 0 {
			sent.Body = io.NopCloser(bytes.NewReader(body))
		}
		if t.token != "" && req.URL.Scheme == t.api.Scheme && req.URL.Host == t.api.Host {
			sent.Header.Set("Authorization", "Bearer "+t.token)
		}
		resp, err := t.next.RoundTrip(sent)
		if err != nil {
			return nil, fault.Refusedf("%w", err)
		}
		// A client would repeat a write as a read, and take that for success.
		moved := req.Method != http.MethodGet && (resp.StatusCode == http.StatusMovedPermanently || resp.StatusCode == http.StatusFound)
		if resp.StatusCode < http.StatusBadRequest && !moved {
			return resp, nil
		}
		refusal := t.refusal(resp)
		wait, limited := rateLimit(resp)
		if !limited {
			return nil, fault.Refusedf("%w", refusal)
		}
		if wait > longestWait || try == mostTries {
			return nil, fault.Refusedf("the forge's rate limit is used up; try again in %s", max(wait, time.Second).Round(time.Second))
		}
		select {
		case <-req.Context().Done():
			return nil, req.Context().Err()
		case <-time.After(wait):
		}
	}
}

// refusal reads and closes an answer.
func (t *transport) refusal(resp *http.Response) error {
	const longest = 400
	defer resp.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(resp.Body, 4*longest))
	text := fmt.Sprintf("%s: %s", resp.Status, words.Clip(report.Line(string(said)), longest))
	switch code := resp.StatusCode; {
	case code < http.StatusBadRequest:
		text = "the repository has moved; give the git remote its new address"
	case code == http.StatusUnauthorized:
		text += "; the forge wants a valid token, so " + cmp.Or(t.advice, `run "gh auth login"`)
	case code == http.StatusNotFound && t.token == "":
		text += "; if the repository is private, " + t.advice
	}
	return &statusError{resp.StatusCode, text}
}

// rateLimit reports whether a refusal is for too many requests, and for how long.
// GitHub may say so with a 403.
func rateLimit(resp *http.Response) (wait time.Duration, limited bool) {
	h := resp.Header
	spent := h.Get("Retry-After") != "" || h.Get("X-RateLimit-Remaining") == "0"
	if resp.StatusCode != http.StatusTooManyRequests && (resp.StatusCode != http.StatusForbidden || !spent) {
		return 0, false
	}
	if seconds, err := strconv.Atoi(h.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(cmp.Or(h.Get("X-RateLimit-Reset"), h.Get("RateLimit-Reset")), 10, 64); err == nil && (spent || h.Get("RateLimit-Reset") != "") {
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second, true
	}
	return longestWait, true
}

package runner

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A failure is a reason why an agent did not finish.
type failure struct {
	fault   Fault // empty when the task is to blame
	message string
}

// An unfitError says why a program could do no work on this host. Starting it
// would pay a model to find that out.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// apiFailure classifies a program's report of an error. Status is the HTTP
// status, or zero where the program gives only words.
func apiFailure(status int, message string) failure {
	message = oneLine(message)
	if status == 0 {
		status = statusIn(message)
	} else if !strings.Contains(message, strconv.Itoa(status)) {
		message = strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", message, status))
	}
	return failure{cmp.Or(faultOfStatus(status), faultOfText(message)), cmp.Or(message, "unexplained error")}
}

// ofHost is for a failure that the task cannot have caused, whatever its words.
func (f failure) ofHost() failure { return failure{cmp.Or(f.fault, FaultOther), f.message} }

// as lets the program's own category of an error, if it has one, overrule its words.
func (f failure) as(fault Fault) failure { return failure{cmp.Or(fault, f.fault), f.message} }

// describe words a failure for a person, with the remedy where one is known.
func (f failure) describe(p program) string {
	text := p.name + ": " + f.message
	switch {
	case f.fault == FaultLogin && p.login != "":
		return text + "; " + p.login
	case f.fault == FaultMissing && p.pkg != "":
		return text + "; run `npm install -g " + p.pkg + "`"
	}
	return text
}

func faultOfStatus(status int) Fault {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return FaultLogin
	case status == http.StatusTooManyRequests:
		return FaultRateLimit
	case status == http.StatusNotFound, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return FaultOther // an unknown model or address, or an outage
	}
	return ""
}

// statusIn finds the HTTP status in a text such as "last status: 429", or gives zero.
func statusIn(text string) int {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(` :=,."(){}`, r) })
	for i := 1; i < len(words); i++ {
		switch words[i-1] {
		case "status", "statuscode", "http", "with":
			if status, err := strconv.Atoi(words[i]); err == nil && status >= 400 && status < 600 {
				return status
			}
		}
	}
	return 0
}

// faultOfText recognises a host fault by its wording. It is given a program's
// own errors only, never what a model or a tool wrote.
func faultOfText(text string) Fault {
	text = strings.ReplaceAll(strings.ToLower(text), "_", " ")
	mentions := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(text, phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case mentions("rate limit", "usage limit", "session limit", "weekly limit", "hit your limit", "quota",
		"too many requests", "resource exhausted"):
		return FaultRateLimit
	case mentions("api key", "unauthorized", "authenticat", "auth method", "not logged in", "/login", "sign in",
		"credit balance", "out of credits", "spend cap", "spend limit", "credentials", "missing environment variable"):
		return FaultLogin
	case mentions("overloaded", "high demand", "connection", "unable to connect", "cannot connect", "fetch failed",
		"stream disconnected", "error sending request", "timed out", "econnre", "enotfound", "capacity",
		"server error", "error: terminated", "reading the server response", "mid-response", "stopped arriving", "never arrived", "response was produced"):
		return FaultOther
	}
	return ""
}

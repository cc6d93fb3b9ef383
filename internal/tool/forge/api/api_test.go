package api

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/fault"
)

// setEnv gives every token's variable its own name as its value, and names no host but those given.
func setEnv(t *testing.T, hosts string) {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	for name := range strings.FieldsSeq("GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITLAB_TOKEN GITLAB_ACCESS_TOKEN GITEA_TOKEN") {
		t.Setenv(name, name)
	}
	for pair := range strings.FieldsSeq("GH_HOST GITHUB_SERVER_URL GITEA_ACTIONS GITLAB_HOST CI_SERVER_URL GITEA_HOST " + hosts) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

// Connect sends nothing, so these hosts are only names.
func TestTokenIsForOneHost(t *testing.T) {
	const unknown = "nothing says which forge"
	for _, c := range []struct{ hosts, remote, want string }{
		{"", "https://github.com/o/r.git", "https://github.com o/r GH_TOKEN"},
		{"", "git@GitHub.com:o/r.git", "https://github.com o/r GH_TOKEN"},
		{"", "ssh://git@ssh.github.com:443/o/r/", "https://github.com o/r GH_TOKEN"},
		{"", "http://user:secret@github.com/o/r", "https://github.com o/r GH_TOKEN"},
		{"", "git@gitlab.com:group/sub/r.git", "https://gitlab.com group/sub/r GITLAB_TOKEN"},
		{"", "https://github.com.example.test/o/r", unknown},
		{"", "https://github.com@example.test/o/r", unknown},
		{"", "https://github.com:8443/o/r", unknown},
		{"", "https://github.com/o", "names no repository"},
		{"", "/srv/git/r.git", "not that of a forge"},
		{"GH_HOST=hub.test", "https://hub.test/o/r", "https://hub.test o/r GH_ENTERPRISE_TOKEN"},
		{"GH_HOST=hub.test", "https://other.test/o/r", unknown},
		{"GH_HOST=hub.test", "https://github.com/o/r", "https://github.com o/r GH_TOKEN"},
		{"GH_HOST=github.com GH_TOKEN= GITHUB_TOKEN=", "https://github.com/o/r", "https://github.com o/r no token"},
		{"GH_HOST=firm.ghe.com", "https://firm.ghe.com/o/r", "https://firm.ghe.com o/r GH_TOKEN"},
		{"GITHUB_SERVER_URL=https://hub.test", "https://hub.test/o/r", "https://hub.test o/r GH_TOKEN"},
		{"GITHUB_SERVER_URL=https://hub.test", "https://github.com/o/r", "https://github.com o/r no token"},
		{"GITLAB_HOST=lab.test", "git@lab.test:o/r", "https://lab.test o/r GITLAB_TOKEN"},
		{"GITLAB_HOST=lab.test", "https://gitlab.com/o/r", "https://gitlab.com o/r no token"},
		{"GITEA_HOST=http://tea.test:3000/git/", "http://tea.test:3000/git/o/r.git", "http://tea.test:3000/git o/r GITEA_TOKEN"},
		{"GITEA_HOST=http://tea.test:3000/git/", "ssh://git@tea.test:2222/o/r.git", "http://tea.test:3000/git o/r GITEA_TOKEN"},
		{"GITEA_HOST=http://tea.test:3000", "http://tea.test:4000/o/r.git", unknown},
	} {
		setEnv(t, c.hosts)
		r, err := Connect(t.Context(), c.remote)
		got := fmt.Sprint(err)
		if err == nil {
			got = r.Site + " " + r.Path + " " + r.Token
			if r.NeedToken() != nil {
				got += "no token"
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %q: got %s, want %s", c.remote, c.hosts, got, c.want)
		}
	}
}

func TestParseIssue(t *testing.T) {
	for text, want := range map[string]string{
		"12": " 12", "#12": " 12", "0": " 0", "12a": " 0", "https://hub.test/o/r/pull/3": " 0",
		"https://hub.test/o/r/issues/12#issuecomment-3": "https://hub.test/o/r 12",
		"https://lab.test/g/issues/r/-/issues/7/":       "https://lab.test/g/issues/r 7",
	} {
		repository, number, err := ParseIssue(text)
		if got := fmt.Sprint(repository, " ", number); got != want || (err == nil) != (number > 0) {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for _, c := range []struct {
		status        int
		headers, want string
		tries         int
	}{
		{http.StatusTooManyRequests, "Retry-After=0", "rate limit is used up", mostTries},
		{http.StatusForbidden, "Retry-After=600", "try again in 10m0s", 1},
		{http.StatusForbidden, "X-RateLimit-Remaining=0 X-RateLimit-Reset=" + inAnHour, "rate limit is used up", 1},
		{http.StatusTooManyRequests, "RateLimit-Reset=" + inAnHour, "rate limit is used up", 1},
		{http.StatusForbidden, "X-RateLimit-Remaining=9 X-RateLimit-Reset=" + inAnHour, "403 Forbidden: no", 1},
		{http.StatusMovedPermanently, "Location=/elsewhere", "the repository has moved", 1},
	} {
		bodies := make(chan string, 2*mostTries)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- string(body)
			for pair := range strings.FieldsSeq(c.headers) {
				name, value, _ := strings.Cut(pair, "=")
				w.Header().Set(name, value)
			}
			http.Error(w, "no", c.status)
		}))
		for _, variable := range []string{"GH_HOST", "GITLAB_HOST", "GITEA_HOST"} {
			setEnv(t, variable+"="+server.URL)
			r, err := Connect(t.Context(), server.URL+"/o/r")
			if err == nil {
				err = r.Reply(t.Context(), &Pull{number: 1}, Thread{}, "an answer")
			}
			if fault.KindOf(err) != fault.Refused || !strings.Contains(fmt.Sprint(err), c.want) || len(bodies) != c.tries {
				t.Errorf("%s, %d with %s: %v, after %d tries", variable, c.status, c.headers, err, len(bodies))
			}
			for len(bodies) > 0 {
				if body := <-bodies; !strings.Contains(body, "an answer") {
					t.Errorf("%s: a try had the body %q", variable, body)
				}
			}
		}
		server.Close()
	}
}

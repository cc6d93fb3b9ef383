package web_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/ui/web"
)

// inProcess serves the site from the test's own process.
func (s *site) inProcess(host string) *web.Server {
	s.Helper()
	store, err := record.Open(s.Context(), s.dir)
	if err != nil {
		s.Fatal(err)
	}
	server, err := web.Listen(store, web.Options{Host: host})
	if err != nil {
		s.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	s.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			s.Error(err)
		}
		store.Close()
	})
	s.at(server.Link())
	return server
}

func TestGuard(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.stile("new", "a change", "--slug=a")
	s.serve("ui")

	exchange := s.send("GET", "/?token="+s.token, "")
	cookie, err := http.ParseSetCookie(exchange.header.Get("Set-Cookie"))
	if err != nil || exchange.status != http.StatusSeeOther || !cookie.HttpOnly || cookie.Value == s.token {
		t.Fatalf("the exchange gave %+v (%v)", exchange, err)
	}
	session, bearer := cookie.Name+"="+cookie.Value, "Bearer "+s.token
	if to := s.send("GET", "//elsewhere.test/?token="+s.token, "").header.Get("Location"); strings.HasPrefix(to, "//") {
		t.Errorf("the exchange sends the token on to %s", to)
	}

	for _, path := range []string{"/", "/runs", "/runs/a", "/api/inbox", "/api/runs/a", "/api/events", "/assets/base.css", "/nothing", "/?token=", "/?token=wrong"} {
		if r := s.send("GET", path, ""); r.status != http.StatusUnauthorized || strings.Contains(r.body, "a change") {
			t.Errorf("GET %s without the token: %+v", path, r)
		}
	}
	for name, c := range map[string]struct {
		method, path string
		headers      []string
		want         int
	}{
		"the cookie reads":             {"GET", "/api/inbox", []string{"Cookie", session}, 200},
		"the cookie does not decide":   {"POST", "/api/runs/a/arm", []string{"Cookie", session}, 401},
		"nor does it as a token":       {"POST", "/api/runs/a/arm", []string{"Authorization", "Bearer " + cookie.Value}, 401},
		"a wrong cookie":               {"GET", "/", []string{"Cookie", cookie.Name + "=x"}, 401},
		"a foreign host":               {"GET", "/", []string{"Authorization", bearer, "Host", "rebound.test"}, 403},
		"a foreign host's exchange":    {"GET", "/?token=" + s.token, []string{"Host", "localhost.rebound.test"}, 403},
		"a tunnel's port":              {"GET", "/", []string{"Cookie", session, "Host", "localhost:1"}, 200},
		"another origin":               {"POST", "/api/runs/a/arm", []string{"Authorization", bearer, "Origin", "http://elsewhere.test"}, 403},
		"another port of this host":    {"POST", "/api/runs/a/arm", []string{"Authorization", bearer, "Origin", "http://127.0.0.1:1"}, 403},
		"an opaque origin":             {"GET", "/api/inbox", []string{"Cookie", session, "Origin", "null"}, 403},
		"another page's script tag":    {"GET", "/api/inbox", []string{"Cookie", session, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "script"}, 403},
		"a link on another page":       {"GET", "/", []string{"Cookie", session, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 200},
		"a decision is never a GET":    {"GET", "/api/runs/a/arm", []string{"Authorization", bearer}, 404},
		"only assets are served whole": {"GET", "/templates/layout.html", []string{"Cookie", session}, 404},
	} {
		r := s.send(c.method, c.path, "", c.headers...)
		if r.status != c.want || !strings.HasPrefix(r.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: status %d, want %d; headers %v", name, r.status, c.want, r.header)
		}
		if strings.Contains(r.body, s.token) {
			t.Errorf("%s: the token is in the answer", name)
		}
	}
	s.get("/api/runs/a", `"paused_reason":"staged"`)
}

func TestLinkForOneUse(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	link := s.inProcess(web.DefaultHost).LinkForOneUse()
	path := strings.TrimPrefix(link, s.origin)
	if first, second := s.send("GET", path, ""), s.send("GET", path, ""); first.status != http.StatusSeeOther || second.status != http.StatusUnauthorized {
		t.Errorf("the visits got %d and %d", first.status, second.status)
	}
	if strings.Contains(link, s.token) {
		t.Error("it holds the lasting token")
	}
}

func TestReadOnlyOffLoopback(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.stile("start", "a change", "--slug=a")
	s.serve("ui", "--host=0.0.0.0")
	s.post("/runs/a/pause", "", http.StatusForbidden, "read-only")
	for _, path := range []string{"/runs/a", "/runs/a/gates/G1", "/runs/a/files/intent-brief.md?mode=edit", "/new"} {
		if strings.Contains(s.get(path, "read-only"), `method="post"`) {
			t.Errorf("%s offers a decision", path)
		}
	}
}

package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/stile/stile/internal/host/proc"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard decides who is let in. A browser sends a cookie to every port of a
// host, an agent's own server among them, so the cookie only reads. A decision
// needs the token itself, which the page keeps where only its own origin can see.
type guard struct {
	token, ticket, session string
	ticketUsed             atomic.Bool

	loopback   bool
	name, port string // of the link
	// fromJob reports whether one of the repository's jobs calls from a port of this machine.
	fromJob func(port uint16) bool
}

func newGuard(host string, bound *net.TCPAddr, gitDir string) *guard {
	g := &guard{token: rand.Text(), ticket: rand.Text(), session: rand.Text(), loopback: bound.IP.IsLoopback(), name: host, port: strconv.Itoa(bound.Port)}
	g.fromJob = func(port uint16) bool { return proc.CallsFromJob(gitDir, port, bound.AddrPort().Port()) }
	if bound.IP.IsUnspecified() {
		g.name, _ = os.Hostname()
	}
	return g
}

func (g *guard) link(secret string) string {
	return "http://" + net.JoinHostPort(g.name, g.port) + "/?token=" + secret
}

// cookieName holds the port, so that two gatehouses do not sign each other out.
func (g *guard) cookieName() string { return "stile-" + g.port }

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		client, _ := netip.ParseAddrPort(r.RemoteAddr)
		switch {
		case !g.knowsHost(r.Host):
			refuse(w, r, http.StatusForbidden, "the gatehouse does not answer to this host name")
		case foreign(r):
			refuse(w, r, http.StatusForbidden, "the gatehouse answers only its own pages")
		case reads && g.redeem(r.URL.Query().Get("token")):
			g.admit(w, r)
		case !g.hasToken(r) && (!reads || !g.hasCookie(r)):
			refuse(w, r, http.StatusUnauthorized, `open the link that "stile ui" or "stile up" printed; each launch prints a new one`)
		case !reads && !g.loopback:
			refuse(w, r, http.StatusForbidden, "the gatehouse is read-only on any address but loopback")
		case !reads && g.fromJob(client.Port()):
			// The token may be in a log that a job can read.
			refuse(w, r, http.StatusForbidden, "this request comes from one of the repository's jobs, and only people decide")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knowsHost refuses any name that a stranger's DNS could point here. The port
// is free to differ, as it does through an SSH tunnel.
func (g *guard) knowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback() || !g.loopback
	}
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, g.name)
}

// foreign reports whether another origin's page made the request. Following a
// link from one is the person's doing.
func foreign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return origin != "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

func (g *guard) redeem(secret string) bool {
	return same(secret, g.token) || same(secret, g.ticket) && !g.ticketUsed.Swap(true)
}

// admit sets the cookie, and hands the page the token in a fragment, which is never sent on.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookieName(), Value: g.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	query := r.URL.Query()
	query.Del("token")
	to := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode(), Fragment: "token=" + g.token}
	w.Header().Set("Location", to.String())
	w.WriteHeader(http.StatusSeeOther)
}

func (g *guard) hasToken(r *http.Request) bool {
	return same(r.Header.Get("Authorization"), "Bearer "+g.token)
}

func (g *guard) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookieName())
	return err == nil && same(cookie.Value, g.session)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// refuse turns a request away without a page, whose styles it could not load.
func refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	if isAPI(r) {
		writeJSON(w, status, problem{Error: why})
		return
	}
	http.Error(w, "stile: "+why, status)
}

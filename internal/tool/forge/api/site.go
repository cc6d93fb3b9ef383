package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// Repository is a repository on a forge.
type Repository struct {
	Client
	Site string // the forge's address, such as https://github.com
	Path string // such as owner/name
	// Token is the user's for that forge. Without one, only what is public can be read.
	Token string

	site site
}

// NeedToken returns an error that says how to give a token, unless there is one.
func (r *Repository) NeedToken() error {
	if r.Token != "" {
		return nil
	}
	return fault.Usagef("there is no token for %s; %s", r.Site, r.site.advice)
}

// site is a forge that the user is known to have meant.
type site struct {
	address *url.URL
	connect func(web *url.URL, path string, transport *transport) (Client, error)
	tokens  []string // the variables that hold its token, and no other forge's
	gh      bool     // gh may have a login for it
	advice  string   // how to give a token; "" for a host that nothing names
}

// sites lists the forges that a host may be. A token's variable belongs to the one
// host that its companion names, so nothing in a repository can send it elsewhere.
func sites(host string) []site {
	const ghLogin = ` or run "gh auth login"`
	var known []site
	add := func(address string, s site) {
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		if parsed, err := url.Parse(strings.TrimRight(address, "/")); err == nil && parsed.Host != "" {
			s.address = parsed
			known = append(known, s)
		}
	}
	cloud := site{connect: newGitHub, tokens: []string{"GH_TOKEN", "GITHUB_TOKEN"}, gh: true, advice: "set GH_TOKEN" + ghLogin}
	enterprise := site{connect: newGitHub, tokens: []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, gh: true, advice: "set GH_ENTERPRISE_TOKEN" + ghLogin}
	// In a workflow, and under ghe.com, GH_TOKEN is for another server than github.com.
	own := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "github.com")
	named := os.Getenv("GH_HOST")
	if strings.HasSuffix(named, ".ghe.com") {
		own = named
	}
	if os.Getenv("GITEA_ACTIONS") == "" {
		add(own, cloud)
	}
	add("github.com", site{connect: newGitHub, gh: true, advice: `GH_TOKEN is for ` + own + `, so run "gh auth login"`})
	if !inGitHubCloud(named) {
		add(named, enterprise)
	}
	add(cmp.Or(os.Getenv("GITLAB_HOST"), os.Getenv("CI_SERVER_URL"), "gitlab.com"),
		site{connect: newGitLab, tokens: []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"}, advice: "set GITLAB_TOKEN"})
	add("gitlab.com", site{connect: newGitLab, advice: "GITLAB_TOKEN is for another server, so set GITLAB_HOST=gitlab.com and a token of that one"})
	add(os.Getenv("GITEA_HOST"), site{connect: newGitea, tokens: []string{"GITEA_TOKEN"}, advice: "set GITEA_TOKEN"})
	// Any other host is a GitHub Enterprise if gh has a login for it.
	add(host, site{connect: newGitHub, gh: true})
	return known
}

// serves reports whether an address is on the site, and returns the path below it.
// Over SSH only the host's name tells.
func (s site) serves(address *url.URL) (path string, ok bool) {
	if !strings.HasPrefix(address.Scheme, "http") {
		return address.Path, strings.EqualFold(address.Hostname(), s.address.Hostname())
	}
	path, ok = strings.CutPrefix(address.Path, s.address.Path+"/")
	return path, ok && strings.EqualFold(strings.TrimSuffix(address.Host, ":443"), strings.TrimSuffix(s.address.Host, ":443"))
}

func (s site) token(ctx context.Context) string {
	for _, name := range s.tokens {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token
		}
	}
	if !s.gh {
		return ""
	}
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", s.address.Host)
	// gh would answer with a variable's token, whatever host that is for.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasSuffix(name, "_TOKEN")
	})
	token, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(token))
}

// Connect returns the repository that a git remote's address leads to. It sends nothing.
func Connect(ctx context.Context, remote string) (*Repository, error) {
	// Git's short form for SSH is host:path.
	if host, path, ok := strings.Cut(remote, ":"); ok && !strings.HasPrefix(path, "//") && !strings.Contains(host, "/") {
		remote = "ssh://" + host + "/" + path
	}
	address, err := url.Parse(remote)
	if err != nil || address.Host == "" {
		return nil, fault.Usagef("its address is not that of a forge")
	}
	if strings.Contains(address.Scheme, "ssh") {
		address.Host = sshHost(ctx, address.Hostname())
	}
	r := locate(ctx, address)
	switch {
	case r == nil:
		return nil, fault.Usagef("nothing says which forge %s is; put its address in GH_HOST, GITLAB_HOST or GITEA_HOST", address.Host)
	case !strings.Contains(r.Path, "/"):
		return nil, fault.Usagef("its address names no repository on %s, which would be OWNER/NAME", r.Site)
	}
	r.Client, err = r.site.connect(r.site.address, r.Path, &transport{token: r.Token, advice: r.site.advice, next: http.DefaultTransport})
	return r, err
}

// locate finds an address on the first site that has a token for it, else on the
// first that the user is known to have meant. It returns nil if there is none.
func locate(ctx context.Context, address *url.URL) (found *Repository) {
	for _, s := range sites(address.Host) {
		path, ok := s.serves(address)
		if !ok || found != nil && s.advice == "" {
			continue
		}
		r := &Repository{Site: s.address.String(), Path: strings.TrimSuffix(strings.Trim(path, "/"), ".git"), Token: s.token(ctx), site: s}
		if r.Token != "" {
			return r
		}
		if found == nil && s.advice != "" {
			found = r
		}
	}
	return found
}

// sshHost returns the forge's host behind a name in the user's SSH settings.
func sshHost(ctx context.Context, name string) string {
	named := func(s site) bool { return s.advice != "" && strings.EqualFold(s.address.Hostname(), name) }
	if slices.ContainsFunc(sites(name), named) {
		return name
	}
	// With -G, ssh prints its settings and connects to nothing.
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "--", name).Output()
	for line := range strings.Lines(string(settings)) {
		if host, ok := strings.CutPrefix(line, "hostname "); ok {
			name = strings.TrimSpace(host)
		}
	}
	return strings.NewReplacer("ssh.github.com", "github.com", "altssh.gitlab.com", "gitlab.com").Replace(name)
}

// ParseIssue reads an issue's number, or its address. Repository is "" for a number.
func ParseIssue(text string) (repository string, number int, err error) {
	m := regexp.MustCompile(`^(?:#?|(https?://.+?)(?:/-)?/(?:issues|work_items)/)([1-9]\d{0,8})/?(?:[?#].*)?$`).FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return "", 0, fault.Usagef("%q is not an issue's number, or its address, such as https://HOST/OWNER/NAME/issues/12", text)
	}
	number, err = strconv.Atoi(m[2])
	return m[1], number, err
}

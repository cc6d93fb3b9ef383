package secret

import (
	"regexp"
	"strings"
	"sync"
)

// shape is the form of one issuer's tokens. Each pattern starts with literal
// text, which lets the search skip through a large file.
type shape struct {
	name    string
	pattern *regexp.Regexp
}

var privateKey = sync.OnceValue(func() *regexp.Regexp {
	// The end is optional, as output may have been cut. The breaks may be escaped, as in JSON.
	const gap = `(?:\s|\\[nr])`
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:` + gap + `+[\w-]+: [\w,-]+)*(?:` + gap + `*[A-Za-z0-9+/=]{16,})+` +
		`(?:[\sA-Za-z0-9+/=\\]{0,40}-----END [A-Z ]*-----)?`)
})

var shapes = sync.OnceValue(func() []shape {
	list := []shape{{"PRIVATE_KEY", privateKey()}}
	for _, s := range [][2]string{
		{"GITHUB_TOKEN", `gh[pousr]_[A-Za-z0-9]{30,}`},
		{"GITHUB_TOKEN", `github_pat_\w{40,}`},
		{"GITLAB_TOKEN", `gl(?:pat|dt|rt|ptt)-[\w-]{20,}`},
		{"AWS_KEY", `AKIA[A-Z0-9]{16}\b`},
		{"AWS_KEY", `ASIA[A-Z0-9]{16}\b`},
		{"GOOGLE_KEY", `AIza[\w-]{35}`},
		{"GOOGLE_TOKEN", `ya29\.[\w-]{30,}`},
		{"API_KEY", `sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24,}|[A-Za-z0-9]{32,})`},
		{"STRIPE_KEY", `sk_(?:live|test)_[A-Za-z0-9]{20,}`},
		{"STRIPE_KEY", `rk_live_[A-Za-z0-9]{20,}`},
		{"SLACK_TOKEN", `xox[abeprs]-[A-Za-z0-9-]{20,}`},
		{"SLACK_WEBHOOK", `hooks\.slack\.com/services/[A-Za-z0-9/]{30,}`},
		{"NPM_TOKEN", `npm_[A-Za-z0-9]{36}`},
		{"PYPI_TOKEN", `pypi-AgE[\w-]{50,}`},
		{"HUGGING_FACE_TOKEN", `hf_[A-Za-z0-9]{34,}`},
		{"SENDGRID_KEY", `SG\.[\w-]{22}\.[\w-]{43}`},
		{"JWT", `eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`},
	} {
		list = append(list, shape{s[0], regexp.MustCompile(s[1])})
	}
	return list
})

// sample reports whether a token is of the kind that manuals print.
func sample(token string) bool {
	return strings.HasSuffix(token, "EXAMPLE") || strings.HasSuffix(strings.ToLower(token), "xxxxxxxx")
}

package secret_test

import (
	"encoding/base64"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/secret"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

// The tokens are made up, and joined here so that no scanner takes this file for a leak.
const (
	token     = "gh" + "p_0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX"
	oldToken  = "gh" + "p_9zY8xW7vU6tS5rQ4pO3nM2lK1jI0hG9fE8dC"
	keyBody   = "MC4CAQAwBQYDK2VwBCIEIMadeUpMadeUpMadeUpMadeUp0123456789abcdefghi"
	key       = "-----BEGIN PRIVATE" + " KEY-----\n" + keyBody + "\nAbCd==\n-----END PRIVATE KEY-----"
	variable  = "made-up/0123+456789"
	dotenvVar = "made-up-7f3a9c1e55"
)

func gather(t *testing.T) *secret.Set {
	t.Helper()
	dir := testenv.Repo(t, map[string]string{"compose.yaml": "password: local-only-4711\nfixture: " + oldToken + "\n"})
	testenv.Write(t, dir, map[string]string{
		".env": "# settings\r\nexport DB_PASSWORD=" + dotenvVar + " # mine\r\nLOCAL_PASSWORD=local-only-4711\nPIN_CODE='two words 9x8y7z'\n" +
			"NODE_ENV=development\nPORT=3000\nREGION=eu-west-1\nAPP=http://localhost:3000/api/v1\nADMIN_PASSWORD=password\nSHORT_PASS=swordfish\nCOOKIE_DOMAIN=localhost\nSMTP=correct-horse-battery-staple\n" +
			"DATABASE_URL=postgres://app:s3cr%40tpw@db/app\nHOOK=https://chat.example.test/T01/a8Bq77zz\nDOTNET=\"Server=db;Password=n3tPassw0rd;Pooling=true\"\n",
		"config/local.json":              `{"name": "shop", "db": {"apiKey": "json\"k3y-value"}}`,
		"config/master.key":              "0f1e2d3c4b5a69788796a5b4c3d2e1f0\n",
		"config/deploy.pem":              strings.ReplaceAll(key, "MadeUp", "OnDisk"),
		"config/settings.xml":            "<server><password>xml-pw-31337x</password></server>",
		"config/.netrc":                  "machine example.test login me password netrc-pw-8a8b\n",
		"config/lists.yaml":              "keys:\n  - listed7Kq2Zp9x\ntoken: >\n  folded7Kq2Zp9x\nimage: postgres-alpine16\n",
		"config/.pgpass":                 "localhost:5432:shop:me:pgpass7Kq2Zp9x\n",
		"config/local_settings.py":       "SECRET_KEY = 'django!pw'\nROOT = os.path.dirname(__file__)\n",
		"config/node_modules/x/pkg.json": `{"integrity": "sha1-4f2a9c1e55d0"}`,
	})
	t.Setenv("SERVICE_TOKEN", variable)
	t.Setenv("TOKEN_FILE", "not-a-secret-1a2b3c")
	t.Setenv("BUILD_NUMBER", "build-1a2b3c4d")
	t.Setenv("HTTPS_PROXY", "http://me:pr0xy-pass@proxy.example.test")
	t.Setenv("KEY_2", "second-4f2a9c")
	t.Setenv("NAMED", "named-by-the-manifest")
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return secret.Gather(repo, "main", []string{".env", "config", "missing"}, "NAMED")
}

func TestMask(t *testing.T) {
	set := gather(t)
	for text, name := range map[string]string{
		variable: "SERVICE_TOKEN", url.QueryEscape(variable): "SERVICE_TOKEN", dotenvVar: "DB_PASSWORD", "two words 9x8y7z": "PIN_CODE",
		"swordfish": "SHORT_PASS", "correct-horse-battery-staple": "SMTP", "second-4f2a9c": "KEY_2",
		"s3cr@tpw": "DATABASE_URL", "https://chat.example.test/T01/a8Bq77zz": "HOOK", "n3tPassw0rd": "PASSWORD",
		`json"k3y-value`: "API_KEY", `json\"k3y-value`: "API_KEY", "0f1e2d3c4b5a69788796a5b4c3d2e1f0": "MASTER_KEY", "xml-pw-31337x": "PASSWORD",
		"netrc-pw-8a8b": "PASSWORD", strings.ReplaceAll(keyBody, "MadeUp", "OnDisk"): "DEPLOY_PEM", "pr0xy-pass": "HTTPS_PROXY",
		"listed7Kq2Zp9x": "LISTS_YAML", "folded7Kq2Zp9x": "LISTS_YAML", "pgpass7Kq2Zp9x": "PGPASS", "django!pw": "SECRET_KEY",
		"s\x00w\x00o\x00r\x00d\x00f\x00i\x00s\x00h": "SHORT_PASS",
		"named-by-the-manifest":                     "NAMED", token: "GITHUB_TOKEN", key: "PRIVATE_KEY", strings.ReplaceAll(key, "\n", `\n`): "PRIVATE_KEY",
	} {
		if got, want := set.Mask("a "+text+", b"), "a "+secret.Marker+name+", b"; got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	set := gather(t)
	for _, text := range []string{
		"local-only-4711", oldToken, // the base has them
		"development", "3000", "eu-west-1", "http://localhost:3000/api/v1", "password", "swordfishes", "sha1-4f2a9c1e55d0",
		"postgres-alpine16", "os.path.dirname(__file__)",
		"not-a-secret-1a2b3c", "build-1a2b3c4d", "AKIAIOSFODNN7" + "EXAMPLE", "task-0123456789abcdef0123456789abcdef", "see https://...", os.Getenv("HOME"),
	} {
		if got := set.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEncodedOrCutSecret(t *testing.T) {
	set := gather(t)
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if text := base64.StdEncoding.EncodeToString([]byte(user + dotenvVar)); !strings.Contains(set.Mask(text), secret.Marker) {
			t.Errorf("%s stays", text)
		}
	}
	long := strings.Repeat(dotenvVar+" ", 40)
	for size := 100; size < 100+2*len(dotenvVar); size++ {
		if got := set.Mask(evidence.Cap(long, size)); strings.Contains(got, "made-u") || strings.Contains(got, "9c1e55") {
			t.Errorf("cut to %d: %q", size, got)
		}
	}
}

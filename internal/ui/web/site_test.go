package web_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/ui/cli"
)

type isolated struct{ *testing.M }

func (m isolated) Run() int { return testenv.Isolate(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){
		"agent": testagent.Main,
		"stile": func() {
			os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
		},
	})
}

// site is a repository with the scripted agent, and the real program serving it.
type site struct {
	testing.TB
	dir, program string
	env          []string

	link, origin, token string
}

// newSite makes the repository. Scripts override the agent, as package testagent says.
func newSite(tb testing.TB, scripts map[string]string) *site {
	tb.Helper()
	if testing.Short() {
		tb.Skip("starts the program")
	}
	program, err := exec.LookPath("stile")
	if err != nil {
		tb.Fatal(err)
	}
	agent := tb.TempDir()
	testenv.Write(tb, agent, scripts)
	return &site{
		TB: tb, program: program,
		dir: testenv.Repo(tb, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\nbackoff: 1ms\n"}),
		env: append(testenv.Vars(os.Getenv("HOME")), "AGENT_DIR="+agent, "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+testenv.Tools(tb)),
	}
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// stile runs a command, which must succeed or stop for a person.
func (s *site) stile(args ...string) {
	s.Helper()
	const waiting = 8
	cmd := s.command(args...)
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != waiting {
		s.Fatalf("stile %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// serve starts a command that prints a link. It must end cleanly when interrupted.
func (s *site) serve(args ...string) *site {
	s.Helper()
	cmd := s.command(append(args, "--port=0")...)
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil || s.Failed() {
			s.Errorf("stile %s ended with %v, having said:\n%s", args[0], err, &log)
		}
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if link := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); link != "" {
			return s.at(link)
		}
	}
	s.Fatal("no link was printed")
	return nil
}

func (s *site) at(link string) *site {
	parsed, err := url.Parse(link)
	if err != nil {
		s.Fatal(err)
	}
	s.link, s.origin, s.token = link, "http://127.0.0.1:"+parsed.Port(), parsed.Query().Get("token")
	return s
}

// reply is a response, read whole.
type reply struct {
	status int
	header http.Header
	body   string
}

// send makes a request with only the given headers, in pairs, and follows no redirect.
func (s *site) send(method, path, body string, headers ...string) reply {
	s.Helper()
	request, err := http.NewRequest(method, s.origin+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

// call makes a request with the token, and requires its status and some of its text.
func (s *site) call(method, path, body string, status int, wants ...string) string {
	s.Helper()
	r := s.send(method, path, body, "Authorization", "Bearer "+s.token)
	if r.status != status {
		s.Fatalf("%s %s %.200s: status %d, want %d\n%.2000s", method, path, body, r.status, status, r.body)
	}
	for _, want := range wants {
		if !strings.Contains(r.body, want) {
			s.Errorf("%s %s lacks %q:\n%.6000s", method, path, want, r.body)
		}
	}
	return r.body
}

func (s *site) get(path string, wants ...string) string {
	s.Helper()
	return s.call(http.MethodGet, path, "", http.StatusOK, wants...)
}

func (s *site) post(path, body string, status int, wants ...string) {
	s.Helper()
	s.call(http.MethodPost, "/api"+path, body, status, wants...)
}

func fetch[T any](s *site, path string) (value T) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.get("/api"+path)), &value); err != nil {
		s.Fatal(err)
	}
	return value
}

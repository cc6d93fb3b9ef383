package trust

import (
	"bufio"
	"encoding/base64"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
)

// scratchHome cuts the test off from the machine's keys and agent.
func scratchHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Chdir(home)
	return home
}

func run(t *testing.T, stdin, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, program), args...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// keygen writes a key pair into the current folder and returns its public key.
func keygen(t *testing.T, name, kind string) string {
	t.Helper()
	args := []string{"-q", "-t", kind, "-N", "", "-C", "test", "-f", name}
	if kind == "rsa" {
		args = append(args, "-b", "2048")
	}
	run(t, "", "ssh-keygen", args...)
	public, err := os.ReadFile(name + ".pub")
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(public), " test\n")
}

func lock(t *testing.T, name string) {
	t.Helper()
	run(t, "", "ssh-keygen", "-q", "-p", "-a", "1", "-P", "", "-N", "passphrase", "-f", name)
}

// startAgent runs an ssh-agent of the test's own in the current folder.
func startAgent(t *testing.T) {
	t.Helper()
	const socket = "agent.sock" // relative, since a socket's path must be short
	cmd := exec.Command(testenv.Program(t, "ssh-agent"), "-D", "-s", "-a", socket)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatalf("ssh-agent did not start: %v", err)
	}
	t.Setenv("SSH_AUTH_SOCK", socket)
}

func checkSigns(t *testing.T, signingKey, public string) {
	t.Helper()
	signer, err := signerFor(signingKey)
	if err != nil {
		t.Fatalf("%s: %v", signingKey, err)
	}
	if line := parsed(t, slug, appended(t, "", approval("Ann", state.G1), signer))[0]; !line.Signed || line.Key != public {
		t.Errorf("%s: got %+v", signingKey, line)
	}
}

func checkRefused(t *testing.T, signingKey, want string) {
	t.Helper()
	if _, err := signerFor(signingKey); err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) != fault.Usage {
		t.Errorf("%s: got %v, want %q", signingKey, err, want)
	}
}

func TestKeysInFilesAndInTheAgent(t *testing.T) {
	home := scratchHome(t)
	startAgent(t)
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		public := keygen(t, kind, kind)
		for _, name := range []string{filepath.Join(home, kind), "~/" + kind, kind + ".pub"} {
			checkSigns(t, name, public)
		}
		checkRefused(t, "key::"+public, "ssh-agent does not hold SHA256:")

		run(t, "", "ssh-add", "-q", kind)
		lock(t, kind)
		for _, name := range []string{kind, kind + ".pub", "key::" + public, public} {
			checkSigns(t, name, public)
		}
	}
}

func TestKeysThatCannotSign(t *testing.T) {
	scratchHome(t)
	public := keygen(t, "locked", "ed25519")
	lock(t, "locked")
	keygen(t, "other", "ed25519")
	testenv.Write(t, ".", map[string]string{"other.pub": public, "alone.pub": public, "notes": "no key here"})
	for signingKey, want := range map[string]string{
		"locked":         "locked is protected by a passphrase, and no ssh-agent is running (SSH_AUTH_SOCK is not set): load the key with ssh-add",
		"locked.pub":     "locked is protected by a passphrase",
		"other.pub":      "other is not the private half of other.pub",
		"alone.pub":      "alone.pub has no private key beside it",
		"notes":          "notes is not an SSH key",
		"~/.ssh/gone":    "gone: no such file",
		"key::" + public: "no ssh-agent is running",
		"key::nonsense":  "is not an SSH public key",
	} {
		checkRefused(t, signingKey, want)
	}
	t.Setenv("SSH_AUTH_SOCK", "gone.sock")
	checkRefused(t, "locked", "ssh-agent does not answer")
}

func TestGPGKeysMeanUnsigned(t *testing.T) {
	scratchHome(t)
	for _, signingKey := range []string{"", "3AA5C34371567BD2", "0x3AA5C34371567BD2!", "Tester <tester@example.test>"} {
		if signer, err := signerFor(signingKey); signer != nil || err != nil {
			t.Errorf("%q: got %v, %v", signingKey, signer, err)
		}
	}
}

// The steps are those that docs/formats.md gives.
func TestOpenSSHVerifiesADecision(t *testing.T) {
	scratchHome(t)
	signer := fixedSigner(t, 1)
	line := strings.TrimSpace(appended(t, "", approval("Ann", state.G1), signer))
	head, signature, _ := strings.Cut(strings.TrimSuffix(line, `"}`), `,"signature":"`)
	blob, err := base64.StdEncoding.DecodeString(signature)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, ".", map[string]string{
		"allowed": "Ann " + signer.Key() + "\n",
		"sig":     string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: blob})),
	})
	run(t, slug+"\n"+head+"}", "ssh-keygen", "-Y", "verify", "-f", "allowed", "-I", "Ann", "-n", "stile-decision", "-s", "sig")
}

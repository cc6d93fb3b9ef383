package decision

import (
	"path"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/secret"
)

// maskDraft masks the secrets in what a person asks of a new run.
func (d *Desk) maskDraft(in *Draft, base string) error {
	secrets := secret.ForProject(d.store.Repo, base, d.store.Manifest)
	in.Intent, in.Ref = secrets.Mask(in.Intent), secrets.Mask(in.Ref)
	if in.Brief != nil {
		in.Brief = []byte(secrets.Mask(string(plainText(in.Brief))))
	}
	if _, names := secrets.Find(strings.Join(in.Checks, "\n")); len(names) > 0 {
		return secretIn("--check", names[0])
	}
	return maskFiles(secrets, in.Files)
}

// mask masks the secrets in a decision's notes and files.
func (w *draft) mask() error {
	secrets := secret.ForProject(w.store.Repo, w.s.Run.Commit, w.store.Manifest)
	secrets.MaskFields(&w.line)
	secrets.MaskFields(&w.subject)
	secrets.MaskFields(w.st)
	return maskFiles(secrets, w.change.Files)
}

// maskFiles masks prose. Any other file may hold commands, which masking would break, so it is refused.
func maskFiles(secrets *secret.Set, files map[string][]byte) error {
	for name, content := range files {
		masked, names := secrets.Find(string(content))
		if len(names) == 0 {
			continue
		}
		if path.Ext(name) != ".md" {
			return secretIn(name, names[0])
		}
		files[name] = []byte(masked)
	}
	return nil
}

func secretIn(where, name string) error {
	return fault.Refusedf("%s holds a secret (%s), and would be committed; name a variable in its place, in single quotes so that your shell leaves it", where, name)
}

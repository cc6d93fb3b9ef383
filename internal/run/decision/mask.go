package decision

import (
	"context"
	"path"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/secret"
)

// secrets returns the secrets that a commit does not hold already.
func (d *Desk) secrets(commit string) *secret.Set {
	return secret.ForProject(d.store.Repo, commit, d.store.Manifest)
}

// maskDraft masks the secrets in the prose of a new run. One in a name, a path,
// a command or adopted work is refused, as masking would break those.
func (d *Desk) maskDraft(ctx context.Context, in *Draft, base string) error {
	secrets := d.secrets(base)
	in.Intent, in.Ref, in.quotedTitle = secrets.Mask(uncoloured(in.Intent)), secrets.Mask(in.Ref), secrets.Mask(in.quotedTitle)
	secrets.MaskFields(in.Quote)
	if in.Brief != nil {
		in.Brief = []byte(secrets.Mask(uncoloured(string(plainText(in.Brief)))))
	}
	for _, given := range []struct {
		flag   string
		values []string
	}{{"--check", in.Checks}, {"--surface", in.Surface}, {"--pin", in.Pins}, {"--slug", []string{in.Slug}}, {"--key", []string{in.Key}}} {
		if _, names := secrets.Find(strings.Join(given.values, "\n")); len(names) > 0 {
			return secretIn(given.flag, names[0])
		}
	}
	if in.From != "" {
		if err := d.refuseAdoptedSecret(ctx, secrets, in, base); err != nil {
			return err
		}
	}
	return maskFiles(secrets, in.Files)
}

// refuseAdoptedSecret searches each commit of an adopted branch. They all stay
// in the run's history, so no builder could take a secret out again.
func (d *Desk) refuseAdoptedSecret(ctx context.Context, secrets *secret.Set, in *Draft, base string) error {
	log, err := d.store.Repo.Run(ctx, "log", "--format=%B", "--patch", "--cc", "--unified=0", "--output-indicator-new= ",
		"--no-color", "--no-ext-diff", "--no-textconv", in.adopted.commit, "^"+base, "--")
	if _, names := secrets.Find(log); len(names) > 0 {
		return fault.Refusedf("a commit of %s holds a secret (%s), which would stay in the run's history; take it out of the branch's commits, or commit it on the base if it is no secret", in.From, names[0])
	}
	return err
}

// mask masks the secrets in a decision's notes and files.
func (w *draft) mask() error {
	secrets := w.secrets(w.s.Run.Commit)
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
	return fault.Refusedf("%s holds a secret (%s), and would be committed; leave it out. A command can name the variable, in single quotes so that your shell leaves it", where, name)
}

package setup

import (
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/runner"
)

// FoundText says which agent programs are on PATH.
func FoundText(found []string) string {
	if len(found) == 0 {
		return "none of " + strings.Join(runner.Names(), ", ") + " is on PATH"
	}
	return "found on PATH: " + strings.Join(found, ", ")
}

func (d *doctor) runners() {
	m := d.store.Manifest
	routes := map[state.Role]manifest.Route{}
	roles := map[string][]string{} // by runner; "" holds those that have none
	for _, role := range state.Roles() {
		route, err := m.Route(role, "")
		if err != nil && !errors.Is(err, manifest.ErrNoRunner) {
			d.fail("runner", err.Error(), "")
			continue
		}
		routes[role], roles[route.Runner] = route, append(roles[route.Runner], string(role))
	}
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		served := strings.Join(roles[name], ", ")
		if len(roles) == 1 {
			served = "every role"
		}
		if name == "" {
			d.unchosen(served)
		} else {
			d.program(name, served)
		}
	}
	d.vendors(routes[state.Implementer], routes[state.Reviewer])
}

func (d *doctor) unchosen(served string) {
	found := runner.Found()
	detail := "none is chosen for " + strings.Replace(served, "every", "any", 1) + "; " + FoundText(found)
	if len(found) == 0 && len(d.store.Manifest.Runners) == 0 {
		d.fail("runner", detail, "install one, or declare your own under runners in "+manifest.File)
	} else {
		d.warn("runner", detail, "set runner in "+manifest.File+", or pass --runner")
	}
}

func (d *doctor) program(name, served string) {
	program := name
	if own := d.store.Manifest.Runners[name]; len(own.Command)+len(own.ACP) > 0 {
		program = slices.Concat(own.Command, own.ACP)[0]
	}
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		if !d.inWorkspace(filepath.ToSlash(filepath.Clean(program))) {
			d.fail("runner", name+", for "+served+": "+program+" is not committed, so no workspace holds it", "commit it, or give its absolute path")
			return
		}
		program = filepath.Join(d.store.Repo.Dir, program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		d.fail("runner", name+", for "+served+": "+program+" is not an executable program on PATH or on disk", "install it, or choose another runner in "+manifest.File)
		return
	}
	d.ok("runner", name+" ("+path+"), for "+served)
}

func (d *doctor) inWorkspace(file string) bool {
	id, _ := d.store.Repo.Lookup("HEAD:" + file)
	return id != "" || surface.Surface(d.store.Manifest.Copy).Covers(file)
}

// vendors warns when the judge would share the builder's blind spots.
func (d *doctor) vendors(builder, judge manifest.Route) {
	if builder.Runner == "" || judge.Runner == "" || !d.store.Manifest.Routing.Governance.OrthogonalAudit {
		return
	}
	built, judged := runner.Vendor(builder.Runner, builder.Model), runner.Vendor(judge.Runner, judge.Model)
	if built == judged {
		d.warn("review", "reviewer and implementer share a vendor ("+built+"), and so its blind spots", "set roles.reviewer.runner in "+manifest.File+" to another")
	} else {
		d.ok("review", judged+" reviews what "+built+" builds")
	}
}

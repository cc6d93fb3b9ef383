package main

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/host/secret"
)

func TestWorkerSendsNoSecret(t *testing.T) {
	t.Parallel()
	const value = "made-up-7f3a9c1e55"
	w := newWorld(t)
	owner, approver, machine := w.clone("owner"), w.clone("approver"), w.clone("worker")
	// Only the worker has the file, so the engine could not mask what it holds.
	machine.write(".env", "DB_PASSWORD="+value+"\n")
	owner.write("stile.local.yaml", "copy: [.env]\n")
	w.script("implementer", "agent default; cat .env; cp .env stray.txt")
	machine.worker()
	owner.beginWith(approver, "r", "--check", "cat .env")
	owner.engine()
	approver.finish("r")
	for _, c := range []*clone{w.remote, owner} {
		objects := c.run("git", "cat-file", "--batch-all-objects", "--batch")
		if strings.Contains(objects, value) || !strings.Contains(objects, secret.Marker+"DB_PASSWORD") {
			t.Errorf("%s has the secret, or never saw it", c.dir)
		}
	}
}

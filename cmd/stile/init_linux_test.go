package main

import "testing"

func TestInitOffersToTryTheTests(t *testing.T) {
	t.Parallel()
	p := newPerson(t, map[string]string{"go.mod": "module m\n"})
	term := p.sit("stile init --runner claude")
	term.answer(`Try the tests now.*\[Y/n\]`, "n\n")
	term.exit(0)

	term = p.sit("sh -c 'rm stile.yaml; stile init --runner claude'")
	term.answer(`Try the tests now.*\[Y/n\]`, "\n")
	term.see(`fail +tests +test exited with 1`, `matched no packages`)
	term.exit(0)
}

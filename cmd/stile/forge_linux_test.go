package main

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/forgetest"
)

func TestSyncAsksAboutEachItem(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the program")
	}
	t.Parallel()
	p, repo := onForge(t, forgetest.GitHub(t), forgetest.Owner, "repo", "base")
	p.sh(0, "stile new 'Add a line' --slug line --surface list.txt")
	p.build("line")
	p.sh(0, "stile pr line")
	repo.Comment(1, forgetest.Reviewer, "list.txt", 1, "Only a thought.")
	repo.Comment(1, forgetest.Reviewer, "list.txt", 2, "Mend this.")

	s := p.sit("NO_COLOR=1 stile sync line")
	s.see("Only a thought")
	s.answer(`\[s\]kip it`, "s")
	s.see("Mend this")
	s.answer(`\[t\]ake it`, "t")
	s.see("sent back to implement")
	s.exit(0)
	if left := p.sh(0, "stile sync line", "Only a thought"); strings.Contains(left, "Mend this") {
		t.Errorf("the comment that was taken is still new:\n%s", left)
	}
}

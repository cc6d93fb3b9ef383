package importer

import (
	"os"
	"path/filepath"
	"strings"
)

// Layout is one tool's way of keeping a specification in a folder.
type Layout struct {
	ID   string // as recorded in a run's intake
	Noun string // as used in a sentence

	mains []string // a folder with one of these documents has the layout
	read  func(*feature) error
}

func layouts() []Layout {
	// Spec Kit is last because spec.md is the commonest name.
	return []Layout{
		{"openspec", "an OpenSpec change", []string{"proposal.md"}, readOpenSpec},
		{"kiro", "a Kiro spec", []string{"requirements.md", "bugfix.md"}, readKiro},
		{"speckit", "a Spec Kit feature", []string{"spec.md"}, readSpecKit},
	}
}

func accepted() string {
	return "import takes the folder of a Spec Kit feature (specs/NAME, with spec.md), " +
		"an OpenSpec change (openspec/changes/NAME, with proposal.md and specs/) " +
		"or a Kiro spec (.kiro/specs/NAME, with requirements.md or bugfix.md)"
}

// detect returns the layout of a folder.
func detect(dir string) (Layout, bool) {
	for _, layout := range layouts() {
		for _, main := range layout.mains {
			if _, err := os.Lstat(filepath.Join(dir, main)); err == nil {
				return layout, true
			}
		}
	}
	return Layout{}, false
}

// hintBelow names a specification inside dir, for someone who gave a folder too high up.
func hintBelow(dir string) string {
	for _, parent := range []string{".", "specs", "changes", "openspec/changes", ".kiro/specs"} {
		entries, _ := os.ReadDir(filepath.Join(dir, parent)) // most do not exist
		for _, entry := range entries {
			below := filepath.Join(dir, parent, entry.Name())
			if _, ok := detect(below); ok && !strings.HasPrefix(entry.Name(), ".") {
				return "; try " + below
			}
		}
	}
	return ""
}

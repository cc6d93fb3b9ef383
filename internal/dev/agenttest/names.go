//go:build !allagents

package agenttest

// Names lists the programs to test. The build tag allagents adds the other
// three, which are slower to install and to start.
func Names() []string { return []string{"claude", "codex"} }

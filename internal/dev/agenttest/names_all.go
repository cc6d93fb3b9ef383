//go:build allagents

package agenttest

// Names lists the programs to test.
func Names() []string { return []string{"claude", "codex", "gemini", "opencode", "copilot"} }

package aac

import "github.com/stile/stile/agc"

// Rules returns the rules of a contract (A1 to A10), of a response against it
// (A11 to A20) and of a chain (A21 to A26).
func Rules() []agc.Rule {
	rule := func(id, section, text string) agc.Rule { return agc.Rule{ID: id, Section: section, Text: text} }
	warning := func(id, section, text string) agc.Rule {
		return agc.Rule{ID: id, Section: section, Text: text, Warning: true}
	}
	return []agc.Rule{
		rule("A1", "schema", "A contract is a JSON object with the keys, types and values that AAC defines, and no others."),
		rule("A2", "schema", "An enumerable criterion has cases, a bounded one a domain, a structural one a construction, and none has another's."),
		rule("A3", "§3", "A contract's fingerprint is that of its criteria."),
		rule("A4", "§4", "Each criterion has its own id."),
		rule("A5", "§4", "Each criterion has its own class, so that a finding names exactly one."),
		rule("A6", "§4", "An enumerable or bounded criterion is decided by running something, never by a condition."),
		warning("A7", "§5", "A claim about every, all, any or no case is rarely a finite list: make it bounded or structural."),
		rule("A8", "§4", "A structural criterion has a command that checks its list."),
		rule("A9", "§4", "A structural criterion has exactly one condition, which is its invariant."),
		rule("A10", "§4", "A judgment criterion has only condition checks."),
		rule("A11", "schema", "A judge's response is an AGC object with a gate, a verdict, covered classes and well-formed findings."),
		rule("A12", "§6", "A blocking finding against a criterion that is not a judgment carries a command that runs the case, declared or not."),
		rule("A13", "§6", "An extension goes to the criterion's owner, so its remedy is delegate or decide."),
		warning("A14", "§6", "A delegated extension names the criterion's owner."),
		warning("A15", "§8", "A response lists the class of every criterion as covered."),
		warning("A16", "§8", "A response names the revision that it judged in gate.version."),
		rule("A17", "§8", "A response's gate.version is the contract's fingerprint."),
		rule("A18", "§6", "A revision has no more rounds with an extension than its budget allows."),
		rule("A19", "§6", "The round that spends the extension budget escalates."),
		rule("A20", "§6", "The round that spends the extension budget offers grow, close and narrow in one decide remedy."),
		rule("A21", "schema", "A chain has a contract."),
		rule("A22", "§3", "The revisions of a chain are numbered from 1, without gaps."),
		rule("A23", "§3", "Every revision keeps the contract's id."),
		rule("A24", "§3", "A new revision changes the criteria."),
		rule("A25", "§8", "Each round names a revision of the chain in gate.version."),
		rule("A26", "§8", "No round goes back to a revision older than one already judged."),
	}
}

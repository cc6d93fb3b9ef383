package lint

// The classes of [RecordRules].
const (
	MalformedRun       = "malformed-run"
	BrokenLog          = "broken-log"
	UntrustedDecision  = "untrusted-decision"
	StaleGate          = "stale-gate"
	SkippedGate        = "skipped-gate"
	UnauthorizedChange = "unauthorized-change"
	RewrittenRecord    = "rewritten-record"
	LedgerSum          = "ledger-sum"
	UnfinishedRun      = "unfinished-run"
)

// RecordRules returns the rules that "stile verify" holds a run's record to.
func RecordRules() []Rule {
	const overruled = "The finding is advisory once a decision that counts has settled the same matter afterwards."
	return []Rule{{
		Class:  MalformedRun,
		Demand: "A run's state.yaml and acceptance chains can be read, and the state undoes neither its profile nor its closure.",
		Why:    "Nothing else can be said of a record that cannot be read.",
		Detail: `Mend the file by hand, after "stile checkout".`,
	}, {
		Class:  BrokenLog,
		Demand: "Each line of decisions.jsonl is a decision that follows the line before, and fits its signature and its packet's digest.",
		Why:    "Otherwise the line was altered, or copied from another place.",
		Detail: overruled,
	}, {
		Class:  UntrustedDecision,
		Demand: "Each gate, resolution, closure and budget limit is as a line of decisions.jsonl says, signed by an approver where approvers are set.",
		Why:    "Anyone who can push to the branch can write to state.yaml.",
		Detail: `A person who may decide does so again; "stile inbox" gives the command. ` + overruled,
	}, {
		Class:  StaleGate,
		Demand: "What a gate's approval binds has not changed, and the run has not been sent back past it.",
		Why:    "An approval stands for what the person saw.",
		Detail: `"stile show SLUG GATE" shows the difference, and "stile approve SLUG GATE" approves it.`,
	}, {
		Class:  SkippedGate,
		Demand: "A run is armed before it starts, and no phase, job or approval comes before the gates that lead to it.",
		Why:    "A gate that can be passed by is none.",
		Detail: overruled,
	}, {
		Class:  UnauthorizedChange,
		Demand: "A commit that changes a gate, a resolution, the closure or the budget limit is a person's, under the subject, name and logged decision that say so.",
		Why:    "Only people decide, and the history must show who did.",
		Detail: overruled + " In a run with no decision log, as Gateline's are, a person's edit under another subject is advisory too.",
	}, {
		Class:  RewrittenRecord,
		Demand: "The decision log, the ledger and the escalations only grow.",
		Why:    "What is taken out or changed later hides a decision or a cost.",
		Detail: "An open ledger entry may be closed, and an escalation resolved. No later commit mends this finding: take the commit that it names off the branch.",
	}, {
		Class:  LedgerSum,
		Demand: "cost_spent_usd is the sum of the ledger, in which no cost is below zero.",
		Why:    "The budget is enforced on these figures.",
		Detail: "Advisory in a run with no decision log, as Gateline's are.",
	}, {
		Class:  UnfinishedRun,
		Demand: "A run that is to be merged is done.",
		Why:    "A record can be sound although nobody has approved the code yet.",
		Detail: "Blocking under --require-done. Without it, advisory for the runs that a pull request brings, and not reported for others.",
	}}
}

package terse

import "strings"

// Rule names a check by its number and a word, as in "C3 hedge".
type Rule string

// The rules of [Check].
const (
	ArticleDensity  Rule = "C1 article-density"
	Filler          Rule = "C2 filler"
	Hedge           Rule = "C3 hedge"
	TerminalNoise   Rule = "C4 terminal-noise"
	LongSentence    Rule = "C5 long-sentence"
	UnclosedOff     Rule = "C6 unclosed-off-region"
	WordCeiling     Rule = "C7 word-ceiling"
	TokenCeiling    Rule = "C8 token-ceiling"
	Grammar         Rule = "C9 grammar"
	MessageShape    Rule = "C10 message-shape"
	SourceEscape    Rule = "C11 runtime-source-escape"
	EvidencePointer Rule = "C12 runtime-evidence-pointer"
	UnclosedFence   Rule = "C13 unclosed-fence"
)

// The rules of [Floor].
const (
	CodeSpanLost        Rule = "F1 code-span-lost"
	CommandLost         Rule = "F2 command-lost"
	IDLost              Rule = "F3 id-lost"
	LinkLost            Rule = "F4 link-lost"
	MarkerLost          Rule = "F5 marker-lost"
	MustDropped         Rule = "F6 must-dropped"
	ProhibitionDropped  Rule = "F7 prohibition-dropped"
	NumberedRuleDropped Rule = "F8 numbered-rule-dropped"
	NumberLost          Rule = "F9 number-lost"
	CodeTokenLost       Rule = "F10 code-token-lost"
)

// ID returns the rule's number, as in "C3".
func (r Rule) ID() string {
	id, _, _ := strings.Cut(string(r), " ")
	return id
}

// Class returns the rule's class in a gate's response, as in "C3-hedge".
func (r Rule) Class() string { return strings.Replace(string(r), " ", "-", 1) }

// Rules lists the rules that [Check] applies under these options.
func (o Options) Rules() []Rule {
	rules := []Rule{ArticleDensity, Filler, Hedge, TerminalNoise, LongSentence, UnclosedOff}
	if o.MaxWords > 0 {
		rules = append(rules, WordCeiling)
	}
	if o.MaxTokens > 0 {
		rules = append(rules, TokenCeiling)
	}
	if o.Kind.dropsGrammar() {
		rules = append(rules, Grammar)
	}
	if o.Kind.Fields() != nil {
		rules = append(rules, MessageShape)
	}
	if o.Runtime {
		rules = append(rules, SourceEscape, EvidencePointer)
	}
	return append(rules, UnclosedFence)
}

// floorRules lists the rules that [Floor] applies.
func floorRules() []Rule {
	return []Rule{
		CodeSpanLost, CommandLost, IDLost, LinkLost, MarkerLost,
		MustDropped, ProhibitionDropped, NumberedRuleDropped, NumberLost, CodeTokenLost,
	}
}

// Rules lists every rule of [Check] and of [Floor].
func Rules() []Rule {
	every := Options{Kind: Return, Runtime: true, MaxWords: 1, MaxTokens: 1}
	return append(every.Rules(), floorRules()...)
}

// Explanation describes a rule to whoever broke it.
type Explanation struct {
	What string // a few words that name the fault
	Why  string // the rule, and its reason
}

// Explain describes the rule. It is empty for a rule that is not in [Rules].
func (r Rule) Explain() Explanation {
	switch r {
	case ArticleDensity:
		return Explanation{"too many articles", `Drop "a", "an" and "the": an agent pays for every word on every hop.`}
	case Filler:
		return Explanation{"filler", "Delete phrases that carry no fact."}
	case Hedge:
		return Explanation{"hedge", "State the fact, or name what is unknown."}
	case TerminalNoise:
		return Explanation{"noise character", "Delete escape codes, drawings and invisible characters: they cost tokens and can hide text."}
	case LongSentence:
		return Explanation{"long sentence", `Break a sentence within 30 words, by ".", ";", ":" or "->".`}
	case UnclosedOff:
		return Explanation{"off region never ends", "Close an off region, or the rest of the text goes unchecked."}
	case WordCeiling:
		return Explanation{"too many words", "Stay within the word limit."}
	case TokenCeiling:
		return Explanation{"too many tokens", "Stay within the token budget: move long evidence to a file."}
	case Grammar:
		return Explanation{"grammar word", "Write fragments, without articles, pronouns, helping verbs or thanks."}
	case MessageShape:
		return Explanation{"wrong shape", `Give each field once, on its own line, as "name: value". Write "none" for an empty one.`}
	case SourceEscape:
		return Explanation{"markup in runtime text", "Write plain lines: markup can hide prose from the lint."}
	case EvidencePointer:
		return Explanation{"malformed evidence pointer", `Copy a pointer exactly as "stile evidence" prints it, so that the file can be found and verified.`}
	case UnclosedFence:
		return Explanation{"code fence never ends", "Close a fence, or the rest of the text goes unchecked."}
	case CodeSpanLost:
		return Explanation{"code span lost", "A rewrite keeps every code span exactly."}
	case CommandLost:
		return Explanation{"command lost", "A rewrite keeps every command, in a fence or a span."}
	case IDLost:
		return Explanation{"id lost", "A rewrite keeps every id."}
	case LinkLost:
		return Explanation{"link lost", "A rewrite keeps every link target and URL."}
	case MarkerLost:
		return Explanation{"marker lost", "A rewrite keeps every one-line comment exactly, since programs look for them."}
	case MustDropped:
		return Explanation{"fewer directives", "A rewrite keeps as many of MUST, SHALL and REQUIRED."}
	case ProhibitionDropped:
		return Explanation{"fewer negations", `A rewrite keeps as many of "not", "no" and "never": a dropped one turns a rule into its opposite.`}
	case NumberedRuleDropped:
		return Explanation{"fewer numbered rules", "A rewrite keeps as many items in numbered lists."}
	case NumberLost:
		return Explanation{"number lost", "A rewrite keeps every number, outside comments."}
	case CodeTokenLost:
		return Explanation{"identifier lost", "A rewrite keeps every identifier of its code, in a fence or a span."}
	default:
		return Explanation{}
	}
}

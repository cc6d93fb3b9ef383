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

// FloorRules lists the rules that [Floor] applies.
func FloorRules() []Rule {
	return []Rule{
		CodeSpanLost, CommandLost, IDLost, LinkLost, MarkerLost,
		MustDropped, ProhibitionDropped, NumberedRuleDropped, NumberLost, CodeTokenLost,
	}
}

// Rules lists every rule of [Check] and of [Floor].
func Rules() []Rule {
	every := Options{Kind: Return, Runtime: true, MaxWords: 1, MaxTokens: 1}
	return append(every.Rules(), FloorRules()...)
}

// Explanation says what a rule found, why that matters and what to do about it.
type Explanation struct{ What, Why, Fix string }

// Explain describes the rule. It is empty for a rule that is not in [Rules].
func (r Rule) Explain() Explanation {
	const (
		paid = "An agent pays for every word on every hop."
		kept = "A shorter text must keep every fact of the longer one."
	)
	switch r {
	case ArticleDensity:
		return Explanation{"too many articles", paid, `drop "a", "an" and "the"`}
	case Filler:
		return Explanation{"filler", paid, "delete the phrase"}
	case Hedge:
		return Explanation{"hedge", "A hedge leaves the reader to guess what is known.", "delete the word, or state what is unknown"}
	case TerminalNoise:
		return Explanation{"noise character", "Escape codes, drawings and invisible characters cost tokens and can hide text.", "delete the character"}
	case LongSentence:
		return Explanation{"sentence over 30 words", "One fact a sentence is harder to misread.", `break it with ".", ";", ":" or "->"`}
	case UnclosedOff:
		return Explanation{"off region never ends", "The rest of the text goes unchecked.", "add the on marker where the exempt text ends"}
	case WordCeiling:
		return Explanation{"too many words", paid, "shorten the text"}
	case TokenCeiling:
		return Explanation{"too many tokens", paid, "shorten the text, and move long evidence to a file"}
	case Grammar:
		return Explanation{"grammar word", paid, "rewrite as a fragment without it"}
	case MessageShape:
		return Explanation{"wrong shape", "The next agent finds facts by their fields.", `give each field once, on its own line, as "name: value"; an empty one is "none"`}
	case SourceEscape:
		return Explanation{"markup in runtime text", "Markup can hide prose from the lint.", "write plain lines"}
	case EvidencePointer:
		return Explanation{"malformed evidence pointer", "Evidence that cannot be found and verified is none.", `print the pointer with "stile evidence"`}
	case UnclosedFence:
		return Explanation{"code fence never ends", "The rest of the text goes unchecked.", "close the fence"}
	case CodeSpanLost:
		return Explanation{"code span lost", kept, "restore the span exactly"}
	case CommandLost:
		return Explanation{"command lost", kept, "restore the command, in a fence or a span"}
	case IDLost:
		return Explanation{"id lost", kept, "restore the id"}
	case LinkLost:
		return Explanation{"link lost", kept, "restore the link's target"}
	case MarkerLost:
		return Explanation{"marker lost", kept, "restore the comment exactly"}
	case MustDropped:
		return Explanation{"fewer MUST, SHALL and REQUIRED", kept, "restore the directive"}
	case ProhibitionDropped:
		return Explanation{"fewer negations", "A dropped negation turns a rule into its opposite.", `restore the "not", "no" or "never"`}
	case NumberedRuleDropped:
		return Explanation{"fewer numbered rules", kept, "restore the rule"}
	case NumberLost:
		return Explanation{"number lost", kept, "restore the number"}
	case CodeTokenLost:
		return Explanation{"identifier lost", kept, "restore the identifier, in a fence or a span"}
	default:
		return Explanation{}
	}
}

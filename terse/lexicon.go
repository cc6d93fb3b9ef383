package terse

import (
	"strings"
	"sync"
)

// entry is a node of the lexicon: a spelling that a listed word starts with.
type entry struct {
	next     [32]node // by the low five bits of a letter, which leave out its case
	article  bool
	grammar  string // the excerpt of a word that C9 drops, such as `pronoun "we"`
	inPhrase bool   // a phrase starts this way, spaces apart
	phrase   string // the phrase that ends here. No phrase starts another
	rule     Rule   // of the phrase
}

// node is an index into the lexicon.
type node uint16

const (
	unlisted node = iota // leads only to itself
	root
)

// apostrophe is the slot that no letter takes.
const apostrophe = 0

// lexicon is a trie of every word and phrase that a rule looks for, so that the
// one pass which finds a word's end also looks it up.
type lexicon []entry

var theLexicon = sync.OnceValue(func() lexicon {
	lex := make(lexicon, root+1, 400)
	for class, words := range map[string]string{
		"article": "a an the",
		"pronoun": `i me my mine myself we us our ours ourselves you your yours yourself yourselves
			he him his himself she her hers herself it its itself they them their theirs themselves
			i'm you're we're they're he's she's it's i've you've we've they've
			i'll you'll he'll she'll it'll we'll they'll i'd you'd he'd she'd it'd we'd they'd`,
		"copula":    "am is are was were be been being isn't aren't wasn't weren't ain't",
		"auxiliary": "have has had having do does did doing will haven't hasn't hadn't don't doesn't didn't",
		"modal": `can cannot could may might must shall should would
			can't couldn't mayn't mightn't mustn't shan't shouldn't won't wouldn't`,
		"politeness": "thanks thank",
	} {
		for word := range strings.FieldsSeq(words) {
			e := lex.add(word)
			e.article, e.grammar = class == "article", class+` "`+word+`"`
		}
	}
	for rule, phrases := range map[Rule][]string{
		Filler: {"as requested", "based on", "i think", "in order to", "it is important", "it looks like", "let me", "note that", "please"},
		Hedge:  {"actually", "basically", "just", "might", "probably", "really", "seems", "simply"},
	} {
		for _, phrase := range phrases {
			key := strings.ReplaceAll(phrase, " ", "")
			for n := range len(key) {
				lex.add(key[:n+1]).inPhrase = true
			}
			e := lex.add(key)
			e.phrase, e.rule = phrase, rule
		}
	}
	return lex
})

func slot(c byte) byte {
	if c == '\'' {
		return apostrophe
	}
	return c & 31
}

func (lex *lexicon) add(word string) *entry {
	n := root
	for _, c := range []byte(word) {
		if (*lex)[n].next[slot(c)] == unlisted {
			(*lex)[n].next[slot(c)] = node(len(*lex))
			*lex = append(*lex, entry{})
		}
		n = (*lex)[n].next[slot(c)]
	}
	return &(*lex)[n]
}

// follow returns the node that a spelling, in any case, leads to from n.
func (lex lexicon) follow(n node, spelling string) node {
	for i := 0; i < len(spelling) && n != unlisted; i++ {
		if !isLetter(spelling[i]) && spelling[i] != '\'' {
			return unlisted
		}
		n = lex[n].next[slot(spelling[i])]
	}
	return n
}

// grammar returns the excerpt of a word that C9 drops, or "".
func (lex lexicon) grammar(word string) string { return lex[lex.follow(root, word)].grammar }

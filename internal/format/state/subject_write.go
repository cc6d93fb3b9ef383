package state

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/text/words"
)

// How many characters of Text a form keeps.
const (
	longText  = 80
	shortText = 60
)

// String writes the subject as one printable line. Names, reasons and paths go
// in as they are if they read back the same, and else in double quotes with
// Go's escapes, so that no text can pose as part of the grammar.
func (s Subject) String() string {
	careful := oneLineText(s.write(quoteUnlessSimple))
	plain := s.write(func(text string) string { return text })
	if plain == careful {
		return plain
	}
	if back, ok := ParseSubject(plain); ok && printable(plain) && back.write(strconv.Quote) == s.write(strconv.Quote) {
		return plain
	}
	return careful
}

// String writes the job as a subject does: "reviewer(01-parser r2)".
func (j Job) String() string { return j.write(quoteUnlessSimple) }

// quoter writes a piece of free text.
type quoter func(string) string

func quoteUnlessSimple(text string) string {
	simple := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./", r) }
	if text == "" || strings.TrimFunc(text, simple) != "" {
		return strconv.Quote(text)
	}
	return text
}

// printable also rules out a space at the end, which git would trim.
func printable(line string) bool {
	return line == strings.TrimSpace(line) && line == oneLineText(line)
}

// oneLineText puts a space for all that could break a line or steer a terminal.
func oneLineText(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func (s Subject) excerpt(limit int) string {
	return words.Clip(strings.Join(strings.Fields(oneLineText(s.Text)), " "), limit)
}

// when returns part if it applies, and else nothing.
func when(applies bool, part string) string {
	if applies {
		return part
	}
	return ""
}

func (s Subject) write(q quoter) string {
	scope := "state"
	if s.Sweep {
		scope = "sweep"
	}
	message := s.writeBot
	if s.Human() {
		message = s.writeHuman
	}
	return scope + "(" + q(s.Slug) + "): " + message(q)
}

func (s Subject) writeHuman(q quoter) string {
	by := " by " + q(s.By)
	switch s.Verb {
	case VerbStaged:
		return "staged" + by + when(s.ClientKey != "", " [client-key: "+q(s.ClientKey)+"]")
	case VerbApproved:
		return string(s.Gate) + " approved" + by +
			when(s.Burden != "", " [burden: "+string(s.Burden)+"]") +
			when(s.PR > 0, fmt.Sprintf(" [synced from PR #%d]", s.PR)) +
			when(s.Hold != "", " and held ("+q(s.Hold)+")")
	case VerbDeclined:
		return string(s.Gate) + " declined" + by
	case VerbResolved:
		return fmt.Sprintf("escalation #%d resolved", s.Index) + by +
			when(s.Disposition != "", " [disposition: "+string(s.Disposition)+"]") +
			when(s.Answer != "", " [answer: "+string(s.Answer)+"]")
	case VerbPaused:
		return "paused" + by + when(s.Reason != "", " ("+q(s.Reason)+")")
	case VerbResumed:
		return "resumed to " + string(s.Phase) + by +
			when(len(s.Reopened) > 0, " ("+strings.Join(toStrings(s.Reopened), ", ")+" re-opened)") +
			when(s.NewLimit != nil, " (cost_limit_usd "+writeLimit(s.OldLimit)+" → "+writeLimit(s.NewLimit)+")")
	case VerbClosed:
		return "closed" + by + " [disposition: " + s.As + "]"
	case VerbReopened:
		return "reopened to " + string(s.Phase) + by + " (was closed as " + s.As + ")"
	case VerbEdited:
		return "edited " + q(s.File) + by
	case VerbRevised:
		return "revised to " + string(s.Phase) + by
	case VerbWithdrew:
		return "withdrew " + s.Request + by
	case VerbUpdated:
		return "updated from " + q(s.Ref) + by
	default:
		return string(s.Verb) + by
	}
}

func writeLimit(limit *float64) string {
	if limit == nil {
		return "unset"
	}
	return "$" + shortest(*limit)
}

func (s Subject) writeBot(q quoter) string {
	jobs := joinEach(s.Jobs, " + ", func(j Job) string { return j.write(q) })
	switch {
	case s.Verb == VerbDispatched && jobs != "":
		return "dispatched " + jobs
	case s.Verb == VerbBounced && s.File != "":
		return "bounced " + q(s.File) + " — re-dispatching " + string(s.Role) +
			when(len(s.Missing) > 0, " (missing: "+joinEach(s.Missing, ", ", q)+")")
	case s.Verb == VerbAdvanced && len(s.Updates) > 0:
		return "advanced — " + joinEach(s.Updates, ", ", func(u Update) string { return u.write(q) })
	case s.Verb == VerbAdvanced:
		return "advanced — " + q(s.excerpt(MaxSize))
	case s.Verb == VerbEscalated:
		return "escalated" + when(s.Reason != "", " (paused: "+q(s.Reason)+")") + " — " + q(s.excerpt(longText))
	case s.Verb == VerbEnginePaused && s.Reason != "":
		return "paused (" + q(s.Reason) + ")" + when(s.excerpt(1) != "", " — "+q(s.excerpt(longText+shortText)))
	case s.Verb == VerbEnginePaused:
		return "paused — " + q(s.excerpt(longText+shortText))
	case s.Verb == VerbMetered && jobs != "":
		return fmt.Sprintf("metered %s $%.2f", jobs, s.CostUSD) +
			when(s.Refused, " — refused: "+q(s.excerpt(shortText))) +
			when(s.Failed && !s.Refused, " — failed: "+q(s.excerpt(shortText))) +
			when(s.Phase != "", " (run "+string(s.Phase)+" — nothing escalated)")
	case s.Verb == VerbHarvested && jobs != "":
		return "harvested " + jobs + " artifacts"
	default:
		return string(s.Verb) + " " + q(s.excerpt(MaxSize))
	}
}

func (j Job) write(q quoter) string {
	return string(j.Role) + when(j.Task != "", "("+q(j.Task)+when(j.Round > 0, " r"+strconv.Itoa(j.Round))+")")
}

func (u Update) write(q quoter) string {
	switch {
	case u.Phase != "":
		return "phase → " + string(u.Phase)
	case u.Task == "":
		return "seeded tasks [" + joinEach(u.Seeded, ", ", q) + "]"
	case u.Status != "":
		return q(u.Task) + " → " + q(string(u.Status))
	default:
		return q(u.Task) + " rounds → " + strconv.Itoa(u.Rounds)
	}
}

func joinEach[T any](items []T, separator string, write func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = write(item)
	}
	return strings.Join(parts, separator)
}

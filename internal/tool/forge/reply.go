package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/tool/forge/api"
)

// replyMark starts the last line of each of Stile's replies. The forge alone
// remembers them, so any clone can propose the run next.
const replyMark = "<!-- stile replied: "

// markOf returns the mark that a reply of Stile's ends in, or "" for anyone else's
// comment, even one that quotes such a reply.
func markOf(c api.Comment) string {
	body := strings.TrimSpace(c.Body)
	if last := body[strings.LastIndexByte(body, '\n')+1:]; strings.HasPrefix(last, replyMark) {
		return last
	}
	return ""
}

// source names a comment or a check as a run's record keeps it.
func (l *link) source(pull *api.Pull, id string) string { return l.secrets.Mask(pull.URL + "#" + id) }

// reply answers each request that came from the pull request, once a judge has
// spoken of it or the run is ready. It answers again only if that word changes.
func (l *link) reply(ctx context.Context, s *snapshot.Snapshot, pull *api.Pull, ready bool) (replied []string, _ error) {
	due := slices.DeleteFunc(snapshot.NewLoader(l.store).Standings(s), func(r snapshot.Standing) bool {
		return len(r.From) == 0 || !strings.HasPrefix(r.From[0], l.source(pull, "")) || r.Word == snapshot.Unproven && !ready
	})
	if len(due) == 0 {
		return nil, nil
	}
	review, err := l.repo.Review(ctx, pull)
	if err != nil {
		return nil, err
	}
	for _, request := range due {
		mark := fmt.Sprintf("%s%s %s -->", replyMark, request.ID, request.Word)
		if threadOf(review, func(c api.Comment) bool { return markOf(c) == mark }).Comments != nil {
			continue
		}
		// Without a thread, as when the comment was deleted, the reply is on the whole.
		thread := threadOf(review, func(c api.Comment) bool { return !review.Unsent && slices.Contains(request.From, l.source(pull, c.ID)) })
		request.Text, request.Answer, request.Reason = l.secrets.Mask(request.Text), l.secrets.Mask(request.Answer), l.secrets.Mask(request.Reason)
		if err := l.repo.Reply(ctx, pull, thread, answer(request, thread.Line == 0)+"\n\n"+mark); err != nil {
			return replied, fmt.Errorf("reply to the comment behind %s: %w", request.ID, err)
		}
		replied = append(replied, request.ID)
	}
	return replied, nil
}

// threadOf returns the first thread with a comment that satisfies a test, or a zero one.
func threadOf(review api.Review, match func(api.Comment) bool) api.Thread {
	for _, thread := range review.Threads {
		if slices.ContainsFunc(thread.Comments, match) {
			return thread
		}
	}
	return api.Thread{}
}

// answer words a reply. No line of it starts with an agent's words, which GitLab
// would take for a command if they began with a slash.
func answer(r snapshot.Standing, quoteRequest bool) string {
	const answerWords = 300
	var parts []string
	if quoteRequest {
		first, _, _ := strings.Cut(r.Text, "\n")
		parts = append(parts, "> "+r.ID+": "+report.Inline(cut(first, statementWords)))
	}
	if r.Answer != "" {
		parts = append(parts, "**The builder's answer:** "+report.Inline(cut(r.Answer, answerWords)))
	}
	var word string
	switch r.Word {
	case snapshot.Resolved:
		word = "A judge found request " + r.ID + " met."
	case snapshot.Open:
		word = "A judge found request " + r.ID + " not met yet."
	case snapshot.Withdrawn:
		word = fmt.Sprintf("%s withdrew request %s.", report.Inline(r.WithdrawnBy), r.ID)
	default:
		word = "The change is approved, but no judge has spoken of request " + r.ID + "."
	}
	return strings.Join(append(parts, sentences(word, report.Inline(cut(r.Reason, quotedWords)))), "\n\n")
}

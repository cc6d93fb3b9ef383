package forge

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/tool/forge/api"
)

// endMark ends the part of a pull request's body that Stile rewrites.
const endMark = "<!-- stile pr rewrites the text above this line, and keeps what is below it. -->"

// rewrite puts a summary in the place of the last one, and keeps all that people
// have written after it. A body without the mark is theirs whole. If the two are
// too long together, it is the summary that gives way.
func rewrite(body, summary string) string {
	if _, theirs, marked := strings.Cut(body, endMark); marked {
		body = theirs
	}
	if body = strings.TrimSpace(body); body != "" {
		body = "\n" + body + "\n"
	}
	return shorten(summary, api.MaxBody-len(body)) + body
}

// shorten drops a summary's last lines until it fits in so many bytes. It keeps
// the first, which is the conclusion, and the mark.
func shorten(summary string, room int) string {
	const ending = "\nThe rest is too long for this page; `stile show` prints it.\n\n" + endMark + "\n"
	if len(summary) <= room {
		return summary
	}
	end := strings.LastIndexByte(summary[:max(room-len(ending), 0)], '\n')
	return summary[:max(end, strings.IndexByte(summary, '\n'))+1] + ending
}

func sentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// cut shortens a text to about so many words, also in a script without spaces.
func cut(text string, most int) string {
	const lettersInWord = 8
	all := strings.Fields(text)
	if len(all) > most {
		all = append(all[:most-1], all[most-1]+"…")
	}
	return words.Clip(strings.Join(all, " "), most*lettersInWord)
}

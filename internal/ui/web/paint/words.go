package paint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stile/stile/internal/run/view"
)

// changedWords returns, for each line that was rewritten, which of its bytes
// changed. A deleted line counts as rewritten into the next added line of the
// same edit that it resembles.
func changedWords(lines []view.DiffLine) [][]bool {
	const lookAhead = 8
	changed, next := make([][]bool, len(lines)), 0
	for i, line := range lines {
		if line.Kind != view.DeletedLine {
			continue
		}
		if i == 0 || lines[i-1].Kind != view.DeletedLine {
			for next = i; next < len(lines) && lines[next].Kind == view.DeletedLine; {
				next++
			}
		}
		for at := next; at < min(next+lookAhead, len(lines)) && lines[at].Kind == view.AddedLine; at++ {
			if before, after, alike := compare(line.Text, lines[at].Text); alike {
				changed[i], changed[at], next = before, after, at+1
				break
			}
		}
	}
	return changed
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pM\pN_]+|\s+|.`) })

// compare marks the words of two lines that are not in their longest common
// subsequence. Lines are alike if half of their text, blanks aside, is common.
func compare(before, after string) (gone, come []bool, alike bool) {
	const mostWords = 300
	a, b := wordPattern().FindAllString(before, mostWords), wordPattern().FindAllString(after, mostWords)
	if len(a) == mostWords || len(b) == mostWords {
		return nil, nil, false
	}
	// common[i][j] is the number of bytes that a[i:] and b[j:] can share.
	common := make([][]int, len(a)+1)
	common[len(a)] = make([]int, len(b)+1)
	for i := range slices.Backward(a) {
		common[i] = make([]int, len(b)+1)
		for j := range slices.Backward(b) {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if a[i] == b[j] {
				common[i][j] = common[i+1][j+1] + len(a[i])
			}
		}
	}
	shared, total := 0, 0
	take := func(marks *[]bool, word string, differs bool) {
		*marks = append(*marks, slices.Repeat([]bool{differs}, len(word))...)
		size := len(strings.TrimSpace(word))
		total += size
		if !differs {
			shared += size
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			take(&gone, a[i], false)
			take(&come, b[j], false)
			i, j = i+1, j+1
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			take(&gone, a[i], true)
			i++
		default:
			take(&come, b[j], true)
			j++
		}
	}
	return bridge(before, gone), bridge(after, come), 2*shared >= total
}

// bridge also marks a single space between two marked words, so that a phrase reads as one change.
func bridge(text string, marks []bool) []bool {
	for i := 1; i < len(marks)-1; i++ {
		marks[i] = marks[i] || text[i] == ' ' && marks[i-1] && marks[i+1]
	}
	return marks
}

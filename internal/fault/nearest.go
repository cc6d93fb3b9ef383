package fault

import "strings"

// Nearest returns the known word that the given one most likely misspells, or
// "" when none is close enough to be worth suggesting.
func Nearest(word string, known []string) string {
	const longestTypo = 200
	if word == "" || len(word) > longestTypo {
		return ""
	}
	word = strings.ToLower(word)
	best, bestCost := "", max(2, len(word)/3)+1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		cost := distance([]rune(word), []rune(lower))
		if len(word) >= 3 && strings.HasPrefix(lower, word) {
			cost = min(cost, 2)
		}
		if cost < bestCost {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// Suggest returns ` (did you mean "x"?)` for the nearest known word, or "".
func Suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return ` (did you mean "` + near + `"?)`
	}
	return ""
}

// distance is the Levenshtein distance.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			substitute := diagonal
			if a[i] != b[j] {
				substitute++
			}
			diagonal = row[j+1]
			row[j+1] = min(substitute, row[j]+1, diagonal+1)
		}
	}
	return row[len(b)]
}

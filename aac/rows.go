package aac

import (
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/jsondoc"
)

// Row is one line of a domain, or of a file of cases.
type Row struct {
	// ID is the row's "id" field if it is a JSON object with one, and otherwise
	// its line number.
	ID   string
	Line int
	Text string // without the space around it
	// Object reports whether the row is a JSON object, and Named whether it
	// has an "id" field.
	Object, Named bool
}

// Rows returns the lines of a file that are not blank.
func Rows(content []byte) []Row {
	var rows []Row
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		number++
		row := Row{ID: strconv.Itoa(number), Line: number, Text: strings.TrimSpace(line)}
		if row.Text == "" {
			continue
		}
		if row.Text[0] == '{' {
			// The comma lets the rows of a JSON array be named too.
			object, err := jsondoc.Parse([]byte(strings.TrimSuffix(row.Text, ",")))
			row.Object = err == nil
			if id := object.Member("id"); id != nil && id.Text != "" && id.Kind != jsondoc.Null {
				row.ID, row.Named = id.Text, true
			}
		}
		rows = append(rows, row)
	}
	return rows
}

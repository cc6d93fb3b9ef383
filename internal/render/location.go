package render

import (
	"strconv"
	"strings"
)

type position struct {
	Path      string
	Line, Col int
	Anchor    string
}

func parseLocation(s string) position {
	var p position
	p.Path, p.Anchor, _ = strings.Cut(s, "#")
	for range 2 {
		i := strings.LastIndexByte(p.Path, ':')
		n, err := strconv.Atoi(p.Path[i+1:])
		if i < 0 || err != nil {
			break
		}
		p.Path, p.Line, p.Col = p.Path[:i], n, p.Line
	}
	return p
}

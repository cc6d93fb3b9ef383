package web

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// luminance is WCAG's relative luminance of a colour in six hex digits.
func luminance(hex string) (sum float64) {
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		channel, _ := strconv.ParseUint(hex[2*i:2*i+2], 16, 8)
		if c := float64(channel) / 255; c <= 0.04045 {
			sum += weight * c / 12.92
		} else {
			sum += weight * math.Pow((c+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func TestContrast(t *testing.T) {
	t.Parallel()
	css, err := embedded.ReadFile("assets/base.css")
	if err != nil {
		t.Fatal(err)
	}
	colours := map[string][]string{}
	for _, m := range regexp.MustCompile(`--([\w-]+): light-dark\(#(\w{6}), #(\w{6})\)`).FindAllStringSubmatch(string(css), -1) {
		colours[m[1]] = m[2:]
	}
	for _, c := range []struct {
		fronts, backs string
		least         float64
	}{
		{"ink quiet accent good info warn bad", "page card sunk good-wash info-wash warn-wash bad-wash", 4.5},
		{"ink keyword string number name comment", "card added added-word deleted deleted-word info-wash", 4.5},
		{"quiet good bad", "added deleted", 4.5},
		{"ink quiet", "line", 4.5},
		{"on-accent", "accent", 4.5},
		{"edge", "page card", 3},
	} {
		for front := range strings.FieldsSeq(c.fronts) {
			for back := range strings.FieldsSeq(c.backs) {
				for i, theme := range []string{"light", "dark"} {
					a, b := luminance(colours[front][i])+0.05, luminance(colours[back][i])+0.05
					if ratio := max(a, b) / min(a, b); ratio < c.least {
						t.Errorf("%s on %s in the %s theme is %.2f:1", front, back, theme, ratio)
					}
				}
			}
		}
	}
}

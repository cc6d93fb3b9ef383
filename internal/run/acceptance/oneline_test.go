package acceptance

import "testing"

func TestOneLineKeepsSpacesInCode(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		" Wrapped\n   text,  é\u00a0 twice. ": "Wrapped text, é twice.",
		"`\"  a\tb \"`  gives  `a-b`":         "`\"  a\tb \"` gives `a-b`",
		"``a `  b``  c":                       "``a `  b`` c",
		"`wrapped\n    code  span`":           "`wrapped code  span`",
		"a lone `  tick":                      "a lone ` tick",
	} {
		if got := oneLine(text); got != want {
			t.Errorf("oneLine(%q) = %q, want %q", text, got, want)
		}
	}
}

package web

import "testing"

func TestReword(t *testing.T) {
	for refusal, want := range map[string]string{
		"--budget-jobs must be above the present limit of 5":                  "“Job limit” must be above the present limit of 5",
		`a is only staged; "stile arm a" starts it`:                           "a is only staged; “Arm” starts it",
		`it is not reviewed; "stile run a" sees to it`:                        `it is not reviewed; "stile run a" sees to it`,
		`the diff is too large; "stile show a --diff" prints it`:              `the diff is too large; "stile show a --diff" prints it`,
		"\"stile revise a --to implement\" has it mended:\nlint --check: bad": "“Send back” has it mended:\nlint --check: bad",
	} {
		if got := reword(refusal); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package state

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const now = "2026-05-01T12:00:00.000Z"

// awkward is text that must stay text in YAML and in subjects.
var awkward = []string{
	"Ann Lee", "Zoë O'Neil", "- dash", "--flag", "two\nlines", "cr\rlf\r\n", "line\u2028sep", "next\u0085line", "\x1b[31mred", "bidi\u202eflip",
	"[brackets]", "{a: b}", "a, b", "a # b", "key: value", `"quoted"`, `"`, `back\slash`, " padded ", "yes", "null", "123", "2026-01-01",
	"Tester [burden: heavy-correction]", "Tester and held (x)", "Jo (Work)", "a) b", "x by y", "a + b", "a → b", "a — b", "phase", "G1 re-opened",
}

func splice(tb testing.TB, text string, change func(*State)) string {
	tb.Helper()
	after := parse(tb, text)
	change(after)
	raw, err := Splice([]byte(text), after)
	if err != nil {
		tb.Fatal(err)
	}
	if got := parse(tb, string(raw)); !reflect.DeepEqual(got, after) {
		tb.Fatalf("read back %+v\nwant %+v", got, after)
	}
	return string(raw)
}

// linesOnlyIn returns the lines of a that b lacks, trimmed.
func linesOnlyIn(a, b string) []string {
	have := map[string]int{}
	for line := range strings.Lines(b) {
		have[line]++
	}
	var only []string
	for line := range strings.Lines(a) {
		if have[line]--; have[line] < 0 {
			only = append(only, strings.TrimSpace(line))
		}
	}
	return only
}

func TestNewWritesTheStagingLayout(t *testing.T) {
	t.Parallel()
	raw, err := New(State{
		Run: "2026", Branch: "run/2026", Phase: PhasePaused, PausedReason: ReasonStaged, Profile: Patch,
		Intake: Intake{StagedBy: "Tester"}, Base: Base{Ref: "main", Commit: "12e4567"}, Budget: Budget{LimitUSD: new(20.0)},
	})
	want := `run: "2026"
branch: run/2026
phase: paused
paused_reason: staged
profile: patch
intake:
  source: null
  ref: null
  url: null
  client_key: null
  staged_by: "Tester"
base:
  ref: main
  commit: "12e4567"
budget:
  cost_limit_usd: 20
  cost_spent_usd: 0
  ledger: []
gates:
  G1: { approved: false, by: null, at: null, notes: null }
  G2: { approved: false, by: null, at: null, notes: null }
tasks: []
escalations: []
`
	if err != nil || string(raw) != want {
		t.Errorf("got %v\n%s", err, raw)
	}
	if _, err := New(State{Run: "a", Branch: "b", Phase: PhaseClosed}); err == nil {
		t.Error("New wrote a closed run without a closure")
	}
}

func TestSpliceKeepsWhatAPersonWrote(t *testing.T) {
	t.Parallel()
	text := byHand(t)
	change := func(s *State) {
		s.Phase, s.PausedReason, s.Profile = PhasePaused, "lunch", Full
		s.Budget.Ledger[1].CostUSD, s.Budget.Ledger[1].Outcome = new(0.5), OutcomeLanded
		s.Gates[G2], s.Gates[G3] = Gate{By: "Tester", At: now, Notes: "no"}, Gate{}
		s.Tasks = []Task{{ID: "01", Status: TaskDone, ReviewRounds: 1}, {ID: "03-more", Status: TaskPending}}
		s.Escalations = []Escalation{{At: now, FromRole: Orchestrator, Reason: "task 01: stuck"}}
	}
	want := strings.NewReplacer(
		"phase: implement ", "phase: paused ",
		"paused_reason:\nprofile: standard", "paused_reason: lunch\nprofile: full",
		"cost_usd: null ", "cost_usd: 0.5 ",
		"region: north\n", "region: north\n      outcome: landed\n",
		"by: null, at: null, notes: null}", "by: Tester, at: "+now+`, notes: "no"}`,
		"goes}\n", "goes}\n  G3: { approved: false, by: null, at: null, notes: null }\n",
		"in-review", "done",
		"{ id: 02-docs, status: waiting }", "{ id: 03-more, status: pending, review_rounds: 0 }",
		"escalations: []   # none yet\n", "escalations:   # none yet\n  - at: "+now+"\n    from_role: orchestrator\n    reason: \"task 01: stuck\"\n    resolved: false\n",
	).Replace(text)
	if got := splice(t, text, change); got != want {
		t.Errorf("unwanted: %q\nmissing: %q\n%s", linesOnlyIn(got, want), linesOnlyIn(want, got), got)
	}
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	if got := splice(t, windows(text), change); got != windows(want) {
		t.Errorf("with a BOM and CRLF: %q", got)
	}
}

func TestSpliceChangesOnlyTheLinesItMust(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name    string
		change  func(*State)
		touches []string // each line that goes or changes holds one of these
		most    int
	}{
		{"nothing", func(*State) {}, nil, 0},
		{"pause", func(s *State) { s.Phase, s.PausedReason = PhasePaused, "lunch" }, []string{"phase:", "paused_reason:"}, 2},
		{"close", func(s *State) { s.Phase, s.Closure = PhaseClosed, &Closure{Obsolete, "Tester", now, "old"} }, []string{"phase:"}, 1},
		{"limit", func(s *State) { s.Budget.LimitUSD = new(200.0) }, []string{"cost_limit_usd:"}, 1},
		{"approve", func(s *State) { s.Gates[G2] = Gate{true, "Tester", now, "", Confirmation, "sha256:0"} }, []string{"G2:"}, 1},
		{"dispatch", func(s *State) { s.Budget.Ledger = append(s.Budget.Ledger, Entry{At: now, Role: Ops}) }, []string{"ledger: []", "}"}, 1},
		{"add task", func(s *State) { s.Tasks = append(s.Tasks, Task{ID: "9", Status: TaskPending}) }, []string{"tasks:", "id:"}, 1},
		{"escalate", func(s *State) { s.Escalations = append(s.Escalations, Escalation{Reason: "r"}) }, []string{"escalations:", "}"}, 1},
		{"meter", func(s *State) {
			if n := len(s.Budget.Ledger); n > 0 {
				s.Budget.Ledger[n-1].CostUSD, s.Budget.Ledger[n-1].Session = new(0.1), "s"
			}
		}, []string{"cost_usd:"}, 1},
		{"resolve", func(s *State) {
			for _, i := range s.OpenEscalations() {
				s.Escalations[i].Resolved, s.Escalations[i].ResolvedBy = true, "Tester"
			}
		}, []string{"resolved: false"}, 1},
	} {
		for slug, text := range gatelineStates(t) {
			out := splice(t, text, tt.change)
			changed := linesOnlyIn(text, out)
			stray := func(line string) bool {
				return !slices.ContainsFunc(tt.touches, func(part string) bool { return strings.Contains(line, part) })
			}
			if len(changed) > tt.most || slices.ContainsFunc(changed, stray) || tt.most == 0 && out != text || !keepsComments(text, out) {
				t.Errorf("%s on %s changed %q", tt.name, slug, changed)
			}
		}
	}
}

func keepsComments(before, after string) bool {
	for line := range strings.Lines(before) {
		// These two go with the value and the task that they belong to.
		if _, comment, ok := strings.Cut(line, "# "); ok && !strings.Contains(after, comment) && comment != "not a comment\n" && comment != "first\n" {
			return false
		}
	}
	return true
}

func TestSpliceRefuses(t *testing.T) {
	t.Parallel()
	text := byHand(t)
	for want, change := range map[string]func(*State){
		"may not shrink":                   func(s *State) { s.Budget.Ledger = s.Budget.Ledger[:1] },
		"closure: is required":             func(s *State) { s.Phase = PhaseClosed },
		"gates.G1.burden: must be one of":  func(s *State) { s.Gates[G1] = Gate{Burden: "some"} },
		"budget.ledger would not read":     func(s *State) { s.Budget.Ledger = append(s.Budget.Ledger, Entry{}) },
		"ledger[2].cost_usd would not":     func(s *State) { s.Budget.Ledger[1].CostUSD = new(math.NaN()) },
		"cost_limit_usd: must be a number": func(s *State) { s.Budget.LimitUSD = new(math.Inf(1)) },
		"limit of 500 tasks":               func(s *State) { s.Tasks = append(s.Tasks, parse(t, manyTasks(MaxTasks)).Tasks...) },
	} {
		after := parse(t, text)
		change(after)
		if _, err := Splice([]byte(text), after); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// fill gives a value random content, field by field, so that a field missing
// from the schema fails the round trip.
func fill(t *rapid.T, v reflect.Value) {
	if rapid.IntRange(0, 3).Draw(t, "zero") == 0 {
		v.SetZero()
		return
	}
	switch p := v.Addr().Interface().(type) {
	case *Burden:
		*p = rapid.SampledFrom(Burdens()).Draw(t, "burden")
	case *Disposition:
		*p = rapid.SampledFrom(Dispositions()).Draw(t, "disposition")
	case *Answer:
		*p = rapid.SampledFrom(Answers()).Draw(t, "answer")
	case *bool:
		*p = true
	case *float64:
		*p = rapid.Float64Range(0, 1e6).Draw(t, "amount")
	default:
		switch v.Kind() {
		case reflect.String:
			v.SetString(rapid.OneOf(rapid.SampledFrom(awkward), rapid.String(), rapid.Just(now)).Draw(t, "text"))
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				fill(t, v.Field(i))
			}
		default:
			v.SetInt(rapid.Int64Range(0, 1e9).Draw(t, "count"))
		}
	}
}

func random[T any](t *rapid.T) (value T) {
	fill(t, reflect.ValueOf(&value).Elem())
	return value
}

// put replaces a random item of a list, or adds one.
func put[T any](t *rapid.T, list []T, item T) []T {
	if i := rapid.IntRange(0, len(list)).Draw(t, "index"); i < len(list) {
		list[i] = item
		return list
	}
	return append(list, item)
}

func changeAtRandom(t *rapid.T, s *State, step int) {
	switch rapid.IntRange(0, 7).Draw(t, "change") {
	case 0:
		s.PausedReason, s.Owner, s.Code, s.Intake, s.Base = random[string](t), random[string](t), random[string](t), random[Intake](t), random[Base](t)
	case 1:
		if s.Closure = random[*Closure](t); s.Closure != nil {
			s.Closure.As = Abandoned
		}
	case 2:
		s.Budget.LimitUSD, s.Budget.SpentUSD, s.Budget.JobLimit = random[*float64](t), random[float64](t), random[int](t)
	case 3:
		e := random[Entry](t)
		e.Role = Reviewer
		s.Budget.Ledger = put(t, s.Budget.Ledger, e)
	case 4:
		s.Gates[rapid.SampledFrom(s.Profile.Gates()).Draw(t, "gate")] = random[Gate](t)
	case 5:
		task := random[Task](t)
		task.ID, task.Status = fmt.Sprint(step, "/", task.ID), task.Status+"x"
		s.Tasks = append(s.Tasks, task)
	case 6:
		if len(s.Tasks) > 0 {
			i := rapid.IntRange(0, len(s.Tasks)-1).Draw(t, "task")
			s.Tasks = append([]Task(nil), slices.Delete(s.Tasks, i, i+1)...)
		}
	case 7:
		e := random[Escalation](t)
		e.Reason += "x"
		s.Escalations = put(t, s.Escalations, e)
	}
}

func checkRandomChanges(t *testing.T, text string, seeds int) {
	t.Helper()
	property := rapid.Custom(func(rt *rapid.T) bool {
		out := text
		for step := range 4 {
			out = splice(t, out, func(s *State) {
				changeAtRandom(rt, s, 2*step)
				changeAtRandom(rt, s, 2*step+1)
			})
		}
		s := parse(t, out)
		raw, err := New(*s)
		if err != nil || !reflect.DeepEqual(parse(t, string(raw)), s) {
			t.Fatalf("New: %v\n%s", err, raw)
		}
		if !keepsComments(text, out) {
			t.Fatalf("a comment was lost:\n%s", out)
		}
		return true
	})
	for seed := range seeds {
		property.Example(seed)
	}
}

func TestRandomChangesReadBack(t *testing.T) {
	t.Parallel()
	checkRandomChanges(t, minimal, 25)
	checkRandomChanges(t, byHand(t), 25)
}

func TestRandomChangesOnGatelineStates(t *testing.T) {
	t.Parallel()
	for _, text := range gatelineStates(t) {
		checkRandomChanges(t, text, 6)
	}
}

func FuzzSplice(f *testing.F) {
	f.Add(byHand(f), "two\nlines")
	f.Add(minimal, "- [a]")
	f.Add(`{"run": "a", "branch": "b", "phase": "done", "profile": "patch", "gates": {"G1": &g {"approved": true}, "G2": *g}}`, "\u2028")
	f.Fuzz(func(t *testing.T, text, note string) {
		s, err := Parse([]byte(text))
		if err != nil {
			return
		}
		if same, err := Splice([]byte(text), s); err != nil || string(same) != text {
			t.Fatalf("no change gave %q, %v", same, err)
		}
		s.Gates[G1] = Gate{By: "Tester", Notes: strings.ToValidUTF8(note, "")}
		s.Budget.Ledger = append(s.Budget.Ledger, Entry{Role: Ops})
		// An odd layout may be refused, but never written wrongly.
		if raw, err := Splice([]byte(text), s); err == nil && !reflect.DeepEqual(parse(t, string(raw)), s) {
			t.Fatalf("wrote %q", raw)
		}
	})
}

// BenchmarkSplice's time a byte is the same at each size, up to the limit.
func BenchmarkSplice(b *testing.B) {
	const entry = "  - {at: " + now + ", role: reviewer, task: 01-parser, round: 1, tokens_in: 1000, cost_usd: 0.25}\n"
	for _, size := range []int{MaxSize / 16, MaxSize - 1024} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := minimal + "budget:\n  ledger:\n" + strings.Repeat(entry, size/len(entry))
			after := parse(b, text)
			after.Budget.Ledger = append(after.Budget.Ledger, Entry{Role: Ops})
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Splice([]byte(text), after); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

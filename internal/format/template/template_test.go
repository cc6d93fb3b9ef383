package template

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestBuiltInContracts(t *testing.T) {
	t.Parallel()
	escalation := map[string]string{"Escalation": "escalate"}
	for _, want := range []Contract{
		{Name: IntentBrief, Required: list("Problem; Motivation; Constraints; Out of scope")},
		{
			Name: Spec, Required: list("Context; Requirements; Assumptions; Out of scope"),
			Audit: list("Out of scope"), Readability: true, HumanFacing: map[string]int{"Context": 250},
		},
		{
			Name: Plan, Required: list("Approach; Interface contracts; Decisions (ADRs); Requirement → task mapping; Risks"),
			Readability: true, HumanFacing: map[string]int{"Approach": 350},
		},
		{Name: WorkItem, Keys: list("id; title; requirements; scope; file_contact_surface; acceptance_tests; depends_on; status; notes")},
		{
			Name: ReviewReport, Required: list("Findings; Coverage; Boundary check"), RequiredWhen: escalation,
			Audit: list("Coverage; Boundary check"), Readability: true, HumanFacing: map[string]int{"Coverage": 0},
		},
		{
			Name: VerificationReport, Required: list("Results; Beyond the happy path; Gaps"), RequiredWhen: escalation,
			Readability: true, HumanFacing: map[string]int{"Beyond the happy path": 0, "Gaps": 0},
		},
		{
			Name: ReleasePlan, Required: list("CI health; Release steps; Rollback plan; Verification after release; Blast radius"),
			Readability: true, HumanFacing: map[string]int{"CI health": 0, "Rollback plan": 0, "Verification after release": 0, "Blast radius": 0},
		},
		{Name: State, Keys: list("run; branch; phase; profile; paused_reason; budget; gates; tasks; escalations")},
		{Name: DocsDelta, Required: list("Drift found; Applied changes; Proposed actions; Escalations; Surfaces checked, no drift")},
		{
			Name:     IntegrationProfile,
			Required: list("Environment probe; Gate mapping; Conventions map; Guardrail register; Decorrelation assessment; Runs location; Dispatch reality; Gate GI record"),
		},
	} {
		expect(t, Set{}.Get(want.Name), want)
	}
	if files, _ := embedded.ReadDir("contracts"); len(files) != len(Names()) {
		t.Errorf("%d embedded files for %d names", len(files), len(Names()))
	}
	if c := With(map[string][]byte{"notes.md": []byte("## A")}).Get("notes.md"); c != nil {
		t.Errorf("an unknown name gave %+v", c)
	}
}

func TestRepositoryTemplates(t *testing.T) {
	t.Parallel()
	spec := *Set{}.Get(Spec)
	for name, c := range map[string]struct {
		text string
		want Contract
	}{
		"its own sections, and nothing that it does not ask for": {
			"# T\n## Goal ##\n### Not one\n```\n## Fenced\nAUDIENCE: Goal=audit\n```\n<!--\n## Hidden\n-->\n## goal\n## 背景\n",
			Contract{Name: Spec, Required: list("Goal; 背景"), HumanFacing: spec.HumanFacing},
		},
		"directives": {
			"<!-- READABILITY\n  HUMAN-FACING: context = 90; Risks; Absent=5\nREQUIRED WHEN: escalation=Escalate\n" +
				"AUDIENCE: Risks=audit; Context=audit; a=b=AUDIT; Context=decide; Risks=other --> trailing\n" +
				"\n## Context\n## Risks\n## A=B\n## Escalation\n",
			Contract{
				Name: Spec, Required: list("Context; Risks; A=B"), RequiredWhen: map[string]string{"Escalation": "escalate"},
				Audit: list("Risks; A=B"), Readability: true, HumanFacing: map[string]int{"Context": 90, "Risks": 0},
			},
		},
		"an empty HUMAN-FACING line names no section": {
			"<!-- HUMAN-FACING: -->\n## Context\n", Contract{Name: Spec, Required: list("Context")},
		},
		"saved on Windows": {
			"\ufeff## One\r\n\r\n<!-- AUDIENCE: One=audit -->\r\n",
			Contract{Name: Spec, Required: list("One"), Audit: list("One"), HumanFacing: spec.HumanFacing},
		},
		"no sections":  {"# Title only\n", Contract{Name: Spec, Required: spec.Required, HumanFacing: spec.HumanFacing}},
		"empty":        {"\n", spec},
		"binary":       {"\x00\x01\x02\x00\x00\xff\x00", spec},
		"its own keys": {"id: x\nreview_rounds: 0\n", Contract{Name: WorkItem, Keys: list("id; review_rounds")}},
		"broken YAML":  {"id: [\n", *Set{}.Get(WorkItem)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			set := With(map[string][]byte{c.want.Name: []byte(c.text)})
			expect(t, set.Get(c.want.Name), c.want)
			if set.Get(Plan) != (Set{}).Get(Plan) {
				t.Error("another contract changed")
			}
		})
	}
}

func FuzzTemplate(f *testing.F) {
	for _, name := range Names() {
		f.Add(Set{}.Get(name).Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set := With(map[string][]byte{Spec: []byte(text), WorkItem: []byte(text)})
		if spec := set.Get(Spec); len(spec.Required)+len(spec.RequiredWhen) == 0 || len(set.Get(WorkItem).Keys) == 0 {
			t.Fatal("a template turned the gate off")
		}
	})
}

func list(s string) []string { return strings.Split(s, "; ") }

func expect(t *testing.T, got *Contract, want Contract) {
	t.Helper()
	if got.Name != want.Name || got.Text == "" || got.Readability != want.Readability ||
		!slices.Equal(got.Required, want.Required) || !slices.Equal(got.Audit, want.Audit) || !slices.Equal(got.Keys, want.Keys) ||
		!maps.Equal(got.RequiredWhen, want.RequiredWhen) || !maps.Equal(got.HumanFacing, want.HumanFacing) {
		shown := *got
		shown.Text, want.Text = "", ""
		t.Errorf("got  %+v\nwant %+v", shown, want)
	}
}

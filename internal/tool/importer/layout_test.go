package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/template"
)

// example is a specification that has drifted from its tool's template, as real ones do.
type example struct {
	name    string
	files   map[string]string
	found   string
	ids     []string // each requirement and criterion of the spec, in order
	missed  int      // criteria that were found and not placed
	remarks []string
	inSpec  []string
	inBrief []string
}

func examples() []example {
	return append(examplesByShape(), []example{{
		name: "Spec Kit",
		files: map[string]string{"tasks.md": "- [x] T001 One\n- [ ] T002 Two\n- [P] means parallel\n", "spec.md": `# Feature Specification: Saved carts
**Input**: "keep my cart"
<!-- - **FR-900**: commented out -->
## User Scenarios & Testing *(mandatory)*
### User Story 1 - Return later (Priority: P1)
As a shopper I come back.

Steps:
1. Not a scenario.

**Acceptance Scenarios**:
1. **Given** a cart,
   **Then** it is kept.
1. **Given** none, **Then** none.
### User Story 2 - Share
Carts can be shared.
## Requirements
- **FR-001**: Carts MUST last [NEEDS CLARIFICATION: how long?]
  - for guests
  - for members
- A stray wish.

**FR-002:** *Totals* MUST be fresh.
**NFR-001**: Saving MUST take
under a second.
#### FR-003: Merging
Two carts MUST merge.
## Success Criteria
- **SC-001**: Fewer carts are lost.
## Assumptions
- A-001: Shoppers sign in.
## Rollout
Slowly.
## Open issues
## Out of Scope
~~~
never closed`},
		found: "[4 requirements 2 scenarios 2 user stories 1 success criterion 2 tasks]",
		ids: []string{
			"R1 User Story 1 - Return later (Priority: P1)",
			"AC1.1 (US1 scenario 1) **Given** a cart, **Then** it is kept.",
			"AC1.2 (US1 scenario 2) **Given** none, **Then** none.",
			"R2 User Story 2 - Share", "AC2.1 Carts can be shared.",
			"R3 FR-001", "AC3.1 (FR-001) Carts MUST last [NEEDS CLARIFICATION: how long?] for guests; for members",
			"R4 FR-002", "AC4.1 (FR-002) *Totals* MUST be fresh.",
			"R5 NFR-001", "AC5.1 (NFR-001) Saving MUST take under a second.",
			"R6 FR-003: Merging", "AC6.1 Two carts MUST merge.",
			"R7 Success criteria", "AC7.1 (SC-001) Fewer carts are lost.",
		},
		remarks: []string{
			`spec.md:15: "User Story 2 - Share" has no criteria, so its own text stands as one`,
			`spec.md:18: open question: how long?`,
			`spec.md:21: not placed: text under "Requirements", up to line 21`,
			`spec.md:26: "FR-003: Merging" has no criteria, so its own text stands as one`,
			`spec.md:33: not placed: text under "Rollout", up to line 33`,
			`spec.md:34: not placed: the heading "Open issues"`,
		},
		inSpec:  []string{"# Specification: Saved carts\n", "1. Not a scenario.", "- **Open question:** how long?\n\n- A-001: Shoppers sign in.", "~~~\nnever closed\n~~~\n"},
		inBrief: []string{`"keep my cart"`, "## Motivation\n\nAs a shopper I come back."},
	}, {
		name:    "Spec Kit, with requirements under the brief's headings",
		files:   map[string]string{"spec.md": "# Carts\n- FR-1: One.\n## Overview\nUTF-8 is assumed.\n### User Story 1\n1. Two.\n"},
		found:   "[1 requirement 1 scenario 1 user story 0 success criteria 0 tasks]",
		ids:     []string{"R1 FR-1", "AC1.1 (FR-1) One.", "R2 User Story 1", "AC2.1 (US1 scenario 1) Two."},
		inBrief: []string{"## Problem\n\nUTF-8 is assumed.\n"},
	}, {
		name:    "Kiro, with requirements under the brief's headings",
		files:   map[string]string{"requirements.md": "## Introduction\nCarts.\n### Requirement 1\n1. One.\n"},
		found:   "[1 requirement 1 criterion 0 tasks]",
		ids:     []string{"R1 Requirement 1", "AC1.1 (1.1) One."},
		inBrief: []string{"## Problem\n\nCarts.\n\n## Motivation"},
	}, {
		name: "OpenSpec",
		files: map[string]string{
			"proposal.md": "## Why\nCarts are lost.\n## What Changes\n- Keep them.\n## Non-Goals\nWish lists.\n",
			"specs/shop/cart/spec.md": "## Purpose\nHolds goods.\n## added requirements\n### requirement: Keep\nIt SHALL keep.\n" +
				"#### Scenario: Reload\n- **WHEN** reloaded\n- **THEN** it shows:\n  ````\n  ```\n  ### R9 — no\n  ````\n#### Scenario: Bare\n" +
				"## REMOVED Requirements\n- `### Requirement: Expire`\n### Requirement: Nag\n**Reason**: Rude.\n" +
				"## RENAMED Requirements\n- FROM: `### Requirement: Basket`\n- TO: `### Requirement: Cart`\n- FROM: `### Requirement: Lonely`\n",
		},
		found: "[4 requirements 2 scenarios 0 tasks]",
		ids: []string{
			"R1 Keep (shop/cart, added)", "AC1.1 (Scenario: Reload) **WHEN** reloaded **THEN** it shows: ``` ### R9 — no", "AC1.2 (Scenario: Bare)",
			"R2 Expire (shop/cart, removed)", "AC2.1 The behaviour that shop/cart required as “Expire” is removed.",
			"R3 Nag (shop/cart, removed)", "AC3.1 The behaviour that shop/cart required as “Nag” is removed.",
			"R4 Cart (shop/cart, renamed)", "AC4.1 The requirement is renamed. FROM: `### Requirement: Basket` TO: `### Requirement: Cart`",
		},
		remarks: []string{`specs/shop/cart/spec.md:21: not placed: text under "RENAMED Requirements", up to line 21`},
		inSpec:  []string{"It SHALL keep.", "\n\n      ```\n      ### R9 — no\n", "**Reason**: Rude.", "Holds goods.", "## Out of scope\n\nWish lists."},
		inBrief: []string{"## Problem\n\n- Keep them.", "## Motivation\n\nCarts are lost."},
	}, {
		name: "Kiro",
		files: map[string]string{"tasks.md": "- [-] 1. Go\n  - [ ]* 1.1 Maybe\n  - _Requirements: 1.1_\n", "requirements.md": `# Requirements Document
## Introduction
Carts.
## Requirements
### Requirement 1: Keep
**User Story:** As a shopper, I return.
#### Acceptance Criteria
1. WHEN a THEN b
3. WHEN c THEN d
### Anforderung 7
#### Akzeptanzkriterien
1. WENN e DANN f
### Requirement 8
**Acceptance Criteria:**

8.1 WHEN g THEN h
8.2 WHEN i THEN j
### Phase 2
Later.
`},
		found: "[3 requirements 5 criteria 2 tasks]",
		ids: []string{
			"R1 Requirement 1: Keep", "AC1.1 (1.1) WHEN a THEN b", "AC1.2 (1.3) WHEN c THEN d",
			"R2 Anforderung 7", "AC2.1 (7.1) WENN e DANN f",
			"R3 Requirement 8", "AC3.1 (8.1) WHEN g THEN h", "AC3.2 (8.2) WHEN i THEN j",
		},
		remarks: []string{`requirements.md:19: not placed: text under "Phase 2", up to line 19`},
		inBrief: []string{"# Intent Brief: feature\n", "## Problem\n\nCarts.", "As a shopper, I return."},
	}, {
		name: "Kiro bugfix",
		files: map[string]string{"bugfix.md": `# Bugfix Requirements Document
## Bug Analysis
### Current Behavior (Defect)
1.1 WHEN reloaded THEN the cart is lost
### Expected Behavior (Correct)
2.1 WHEN reloaded THEN the cart SHALL stay
2.2 WHEN empty THEN it SHALL
say so
### Unchanged Behavior (Regression Prevention)
- 3.1 WHEN paid THEN it SHALL CONTINUE TO empty
`},
		found: "[2 requirements 3 criteria 0 tasks]",
		ids: []string{
			"R1 Expected Behavior (Correct)", "AC1.1 (2.1) WHEN reloaded THEN the cart SHALL stay", "AC1.2 (2.2) WHEN empty THEN it SHALL say so",
			"R2 Unchanged Behavior (Regression Prevention)", "AC2.1 (3.1) WHEN paid THEN it SHALL CONTINUE TO empty",
		},
		inBrief: []string{"1.1 WHEN reloaded THEN the cart is lost"},
	}}...)
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			result := imported(t, e.files, template.Set{})
			if got := fmt.Sprint(result.Found); got != e.found {
				t.Errorf("found %s", got)
			}
			if c, r := result.Criteria, result.Requirements; c.Found-c.Placed != e.missed || r.Found-r.Placed > e.missed {
				t.Errorf("requirements %+v, criteria %+v", r, c)
			}
			spec := artifact.ParseSpec(result.Files[template.Spec])
			var ids, remarks []string
			for _, r := range spec.Requirements {
				ids = append(ids, r.ID+" "+r.Name)
				for _, c := range spec.Criteria {
					if c.Requirement == r.ID {
						ids = append(ids, c.ID+" "+c.Statement)
					}
				}
			}
			if !slices.Equal(ids, e.ids) {
				t.Errorf("ids:\n%s", strings.Join(ids, "\n"))
			}
			for _, r := range result.Remarks {
				remarks = append(remarks, fmt.Sprintf("%s:%d: %s", r.File, r.Line, r.What))
			}
			if !slices.Equal(remarks, e.remarks) {
				t.Errorf("remarks:\n%s", strings.Join(remarks, "\n"))
			}
			for text, wants := range map[string][]string{string(result.Files[template.Spec]): e.inSpec, string(result.Brief): e.inBrief} {
				for _, want := range wants {
					if !strings.Contains(text, want) {
						t.Errorf("%q is not in:\n%s", want, text)
					}
				}
			}

			windows := map[string]string{}
			for name, text := range e.files {
				windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			if got := imported(t, windows, template.Set{}).Files[template.Spec]; !slices.Equal(got, result.Files[template.Spec]) {
				t.Errorf("with a BOM and CRLF:\n%s", got)
			}
		})
	}
}

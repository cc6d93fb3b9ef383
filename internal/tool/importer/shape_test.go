package importer

// examplesByShape have none of the headings of today's English templates.
func examplesByShape() []example {
	return []example{{
		name: "Spec Kit's earlier template",
		files: map[string]string{"spec.md": `# Feature Specification: Lockers
## ⚡ Quick Guidelines
### For AI Generation
1. **Doubts**: write [NEEDS CLARIFICATION: what is unclear] beside each
## User Scenarios & Testing *(mandatory)*
### Primary User Story
A courier leaves a parcel.
### Acceptance Scenarios
1. **Given** a free door, **When** scanned, **Then** it opens
2. A full wall says so

#### Wrong code
- **Given** three tries
- **When** a fourth fails
- **Then** the door locks
- **And** staff are told

**Power cut**

**Given** no power
**Then** doors stay shut

| Given | Then |
|---|---|
| frost | it heats |
### Edge Cases
- What if two arrive? [NEEDS CLARIFICATION]
- Given a jam, when pushed, then it rings
## Requirements
- **FR-001**: Codes MUST last [NEEDS CLARIFICATION] days

*Example of marking unclear requirements:*
- **FR-006**: System MUST retain user data for [NEEDS CLARIFICATION: retention period not specified]

| ID | Need |
|---|---|
| FR-UI-002 | Big keys |
## Clarifications
All [NEEDS CLARIFICATION] tags were discussed.
- [x] Size [NEEDS CLARIFICATION: which?]
## Assumptions
- **Given** rain, **Then** a roof
## Review & Acceptance Checklist
- [ ] No [NEEDS CLARIFICATION] is left
`},
		found: "[2 requirements 6 scenarios 1 user story 0 success criteria 0 tasks]",
		ids: []string{
			"R1 Acceptance scenarios",
			"AC1.1 (scenario 1) **Given** a free door, **When** scanned, **Then** it opens",
			"AC1.2 (scenario 2) A full wall says so",
			"AC1.3 (scenario 3, Wrong code) **Given** three tries **When** a fourth fails **Then** the door locks **And** staff are told",
			"AC1.4 (scenario 4, Wrong code) **Power cut** **Given** no power **Then** doors stay shut",
			"AC1.5 (scenario 5, Wrong code) Given: frost; Then: it heats",
			"AC1.6 (scenario 6, Edge Cases) Given a jam, when pushed, then it rings",
			"R2 FR-001", "AC2.1 (FR-001) Codes MUST last [NEEDS CLARIFICATION] days",
			"R3 FR-UI-002", "AC3.1 (FR-UI-002) Need: Big keys",
		},
		missed: 1,
		remarks: []string{
			`spec.md:2: not placed: the template's section "⚡ Quick Guidelines"`,
			`spec.md:27: open question: What if two arrive? [NEEDS CLARIFICATION]`,
			`spec.md:30: open question: **FR-001**: Codes MUST last [NEEDS CLARIFICATION] days`,
			`spec.md:32: not placed: text under "Requirements", up to line 32`,
			`spec.md:33: not placed: the template's example of a requirement`,
			`spec.md:42: a scenario stands under "Assumptions", so it became no criterion`,
			`spec.md:43: not placed: the template's section "Review & Acceptance Checklist"`,
		},
		inSpec:  []string{"### R1 — Acceptance scenarios\n\nA courier leaves a parcel.", "## Edge cases\n\n- What if two arrive?"},
		inBrief: []string{"## Motivation\n\nA courier leaves a parcel."},
	}, {
		name: "Spec Kit in Japanese",
		files: map[string]string{"spec.md": `# 機能仕様書：ロッカー
## ユーザーシナリオとテスト *(必須)*
### ユーザーストーリー1 - 受け取る（優先度：P1）
荷物を受け取る。

**受け入れシナリオ**：
1. **前提**荷物がある、**操作**番号を入れる、**結果**扉が開く
2. 番号が違えば開かない
### エッジケース
- 停電したら？[要明確化：電池はあるか]
## 要件
- **FR-001**：扉は閉まること
`},
		found: "[1 requirement 2 scenarios 1 user story 0 success criteria 0 tasks]",
		ids: []string{
			"R1 ユーザーストーリー1 - 受け取る（優先度：P1）",
			"AC1.1 (US1 scenario 1) **前提**荷物がある、**操作**番号を入れる、**結果**扉が開く", "AC1.2 (US1 scenario 2) 番号が違えば開かない",
			"R2 FR-001", "AC2.1 (FR-001) 扉は閉まること",
		},
		remarks: []string{"spec.md:10: open question: 電池はあるか"},
		inSpec:  []string{"# Specification: ロッカー\n", "## Edge cases\n\n- 停電したら？"},
	}, {
		name: "Spec Kit's earlier template in Chinese",
		files: map[string]string{"spec.md": `# 功能规格：储物柜
## 用户场景与测试
### 主要用户故事
快递员放入包裹。
### 使用情形
1. 假设有空柜，当扫码时，那么柜门打开
2. 柜满时显示提示
## 需求
### 功能需求
1. 系统必须记录时间
`},
		found: "[1 requirement 2 scenarios 1 user story 0 success criteria 0 tasks]",
		ids: []string{
			"R1 Acceptance scenarios", "AC1.1 (scenario 1, 使用情形) 假设有空柜，当扫码时，那么柜门打开", "AC1.2 (scenario 2, 使用情形) 柜满时显示提示",
			"R2 Functional requirement 1", "AC2.1 系统必须记录时间",
		},
		inBrief: []string{"快递员放入包裹。"},
	}, {
		name: "Spec Kit in a language with no known word",
		files: map[string]string{"spec.md": `# Specyfikacja: Szafki
### Historia użytkownika 2 - Odbiór (Priorytet: P1)
Kroki:
1. Podejdź

Scenariusze:
1. **Mając** paczkę, **Gdy** wpiszę kod, **Wtedy** drzwi się otworzą
### Encje
- **Paczka**: ma **kod** i **wagę**
`},
		found:   "[0 requirements 1 scenario 1 user story 0 success criteria 0 tasks]",
		ids:     []string{"R1 Historia użytkownika 2 - Odbiór (Priorytet: P1)", "AC1.1 (US2 scenario 1) **Mając** paczkę, **Gdy** wpiszę kod, **Wtedy** drzwi się otworzą"},
		remarks: []string{`spec.md:9: not placed: text under "Encje", up to line 9`},
	}, {
		name: "Kiro, with background lists and groups",
		files: map[string]string{"requirements.md": `# Requirements Document
## Step 1 aims
1. Stay small
## Phase 1
### Requirement 1
Why:
1. Parcels get lost

#### 受け入れ基準
1. WHEN a THEN b
#### Requirement 1.5
1. WHEN c THEN d
### Speed
**Acceptance Criteria**
- Opens in a second
`},
		found: "[3 requirements 3 criteria 0 tasks]",
		ids: []string{
			"R1 Requirement 1", "AC1.1 (1.1) WHEN a THEN b", "R2 Requirement 1.5", "AC2.1 (1.5.1) WHEN c THEN d",
			"R3 Speed", "AC3.1 (Speed, 1) Opens in a second",
		},
		remarks: []string{`requirements.md:3: not placed: text under "Step 1 aims", up to line 3`},
		inSpec:  []string{"1. Parcels get lost"},
	}, {
		name:    "Kiro in a language with no known word",
		files:   map[string]string{"requirements.md": "## Etap 1\n1. Raz\n2. Dwa\n## Wymaganie 1\n### Kryteria\n1. GDY a TO b\n"},
		found:   "[1 requirement 1 criterion 0 tasks]",
		ids:     []string{"R1 Wymaganie 1", "AC1.1 (1.1) GDY a TO b"},
		remarks: []string{`requirements.md:2: not placed: text under "Etap 1", up to line 3`},
	}}
}

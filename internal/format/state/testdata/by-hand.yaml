# Kept by hand, in every layout that a person or a formatter leaves behind.
run: 2026
branch: run/2026
phase: implement      # where the run stands
paused_reason:
profile: standard
ticket: {system: desk, id: 41}   # not one of ours

budget:
  cost_limit_usd: 12.50
  cost_spent_usd: 1.25
  ledger:   # one entry a job
    - imported from a spreadsheet
    - {at: 2026-03-01, role: analyst, task: null, round: first,
       tokens_in: many, cost_usd: 1.25}  # rounded
    - at: 2026-03-02T10:00:00.000Z
      role: implementer
      task: 01
      round: 1
      cost_usd: null   # still running
      region: north

gates:
  G0:
    {
      approved: true,
      by: yes,
      at: 2026-03-01,
      notes: "two lines
        folded into one"
    }
  G1:
    approved: true
    by: Tester   # the owner
    notes: |
      # not a comment
      second line
  G2: {approved: false, by: null, at: null, notes: null}
  review: {anything: goes}

tasks:
  [
    { id: 01, status: in-review, review_rounds: 1, colour: red }, # first
    { id: 02-docs, status: waiting }
  ]

escalations: []   # none yet
# The end.

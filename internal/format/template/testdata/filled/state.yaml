run: accents
branch: run/accents
phase: spec
profile: full
paused_reason: null
budget:
  cost_limit_usd: 20
  cost_spent_usd: 0
  ledger: []
gates:
  G0: {approved: false, by: null, at: null, notes: null}
  G1: {approved: false, by: null, at: null, notes: null}
  G2: {approved: false, by: null, at: null, notes: null}
  G3: {approved: false, by: null, at: null, notes: null}
tasks: []
escalations: []

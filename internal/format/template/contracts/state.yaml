# The state of one run. People write it through commands such as approve and
# resolve, and the engine keeps the books. No agent may change it. Comments and
# unknown keys survive every write.

run: <slug>
branch: run/<slug>

# spec, plan, implement, integrate, release, done, paused or closed. A closed run
# also has closure: {as, by, at, reason}.
phase: <phase>

# patch has gates G1 and G2, standard G0 to G2, and full G0 to G3.
profile: <profile>

# Why the run waits, while its phase is paused.
paused_reason: null

budget:
  cost_limit_usd: 20
  cost_spent_usd: 0 # the sum of the ledger
  ledger: [] # one entry for each agent job, never removed

# Only a person decides a gate. With approved false, it is undecided while by is
# null, and declined once by is set. A decision adds packet, the digest of what
# was shown.
gates:
  G0: {approved: false, by: null, at: null, notes: null}
  G1: {approved: false, by: null, at: null, notes: null}
  G2: {approved: false, by: null, at: null, notes: null}
  G3: {approved: false, by: null, at: null, notes: null}

# {id, status, review_rounds} for each work item.
tasks: []

# {at, from_role, reason, resolved} for each question put to a person. They are
# addressed by index, from 0, and never removed.
escalations: []

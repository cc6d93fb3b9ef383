# Every key of the manifest, none at its default.
runner: mine
roles:
  analyst: &cheap {runner: claude, model: small, task: drafting, instructions: docs/agents.md}
  architect: *cheap
  implementer: *cheap
  reviewer: {runner: codex, model: large, task: ci_debugging, instructions: docs/review.md}
  verifier: *cheap
  ops: *cheap
  historian: *cheap
  integrator: *cheap
runners:
  mine: {command: [/opt/agent, --quiet]}
  theirs: {acp: [goose, acp]}
copy: [.env, node_modules/]
setup: npm ci
test: npm test
billing: subscription
budget_usd: 12.5
daily_budget_usd: 100
budget_jobs: 10
daily_jobs: 50
jobs: 4
timeout: 1h30m
check_timeout: 90s
backoff: 2s
approvers:
  - name: Tester
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    gates: [G2, G3]
sandbox: bubblewrap
readability: strict
push: true
runs_dir: work/runs
branch_prefix: stile/
schedules:
  historian: {every: 7d, cost_limit_usd: 1.5, enabled: false}
  repair: {every: 12h, cost_limit_usd: 0.5, enabled: false}
register:
  surfaces: {forge: docs, docs: social, agent: docs, context: internal, mcp: docs, hooks: docs, prompts: docs, ledger: docs}
  tasks:
    ci_debugging: {register: internal, max_tokens: 512}
  evidence: {inline_max_lines: 20, inline_max_tokens: 400}
  conventions: {social: Link the change., docs: British spelling., internal: Paths from the top.}
  sources: []
routing:
  version: 1
  tiers:
    midweight:
      description: Everyday work.
      target_tasks: [ci_debugging, drafting]
      fallback_tier: nano
      models:
        - id: large
          family: openai
          runner: codex
          cost_per_m_in: 2
          cost_per_m_cached: 0.5
          cost_per_m_out: 8
          rpm_limit: 100
          tpm_limit: 50000
          capabilities: [tools]
  governance: {exhaustion_threshold_percent: 90, orthogonal_audit_required: false, max_concurrent_same_model: 3}
repair:
  test: go test -json ./...
  report: out/junit.xml
  allowed_files: [internal/]
  task: drafting
  max_cost_usd: 0.25
  max_patch_bytes: 2048
  provider:
    base_url: https://models.example.test/v1/
    model: large
    token_env: REPAIR_TOKEN
    token_command: [pass, show, repair]
    token_command_sha256: abcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcdefabcd
    max_output_tokens: 1024
    max_input_bytes: 4096
    timeout: 30s
test_report: out/*.xml
notify: ./ping
notify_webhook_env: CHAT_URL
land: {record: branch}

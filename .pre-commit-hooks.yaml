- id: stile-check
  name: stile check
  description: Check the artifacts of runs. With args [--fix], repair each slip that has one meaning.
  language: golang
  minimum_pre_commit_version: "3.2.0"
  entry: stile check
  files: (^|/)runs/[^/]+/((intent-brief|spec|plan|review-[0-9][^/]*|verification-report|release-plan|docs-delta|integration-profile)\.md|(state|acceptance|tasks/.+)\.yaml)$
  stages: [pre-commit]

- id: stile-commit-msg
  name: stile commit grammar
  description: Hold a commit that changes a run's state.yaml to the commit grammar.
  language: golang
  minimum_pre_commit_version: "3.2.0"
  entry: stile hook commit-msg
  stages: [commit-msg]

- id: stile-audit
  name: stile audit
  description: Verify the files generated from AGENTS.md, and the constraints of decision records.
  language: golang
  minimum_pre_commit_version: "3.2.0"
  entry: stile audit
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: stile-agents
  name: stile sub-agents
  description: Verify the sub-agent files that "stile init --agents" writes.
  language: golang
  minimum_pre_commit_version: "3.2.0"
  entry: stile init --agents --verify
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

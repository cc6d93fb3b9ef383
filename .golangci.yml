version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Printing to a stream has no one to report a failure to.
      - linters: [errcheck]
        text: fmt\.Fprint
  settings:
    depguard:
      # Imports point down the layers of docs/architecture.md, or sideways.
      rules:
        formats:
          files:
            - "!$test"
            - "${base-path}/agc/**"
            - "${base-path}/aac/**"
            - "${base-path}/terse/**"
            - "${base-path}/internal/template/**"
            - "${base-path}/internal/artifact/**"
            - "${base-path}/internal/state/**"
            - "${base-path}/internal/evidence/**"
            - "${base-path}/internal/render/**"
            - "${base-path}/internal/markdown/**"
            - "${base-path}/internal/textfile/**"
            - "${base-path}/internal/yamldoc/**"
            - "${base-path}/internal/surface/**"
            - "${base-path}/internal/fault/**"
            - "${base-path}/internal/jsondoc/**"
          deny:
            - {pkg: os/exec, desc: formats start no processes}
            - {pkg: github.com/stile/stile/internal/record, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/job, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/runner, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/workspace, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/proc, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/manifest, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/git, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/snapshot, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/next, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/check, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/acceptance, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/trust, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/brief, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/engine, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/decision, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/view, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/setup, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/repair, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/agentctx, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/importer, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/verify, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/cli, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/web, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/mcp, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/hook, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/fleet, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/demo, desc: a higher layer}
        world:
          files:
            - "!$test"
            - "${base-path}/internal/record/**"
            - "${base-path}/internal/job/**"
            - "${base-path}/internal/runner/**"
            - "${base-path}/internal/workspace/**"
            - "${base-path}/internal/proc/**"
            - "${base-path}/internal/manifest/**"
            - "${base-path}/internal/git/**"
          deny:
            - {pkg: github.com/stile/stile/internal/snapshot, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/next, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/check, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/acceptance, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/trust, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/brief, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/engine, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/decision, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/view, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/setup, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/repair, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/agentctx, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/importer, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/verify, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/cli, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/web, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/mcp, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/hook, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/fleet, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/demo, desc: a higher layer}
        rules:
          files:
            - "!$test"
            - "${base-path}/internal/snapshot/**"
            - "${base-path}/internal/next/**"
            - "${base-path}/internal/check/**"
            - "${base-path}/internal/acceptance/**"
            - "${base-path}/internal/trust/**"
            - "${base-path}/internal/brief/**"
          deny:
            - {pkg: github.com/stile/stile/internal/engine, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/decision, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/view, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/setup, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/repair, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/agentctx, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/importer, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/verify, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/cli, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/web, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/mcp, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/hook, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/fleet, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/demo, desc: a higher layer}
        work:
          files:
            - "!$test"
            - "${base-path}/internal/engine/**"
            - "${base-path}/internal/decision/**"
            - "${base-path}/internal/view/**"
            - "${base-path}/internal/setup/**"
            - "${base-path}/internal/repair/**"
            - "${base-path}/internal/agentctx/**"
            - "${base-path}/internal/importer/**"
            - "${base-path}/internal/verify/**"
          deny:
            - {pkg: github.com/stile/stile/internal/cli, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/web, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/mcp, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/hook, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/fleet, desc: a higher layer}
            - {pkg: github.com/stile/stile/internal/demo, desc: a higher layer}
        engine:
          files: ["!$test", "${base-path}/internal/engine/**"]
          deny:
            - {pkg: github.com/stile/stile/internal/decision, desc: only people decide}
        temporal:
          files: ["$all", "!${base-path}/internal/fleet/**", "!${base-path}/cmd/stile-fleet/**"]
          deny:
            - {pkg: go.temporal.io, desc: only stile-fleet links Temporal}
            - {pkg: github.com/stile/stile/internal/fleet, desc: only stile-fleet links Temporal}

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/stile/stile]

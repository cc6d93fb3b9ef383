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
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/{agc,aac,terse}/**"
            - "${base-path}/internal/{template,artifact,state,evidence,render,markdown,prose,textfile,yamldoc,jsondoc,surface,fault}/**"
          deny:
            - {pkg: os/exec, desc: formats start no processes}
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/template$
            - github.com/stile/stile/internal/artifact$
            - github.com/stile/stile/internal/state$
            - github.com/stile/stile/internal/evidence$
            - github.com/stile/stile/internal/render$
            - github.com/stile/stile/internal/markdown$
            - github.com/stile/stile/internal/prose$
            - github.com/stile/stile/internal/textfile$
            - github.com/stile/stile/internal/yamldoc$
            - github.com/stile/stile/internal/jsondoc$
            - github.com/stile/stile/internal/surface$
            - github.com/stile/stile/internal/fault$
        world:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/{record,job,runner,workspace,proc,manifest,git}/**"
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/template$
            - github.com/stile/stile/internal/artifact$
            - github.com/stile/stile/internal/state$
            - github.com/stile/stile/internal/evidence$
            - github.com/stile/stile/internal/render$
            - github.com/stile/stile/internal/markdown$
            - github.com/stile/stile/internal/prose$
            - github.com/stile/stile/internal/textfile$
            - github.com/stile/stile/internal/yamldoc$
            - github.com/stile/stile/internal/jsondoc$
            - github.com/stile/stile/internal/surface$
            - github.com/stile/stile/internal/fault$
            - github.com/stile/stile/internal/record$
            - github.com/stile/stile/internal/job$
            - github.com/stile/stile/internal/runner$
            - github.com/stile/stile/internal/workspace$
            - github.com/stile/stile/internal/proc$
            - github.com/stile/stile/internal/manifest$
            - github.com/stile/stile/internal/git$
        rules:
          list-mode: lax
          files:
            - "!$test"
            - "${base-path}/internal/{snapshot,next,check,acceptance,trust,brief}/**"
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/template$
            - github.com/stile/stile/internal/artifact$
            - github.com/stile/stile/internal/state$
            - github.com/stile/stile/internal/evidence$
            - github.com/stile/stile/internal/render$
            - github.com/stile/stile/internal/markdown$
            - github.com/stile/stile/internal/prose$
            - github.com/stile/stile/internal/textfile$
            - github.com/stile/stile/internal/yamldoc$
            - github.com/stile/stile/internal/jsondoc$
            - github.com/stile/stile/internal/surface$
            - github.com/stile/stile/internal/fault$
            - github.com/stile/stile/internal/record$
            - github.com/stile/stile/internal/job$
            - github.com/stile/stile/internal/runner$
            - github.com/stile/stile/internal/workspace$
            - github.com/stile/stile/internal/proc$
            - github.com/stile/stile/internal/manifest$
            - github.com/stile/stile/internal/git$
            - github.com/stile/stile/internal/snapshot$
            - github.com/stile/stile/internal/next$
            - github.com/stile/stile/internal/check$
            - github.com/stile/stile/internal/acceptance$
            - github.com/stile/stile/internal/trust$
            - github.com/stile/stile/internal/brief$
        work:
          files:
            - "!$test"
            - "${base-path}/internal/{engine,decision,view,verify,sweep,forge,accept,checkpath,setup,repair,agentctx,importer}/**"
          deny:
            - {pkg: github.com/stile/stile/internal/cli, desc: a front end}
            - {pkg: github.com/stile/stile/internal/console, desc: a front end}
            - {pkg: github.com/stile/stile/internal/web, desc: a front end}
            - {pkg: github.com/stile/stile/internal/mcp, desc: a front end}
            - {pkg: github.com/stile/stile/internal/hook, desc: a front end}
            - {pkg: github.com/stile/stile/internal/fleet, desc: a front end}
            - {pkg: github.com/stile/stile/internal/demo, desc: a front end}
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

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
      # A folder of internal/ imports only itself and the layers below it.
      rules:
        fault:
          files: ["!$test", "${base-path}/internal/fault/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
            - {pkg: os/exec, desc: only host and the layers above it start processes}
          allow:
            - github.com/stile/stile/internal/fault
        text:
          files: ["!$test", "${base-path}/internal/text/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
            - {pkg: os/exec, desc: only host and the layers above it start processes}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
        format:
          files: ["!$test", "${base-path}/internal/format/**", "${base-path}/{agc,aac,terse}/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
            - {pkg: os/exec, desc: only host and the layers above it start processes}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
            - github.com/stile/stile/internal/format
        host:
          files: ["!$test", "${base-path}/internal/host/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
            - github.com/stile/stile/internal/format
            - github.com/stile/stile/internal/host
        run:
          files: ["!$test", "${base-path}/internal/run/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
            - github.com/stile/stile/internal/format
            - github.com/stile/stile/internal/host
            - github.com/stile/stile/internal/run
        tool:
          files: ["!$test", "${base-path}/internal/tool/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
            - github.com/stile/stile/internal/format
            - github.com/stile/stile/internal/host
            - github.com/stile/stile/internal/run
            - github.com/stile/stile/internal/tool
        ui:
          files: ["!$test", "${base-path}/internal/ui/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/stile/stile/internal/, desc: not in this layer or one below it}
          allow:
            - github.com/stile/stile/internal/fault
            - github.com/stile/stile/internal/text
            - github.com/stile/stile/internal/format
            - github.com/stile/stile/internal/host
            - github.com/stile/stile/internal/run
            - github.com/stile/stile/internal/tool
            - github.com/stile/stile/internal/ui
        dev:
          files: ["!$test", "!${base-path}/internal/dev/**"]
          deny:
            - {pkg: github.com/stile/stile/internal/dev, desc: only tests and tools for maintainers use it}
        engine:
          files: ["!$test", "${base-path}/internal/run/engine/**"]
          deny:
            - {pkg: github.com/stile/stile/internal/run/decision, desc: only people decide}
        temporal:
          files: ["$all", "!${base-path}/internal/ui/fleet/**", "!${base-path}/cmd/stile-fleet/**"]
          deny:
            - {pkg: go.temporal.io, desc: only stile-fleet links Temporal}
            - {pkg: github.com/stile/stile/internal/ui/fleet, desc: only stile-fleet links Temporal}

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/stile/stile]

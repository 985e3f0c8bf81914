version: "2"
run:
  build-tags: [acceptance, firefox]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - lll
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    # Imports run one way, as docs/architecture.md lays out. Each rule lists all of the project that a layer may import.
    depguard:
      rules:
        fmps:
          list-mode: lax
          files: ["**/pkg/fmps/**", "!$test"]
          deny: &project
            - { pkg: github.com/fmps/fmps, desc: it is not among the layers below this one }
          allow:
            - github.com/fmps/fmps/internal/train
            - github.com/fmps/fmps/internal/condition
            - github.com/fmps/fmps/internal/sampler
            - github.com/fmps/fmps/internal/model
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/device
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/internal/noise
            - github.com/fmps/fmps/internal/limit
            - github.com/fmps/fmps/pkg/graph
        train:
          list-mode: lax
          files: ["**/internal/train/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/model
            - github.com/fmps/fmps/internal/format
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/device
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/internal/noise
            - github.com/fmps/fmps/pkg/graph
        condition:
          list-mode: lax
          files: ["**/internal/condition/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/sampler
            - github.com/fmps/fmps/internal/model
            - github.com/fmps/fmps/internal/diagnose
            - github.com/fmps/fmps/internal/exemplar
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/internal/filter
            - github.com/fmps/fmps/internal/limit
            - github.com/fmps/fmps/pkg/graph
        sampler:
          list-mode: lax
          files: ["**/internal/sampler/**", "!$test"]
          deny:
            - { pkg: github.com/fmps/fmps, desc: it is not among the layers below this one }
            - { pkg: image, desc: a sampler knows no pictures }
          allow:
            - github.com/fmps/fmps/internal/model/manifest
            - github.com/fmps/fmps/internal/filter
            - github.com/fmps/fmps/pkg/graph
        model:
          list-mode: lax
          files: ["**/internal/model/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/model
            - github.com/fmps/fmps/internal/format
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/device
            - github.com/fmps/fmps/internal/compile
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/internal/noise
            - github.com/fmps/fmps/internal/filter
            - github.com/fmps/fmps/internal/limit
            - github.com/fmps/fmps/pkg/graph
        imagefile:
          list-mode: lax
          files: ["**/pkg/imagefile/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/format
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/disk
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/pkg/graph
        raster:
          list-mode: lax
          files: ["**/internal/raster/**", "**/internal/diagnose/**", "**/internal/exemplar/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/raster
            - github.com/fmps/fmps/internal/filter
        device:
          list-mode: lax
          files: ["**/internal/device/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/compile
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/internal/web/jsdata
            - github.com/fmps/fmps/internal/web/promise
            - github.com/fmps/fmps/pkg/graph
        compile:
          list-mode: lax
          files: ["**/internal/compile/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/compile
            - github.com/fmps/fmps/internal/interp
            - github.com/fmps/fmps/pkg/graph
            - github.com/fmps/fmps/shaders
        on-graph:
          list-mode: lax
          files: ["**/internal/interp/**", "**/internal/noise/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/pkg/graph
        leaves:
          list-mode: lax
          files: ["**/pkg/graph/**", "**/shaders/**", "**/internal/filter/**", "**/internal/limit/**", "**/internal/disk/**", "**/internal/web/jsdata/**", "**/internal/web/promise/**", "!$test"]
          deny: *project
          allow:
            - github.com/fmps/fmps/internal/filter
        testkit:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/testkit/**", "!**/bench/**"]
          deny:
            - { pkg: github.com/fmps/fmps/internal/testkit, desc: it is for tests and the benchmark }
    lll:
      tab-width: 1
    thelper:
      test: { begin: false }
  exclusions:
    rules:
      - { linters: [lll], source: '`.*(help|default):"' } # A struct's tag cannot be wrapped.
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"

run:
  build-tags: [platforms, realservers, released, slow, soak]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions: # These return their receiver, for chaining.
        - (*mcp-cli/internal/fault.Error).Detail
        - (*mcp-cli/internal/fault.Error).Suggest
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable:
        - float-compare # a sort moves floats without rounding them, so tests compare exactly
        - require-error # tests go on after an expected error, to check what it left behind
  exclusions:
    presets:
      - std-error-handling # Close, Flush, os.Remove and printing
    rules:
      - path: tools/gen-simd/ # avo's generators read as assembly only with dot imports
        text: dot-imports

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

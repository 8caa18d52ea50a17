version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocritic:
      # It fires on the code that cgo generates.
      disabled-checks: [dupSubExpr]
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    presets: [comments, std-error-handling]
formatters:
  enable: [gofmt]

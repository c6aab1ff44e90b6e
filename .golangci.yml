version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, rowserrcheck, sqlclosecheck, unconvert, usestdlibvars, usetesting, wastedassign]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    revive:
      enable-default-rules: true
      rules:
        # diag.Text is a message first and an error second.
        - {name: error-return, disabled: true}
        - {name: error-naming, disabled: true}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

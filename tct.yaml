# Paths are relative to this file. docs/configuration.md lists every key.
tools:
  - examples/tools
suites:
  - examples/suites

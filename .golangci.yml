version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Ginkgo and Gomega are written to be dot-imported.
      - {path: _test\.go, text: dot.imports}
formatters:
  enable: [gofmt]

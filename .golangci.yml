version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard: # the rules of docs/architecture.md
      rules:
        light: # every notebook cell links these
          files: ["!$test", "!**/cmd/**", "!**/beam/**", "!**/table/*/**", "!**/theory/**", "!**/internal/lab/**", "!**/internal/browsertest/**"]
          deny:
            - { pkg: github.com/apache, desc: it doubles the time of a cell }
            - { pkg: github.com/parquet-go, desc: it doubles the time of a cell }
            - { pkg: github.com/xuri, desc: it doubles the time of a cell }
            - { pkg: github.com/tds-learning/tds/tdsnb/table/parquet, desc: users choose their formats }
            - { pkg: github.com/tds-learning/tds/tdsnb/table/xlsx, desc: users choose their formats }
            - { pkg: github.com/tds-learning/tds/tdsnb/theory, desc: the practical test does not rest on it }
        verbs: # no statistics, wording or file format
          files: ["**/tdsnb/*.go", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: gonum.org, desc: statistics belong in a step of the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/stats, desc: statistics belong in a step of the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/words, desc: wording belongs in present }
            - { pkg: github.com/fxamacker, desc: formats belong in modelfile }
        tools:
          files: ["!$test", "**/internal/adam/*.go", "**/internal/boost/*.go", "**/internal/calendar/*.go", "**/internal/metric/*.go", "**/internal/dense/*.go", "**/internal/linalg/*.go", "**/internal/moments/*.go", "**/internal/nearest/*.go", "**/internal/parallel/*.go", "**/internal/sample/*.go", "**/internal/stats/*.go", "**/internal/words/*.go", "**/kernel/*.go", "**/table/*.go", "**/chart/*.go"]
          deny:
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/encode, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/holdout, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/regress, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/risk, desc: it comes later in the flow }
        fitting:
          files: ["!$test", "**/internal/encode/*.go", "**/internal/holdout/*.go", "**/internal/regress/*.go"]
          deny:
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/risk, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/sample, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/pass, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/chart, desc: it comes later in the flow }
        measuring:
          files: ["!$test", "**/internal/spectral/*.go", "**/internal/risk/*.go", "**/internal/veto/*.go", "**/internal/audit/*.go"]
          deny:
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/ceiling, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/present, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/chart, desc: it comes later in the flow }
        judging:
          files: ["!$test", "**/internal/sheet/*.go", "**/internal/ceiling/*.go", "**/internal/model/*.go", "**/internal/learn/*.go", "**/internal/modelfile/*.go", "**/internal/pass/*.go", "**/internal/explain/*.go"]
          deny:
            - { pkg: github.com/tds-learning/tds/tdsnb/internal/present, desc: it comes later in the flow }
            - { pkg: github.com/tds-learning/tds/tdsnb/chart, desc: it comes later in the flow }
    misspell:
      mode: restricted
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - goimports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

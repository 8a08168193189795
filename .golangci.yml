version: "2"
run:
  tests: true
  build-tags: [clients, browser]
linters:
  default: none
  enable:
    - errcheck
    - govet
    - ineffassign
    - staticcheck
    - unused
    - errorlint # errors stay matchable through wrapping
    - bodyclose
    - copyloopvar
    - unconvert
    - misspell
    - nolintlint
    - depguard # imports point one way; see docs/architecture.md
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        go-git-stays-in-store:
          files: ["$all", "!**/store/*.go"]
          deny:
            - {pkg: github.com/go-git, desc: only store reads git objects}
        git-stays-in-store-and-project:
          files: ["$all", "!$test", "!**/store/*.go", "!**/internal/project/*.go", "!**/internal/cli/demo/*.go"]
          deny:
            - {pkg: gitmem/internal/gitcmd, desc: only store and project run git}
        front-ends-are-imported-by-cmd:
          files: ["$all", "!$test", "!**/cmd/gitmem/*.go", "!**/internal/cli/demo/*.go"]
          deny:
            - {pkg: gitmem/hooks, desc: features sit below the front ends}
            - {pkg: gitmem/internal/mcp, desc: features sit below the front ends}
            - {pkg: gitmem/internal/web, desc: features sit below the front ends}
        core-knows-no-features:
          files: ["**/store/*.go", "**/rules/*.go", "**/internal/search/index/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: gitmem, desc: "store, rules and index import only the leaf packages"}
          allow:
            - gitmem/internal/text/dedupe
            - gitmem/internal/fsutil
            - gitmem/internal/gitcmd
            - gitmem/internal/glob
            - gitmem/internal/lesson
            - gitmem/internal/upkeep/quarterly
            - gitmem/internal/secret
            - gitmem/internal/text/suggest
            - gitmem/internal/text/textdiff
            - gitmem/internal/search/words
        lesson-is-a-leaf:
          files: ["**/internal/lesson/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: gitmem, desc: lesson is pure}
          allow:
            - gitmem/internal/text/dedupe
            - gitmem/internal/glob
            - gitmem/internal/text/textdiff
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

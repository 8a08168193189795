version: "2"
run:
  tests: true
  build-tags: [clients, browser, model]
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
        front-ends-are-imported-by-cmd:
          files: ["$all", "!$test", "!**/cmd/gitmem/*.go"]
          deny:
            - {pkg: gitmem/hooks, desc: features sit below the front ends}
            - {pkg: gitmem/internal/mcp, desc: features sit below the front ends}
            - {pkg: gitmem/internal/web, desc: features sit below the front ends}
        operations-know-no-features:
          files: ["**/internal/memory/**/*.go", "**/internal/memory/*.go", "**/internal/search/**/*.go", "**/internal/search/*.go", "!$test"]
          deny:
            - {pkg: gitmem/internal/recall, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/client, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/client/setup, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/upkeep$, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/importer, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/rulecheck, desc: search and memory sit below the features}
            - {pkg: gitmem/internal/chats, desc: search and memory sit below the features}
        core-knows-no-features:
          files: ["**/store/*.go", "**/rules/*.go", "**/internal/index/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: gitmem, desc: "store, rules and index import only the leaf packages"}
          allow:
            - gitmem/internal/fsutil
            - gitmem/internal/git
            - gitmem/internal/glob
            - gitmem/internal/lesson
            - gitmem/internal/local
            - gitmem/internal/markdown
            - gitmem/internal/secret
            - gitmem/internal/privacy
            - gitmem/internal/shell
            - gitmem/internal/textutil
            - gitmem/internal/index/words
            - gitmem/internal/index/cue
        lesson-is-a-leaf:
          files: ["**/internal/lesson/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: gitmem, desc: lesson is pure}
          allow:
            - gitmem/internal/glob
            - gitmem/internal/markdown
            - gitmem/internal/textutil
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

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
        # One rule for each layer of docs/architecture.md: only that layer and those above may import it.
        # A package that no rule names is a leaf.
        front-ends:
          files:
            - $all
            - "!$test"
            - "!**/cmd/gitmem/**"
          deny:
            - {pkg: gitmem/hooks, desc: imports point down}
            - {pkg: gitmem/internal/mcp, desc: imports point down}
            - {pkg: gitmem/internal/web, desc: imports point down}
        workflows:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
          deny:
            - {pkg: gitmem/internal/client/setup, desc: imports point down}
            - {pkg: gitmem/internal/importer, desc: imports point down}
            - {pkg: gitmem/internal/recall/ask, desc: imports point down}
            - {pkg: gitmem/internal/rulecheck, desc: imports point down}
            - {pkg: gitmem/internal/upkeep, desc: imports point down}
        features:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
            - "!**/internal/{chats,client,graph,recall,session}/**"
          deny:
            - {pkg: gitmem/internal/chats, desc: imports point down}
            - {pkg: gitmem/internal/client, desc: imports point down}
            - {pkg: gitmem/internal/graph, desc: imports point down}
            - {pkg: gitmem/internal/recall, desc: imports point down}
            - {pkg: gitmem/internal/session, desc: imports point down}
        search:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
            - "!**/internal/{chats,client,graph,recall,session}/**"
            - "!**/internal/search/**"
          deny:
            - {pkg: gitmem/internal/search, desc: imports point down}
        memory:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
            - "!**/internal/{chats,client,graph,recall,session}/**"
            - "!**/internal/search/**"
            - "!**/internal/memory/**"
          deny:
            - {pkg: gitmem/internal/memory, desc: imports point down}
        core:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
            - "!**/internal/{chats,client,graph,recall,session}/**"
            - "!**/internal/search/**"
            - "!**/internal/memory/**"
            - "!**/{internal/index,rules,store,templates}/**"
          deny:
            - {pkg: gitmem/internal/index, desc: imports point down}
            - {pkg: gitmem/rules, desc: imports point down}
            - {pkg: gitmem/store, desc: imports point down}
            - {pkg: gitmem/templates, desc: imports point down}
        surroundings:
          files:
            - $all
            - "!$test"
            - "!**/{cmd/gitmem,hooks,internal/mcp,internal/web}/**"
            - "!**/internal/{client/setup,importer,recall/ask,rulecheck,upkeep}/**"
            - "!**/internal/{chats,client,graph,recall,session}/**"
            - "!**/internal/search/**"
            - "!**/internal/memory/**"
            - "!**/{internal/index,rules,store,templates}/**"
            - "!**/internal/{config,project}/**"
          deny:
            - {pkg: gitmem/internal/config, desc: imports point down}
            - {pkg: gitmem/internal/project, desc: imports point down}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

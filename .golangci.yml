version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gochecknoinits
    - gocritic
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    # A package imports only from the layers below its own, which docs/architecture.md lists.
    # Each rule denies all of internal/ and then allows those layers.
    depguard:
      rules:
        protocols:
          list-mode: lax
          files: ["**/internal/mcp/*.go", "**/internal/web/*.go", "**/internal/openclaw/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/app
            - github.com/dojo/dojo/internal/tool
            - github.com/dojo/dojo/internal/status
            - github.com/dojo/dojo/internal/chat
            - github.com/dojo/dojo/internal/supervisor
            - github.com/dojo/dojo/internal/commission
            - github.com/dojo/dojo/internal/trigger
            - github.com/dojo/dojo/internal/fleet
            - github.com/dojo/dojo/internal/work
            - github.com/dojo/dojo/internal/think
            - github.com/dojo/dojo/internal/workflow
            - github.com/dojo/dojo/internal/setup
            - github.com/dojo/dojo/internal/hooks
            - github.com/dojo/dojo/internal/demo
            - github.com/dojo/dojo/internal/attempt
            - github.com/dojo/dojo/internal/land
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        wiring:
          list-mode: lax
          files: ["**/internal/app/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/tool
            - github.com/dojo/dojo/internal/status
            - github.com/dojo/dojo/internal/chat
            - github.com/dojo/dojo/internal/supervisor
            - github.com/dojo/dojo/internal/commission
            - github.com/dojo/dojo/internal/trigger
            - github.com/dojo/dojo/internal/fleet
            - github.com/dojo/dojo/internal/work
            - github.com/dojo/dojo/internal/think
            - github.com/dojo/dojo/internal/workflow
            - github.com/dojo/dojo/internal/setup
            - github.com/dojo/dojo/internal/hooks
            - github.com/dojo/dojo/internal/demo
            - github.com/dojo/dojo/internal/attempt
            - github.com/dojo/dojo/internal/land
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        shared-views:
          list-mode: lax
          files: ["**/internal/tool/*.go", "**/internal/status/*.go", "**/internal/chat/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/supervisor
            - github.com/dojo/dojo/internal/commission
            - github.com/dojo/dojo/internal/trigger
            - github.com/dojo/dojo/internal/fleet
            - github.com/dojo/dojo/internal/work
            - github.com/dojo/dojo/internal/think
            - github.com/dojo/dojo/internal/workflow
            - github.com/dojo/dojo/internal/setup
            - github.com/dojo/dojo/internal/hooks
            - github.com/dojo/dojo/internal/demo
            - github.com/dojo/dojo/internal/attempt
            - github.com/dojo/dojo/internal/land
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        joins:
          list-mode: lax
          files: ["**/internal/supervisor/*.go", "**/internal/commission/*.go", "**/internal/trigger/*.go", "**/internal/fleet/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/work
            - github.com/dojo/dojo/internal/think
            - github.com/dojo/dojo/internal/workflow
            - github.com/dojo/dojo/internal/setup
            - github.com/dojo/dojo/internal/hooks
            - github.com/dojo/dojo/internal/demo
            - github.com/dojo/dojo/internal/attempt
            - github.com/dojo/dojo/internal/land
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        flows:
          list-mode: lax
          files: ["**/internal/work/*.go", "**/internal/think/*.go", "**/internal/think/*/**", "**/internal/workflow/*.go", "**/internal/setup/*.go", "**/internal/hooks/*.go", "**/internal/demo/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/attempt
            - github.com/dojo/dojo/internal/land
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
            - github.com/dojo/dojo/internal/think
        steps:
          list-mode: lax
          files: ["**/internal/attempt/*.go", "**/internal/land/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/task
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        tasks:
          list-mode: lax
          files: ["**/internal/task/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/referee
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        referee:
          list-mode: lax
          files: ["**/internal/referee/*.go", "**/internal/referee/*/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/capability
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check
            - github.com/dojo/dojo/internal/agent
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
            - github.com/dojo/dojo/internal/referee
        plug-ins:
          list-mode: lax
          files: ["**/internal/capability/*.go", "**/internal/check/*/*.go", "**/internal/agent/*/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/link
            - github.com/dojo/dojo/internal/outline
            - github.com/dojo/dojo/internal/chain
            - github.com/dojo/dojo/internal/check$
            - github.com/dojo/dojo/internal/agent$
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        shared-by-rules:
          list-mode: lax
          files: ["**/internal/link/*.go", "**/internal/outline/*.go", "**/internal/chain/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/check$
            - github.com/dojo/dojo/internal/agent$
            - github.com/dojo/dojo/internal/skill
            - github.com/dojo/dojo/internal/site
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        contracts:
          list-mode: lax
          files: ["**/internal/check/*.go", "**/internal/agent/*.go", "**/internal/skill/*.go", "**/internal/site/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/project
            - github.com/dojo/dojo/internal/packet
            - github.com/dojo/dojo/internal/taskfile
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        documents:
          list-mode: lax
          files: ["**/internal/project/*.go", "**/internal/packet/*.go", "**/internal/taskfile/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/tree
            - github.com/dojo/dojo/internal/workspace
            - github.com/dojo/dojo/internal/trust
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        clone:
          list-mode: lax
          files: ["**/internal/tree/*.go", "**/internal/workspace/*.go", "**/internal/trust/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/git
            - github.com/dojo/dojo/internal/llm
            - github.com/dojo/dojo/internal/db
            - github.com/dojo/dojo/internal/markdown
            - github.com/dojo/dojo/internal/syntax
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        outside:
          list-mode: lax
          files: ["**/internal/git/*.go", "**/internal/llm/*.go", "**/internal/db/*.go", "**/internal/markdown/*.go", "**/internal/syntax/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/proc
            - github.com/dojo/dojo/internal/trace
            - github.com/dojo/dojo/internal/config
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        process:
          list-mode: lax
          files: ["**/internal/proc/*.go", "**/internal/trace/*.go", "**/internal/config/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
          allow:
            - github.com/dojo/dojo/internal/fault
            - github.com/dojo/dojo/internal/lazy
            - github.com/dojo/dojo/internal/plaintext
        faults:
          list-mode: lax
          files: ["**/internal/fault/*.go", "**/internal/lazy/*.go", "**/internal/plaintext/*.go", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/, desc: it is not in a lower layer}]
    errcheck:
      exclude-functions:
        # A terminal that cannot be written to cannot be told about it either.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Releasing a lock, a reader or a temporary folder has no failure worth handling.
      - linters: [errcheck]
        source: '^\s*defer (\S+\.Close|os\.RemoveAll)\('

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/dojo/dojo]

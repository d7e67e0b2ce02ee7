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
    - exhaustruct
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
    # The folders of internal/ stand in the order of docs/architecture.md, and each imports only
    # from those below it. So a rule names one folder, and every folder that lies beneath it.
    # Tests, and the packages that exist for tests, may import anything.
    depguard:
      rules:
        cli:
          files: ["**/internal/{web,mcp,openclaw,app,source,plan,work,referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/cli, desc: it lies above}]
        doors:
          files: ["**/internal/{app,source,plan,work,referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: github.com/dojo/dojo/internal/web, desc: it lies above}
            - {pkg: github.com/dojo/dojo/internal/mcp, desc: it lies above}
            - {pkg: github.com/dojo/dojo/internal/openclaw, desc: it lies above}
        app:
          files: ["**/internal/{source,plan,work,referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/app, desc: it lies above}]
        source:
          files: ["**/internal/{plan,work,referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/source, desc: it lies above}]
        plan:
          files: ["**/internal/{work,referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/plan, desc: it lies above}]
        work:
          files: ["**/internal/{referee,check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/work, desc: it lies above}]
        referee:
          files: ["**/internal/{check,lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/referee, desc: it lies above}]
        check:
          files: ["**/internal/{lab,agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/check, desc: it lies above}]
        lab:
          files: ["**/internal/{agent,think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/lab, desc: it lies above}]
        agent:
          files: ["**/internal/{think,lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/agent, desc: it lies above}]
        think:
          files: ["**/internal/{lang,repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/think, desc: it lies above}]
        lang:
          files: ["**/internal/{repo,sys}/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/lang, desc: it lies above}]
        repo:
          files: ["**/internal/sys/**", "!$test", "!**/*test/*.go"]
          deny: [{pkg: github.com/dojo/dojo/internal/repo, desc: it lies above}]
    errcheck:
      exclude-functions:
        # A terminal that cannot be written to cannot be told about it either.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    # A service is built from a whole Deps, so that none is half filled.
    exhaustruct:
      include: ['.*\.\w*Deps$']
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

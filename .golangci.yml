version: "2"

run:
  timeout: 30m

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - funlen
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Imports point inward. See each rule's reason.
      rules:
        core:
          files: ["**/internal/core/**", "!**/internal/core/dynamo/**", "!$test"]
          deny:
            - {pkg: github.com/aws, desc: core has no AWS client}
            - {pkg: k8s.io/client-go, desc: core has no Kubernetes client}
        table:
          files: ["**/internal/core/dynamo/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: core has no Kubernetes client}
        api:
          files: ["**/api/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal, desc: the types of the kinds know nothing else of lull}
        wiring:
          files: ["**/internal/**", "!**/internal/app/**", "!**/internal/cli/**", "!**/internal/devstack/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/app, desc: only the mains and the command wire a job}
        table-client:
          files: ["**/internal/**", "!**/internal/core/dynamo/**", "!**/internal/app/**", "!**/internal/doorbell/**", "!**/internal/cli/**", "!**/internal/devstack/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/core/dynamo, desc: a job reaches the table only through core}
        command:
          files: ["**/internal/**", "**/functions/**", "**/infra/**", "!**/internal/cli/**", "!**/internal/devstack/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/cli, desc: the command links every job}
        templates:
          # The three files name only the type of the functions that they hand to tmpl.
          files: ["**/internal/**", "**/functions/**", "!**/internal/tmpl/**", "!**/internal/devstack/**", "!$test",
            "!**/secrets/render/v1.go", "!**/secrets/render/v2.go", "!**/terranetes/inputs/backend.go"]
          deny:
            - {pkg: text/template, desc: every Go template goes through internal/tmpl}
            - {pkg: html/template, desc: every Go template goes through internal/tmpl}
            - {pkg: github.com/Masterminds/sprig, desc: 'only internal/tmpl leaves out the functions that reach the environment, files or the network'}
        core-is-innermost:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow: [github.com/lullops/lull/internal/core, github.com/lullops/lull/internal/format, github.com/lullops/lull/api/value]
          deny:
            - {pkg: github.com/lullops/lull/, desc: core knows nothing else of lull}
        stack-engine:
          files: ["**/internal/stack/engine/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/lullops/lull/internal/format] # The engine knows neither Kubernetes, AWS nor the rest of lull.
        runner:
          files: ["**/internal/runner/**", "**/functions/runner/**", "!$test"]
          # The rest of lull would bring a client in with it.
          list-mode: lax
          allow:
            - github.com/lullops/lull/functions/runner
            - github.com/lullops/lull/internal/egress
            - github.com/lullops/lull/internal/format
            - github.com/lullops/lull/internal/logs
            - github.com/lullops/lull/internal/runner
            - github.com/lullops/lull/internal/tmpl
          deny:
            - {pkg: k8s.io/client-go, desc: the runner reaches no cluster}
            - {pkg: github.com/aws/aws-sdk-go-v2/service/dynamodb, desc: the runner reaches no table}
            - {pkg: github.com/lullops/lull/, desc: the runner reaches no cluster or table}
        stamp-job:
          files: ["**/internal/**", "**/functions/**", "!**/internal/runnable/**", "!**/internal/stack/**", "!**/internal/stamp/**", "!**/functions/stamp/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/stamp, desc: only its own function links a job}
            - {pkg: github.com/lullops/lull/internal/runnable, desc: only its own function links a job}
            - {pkg: github.com/lullops/lull/internal/stack, desc: only its own function links a job}
        runnable:
          files: ["**/internal/runnable/**"]
          deny:
            - {pkg: github.com/lullops/lull/internal/stack, desc: the two halves of stamp do not know each other}
        stack:
          files: ["**/internal/stack/**"]
          deny:
            - {pkg: github.com/lullops/lull/internal/runnable, desc: the two halves of stamp do not know each other}
        plan-job:
          files: ["**/internal/**", "**/functions/**", "!**/internal/terraform/**", "!**/functions/plan/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/terraform, desc: only its own function links a job}
        flux-front-end:
          files: ["**/internal/terraform/*/**", "!**/internal/terraform/flux/**"]
          deny:
            - {pkg: github.com/lullops/lull/internal/terraform/flux, desc: neither the other front end nor what they share knows this one}
        terranetes-front-end:
          files: ["**/internal/terraform/*/**", "!**/internal/terraform/terranetes/**"]
          deny:
            - {pkg: github.com/lullops/lull/internal/terraform/terranetes, desc: neither the other front end nor what they share knows this one}
        sync-job:
          files: ["**/internal/**", "**/functions/**", "!**/internal/secrets/**", "!**/functions/sync/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/secrets, desc: only its own function links a job}
        shipped-code:
          files: ["**/api/**", "**/internal/**", "**/functions/**", "!**/internal/devstack/**", "!**/internal/app/apptest/**", "!$test"]
          deny:
            - {pkg: github.com/lullops/lull/internal/devstack, desc: the local stack is not part of a function}
            - {pkg: k8s.io/client-go/kubernetes, desc: the typed clientset multiplies the cold start}
            - {pkg: k8s.io/client-go/discovery, desc: it links in every built-in type}
            - {pkg: sigs.k8s.io/controller-runtime, desc: it multiplies the cold start}
    funlen:
      lines: 70
      statements: 45
    gocognit:
      min-complexity: 20
    gosec:
      excludes:
        - G101 # Takes the names of secrets, which are everywhere here, for their values.
        - G104 # errcheck does this.
        - G115 # Flags every conversion between integer types.
        - G204 # Running tofu and the local servers is the job.
        - G304 # So is reading files at computed paths.
        - G404 # Jitter needs no cryptographic source.
        - G705 # Nothing here serves HTML.
    testifylint:
      disable: [require-error]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [bodyclose, funlen, gocognit, gosec, unparam]
      # This generator edits the files that its command line names.
      - path: api/internal/oldversions/
        text: G703
      # What is printed to a terminal or a log has nowhere to report a failure.
      - linters: [errcheck]
        text: fmt\.Fprint

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/lullops/lull]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

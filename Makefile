ifeq ($(shell command -v go),)
$(error Go is not on the PATH: install it as https://go.dev/doc/install describes)
endif

# The command and the tests are compiled as the functions are for Lambda, or each library would be compiled twice.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

# Installs the pinned tools that are missing, and prints the directory of their programs.
TOOLS := go run ./internal/devstack/tools/install
# How many test packages run at once, each with servers of its own.
SUITES ?= 2
STRIP := -ldflags='-s -w'

.PHONY: build tools test soak test-aws-provider demo bench dist generate lint lint-template vulncheck clean

build:
	@go build $(STRIP) -o bin/ ./cmd/lull ./functions/...

tools:
	@bin=$$($(TOOLS) -checkov) && echo "The tools are in $$bin"

# The longest come first, so that none is left to run alone at the end.
LONGEST = $(addprefix ./test/,sync plan terranetes faults stamp cli upheaval)
# A package outside test/ and bench/ runs a second time only if it does more without -short or -race, itself or through a helper.
DOES_MORE_IN_FULL = $(sort $(dir $(shell grep -rlE 'testing\.Short|/(stacktest|toolstest|memcap)"' --include='*_test.go' --exclude-dir=test --exclude-dir=bench .)))

# The race detector needs every library compiled again. Without inlining and debug data, that takes a third less.
QUICK_COMPILE := -gcflags='all=-l -dwarf=false'

# `make lint` does the vetting. Go's test cache cannot see the binaries and servers of the second run, hence -count=1.
# GOGC trades memory for time, in the servers too.
test: tools
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -vet=off $(QUICK_COMPILE) -race -short $$(go list ./... | grep -vE '/lull/(test|bench)(/|$$)')
	GOGC=400 go test -vet=off -count=1 -p $(SUITES) -timeout 30m $(LONGEST) $(DOES_MORE_IN_FULL) ./test/... ./bench/...

# New seeds for every seeded test, and fuzzing, for this long in all. ONLY narrows it to matching tests.
SOAK ?= 30m
soak: tools
	@go run ./test/soak -for '$(SOAK)' -run '$(ONLY)'

# Slower, and the first time it downloads the AWS provider and Terraform: about 350 MB.
test-aws-provider: tools
	LULL_TEST_EXTRAS=1 go test -count=1 -timeout 30m -run 'TestAWSProvider|TestTerraformItself' ./test/plan

# The demo needs no checkov, so it does not wait for that download.
demo:
	@$(TOOLS) >/dev/null
	@$(MAKE) --no-print-directory build
	@bin/lull demo

# BENCH takes the flags that `go run ./bench -h` lists, such as BENCH='-rows secrets -size 200'.
bench:
	@$(TOOLS) >/dev/null
	@$(MAKE) --no-print-directory build
	@go run ./bench $(BENCH)

# The release archive, in dist/. It compiles the functions for both of Lambda's architectures.
dist:
	@go run ./infra/dist

generate:
	go generate ./api/...
	go test ./cmd/lull -count=1 -run '^TestTheReferenceIsCurrent$$' -update

lint: lint-template
	go vet ./...
	bin=$$($(TOOLS)) && "$$bin/golangci-lint" run ./...

# The pinned package's bin/cfn-lint imports a module that does not exist. This is cfn-lint's own entry point.
lint-template:
	bin=$$($(TOOLS)) && "$$bin/python" -I -c 'from cfnlint.runner import main; main()' template.yaml infra/aws/*.yaml

# Asks Go's vulnerability database, so it needs the network. VULNCHECK takes govulncheck's flags, such as -db.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 $(VULNCHECK) ./cmd/... ./functions/...

clean:
	rm -rf bin dist .aws-sam

# `sam build` calls these, by the names of the functions in template.yaml.
.PHONY: build-StampFunction build-PlanFunction build-SyncFunction build-DoorbellFunction build-RunnerFunction
LAMBDA_ARCH ?= arm64
LAMBDA_BUILD = CGO_ENABLED=0 GOOS=linux GOARCH=$(LAMBDA_ARCH) go build -trimpath -tags lambda.norpc $(STRIP) -o "$(ARTIFACTS_DIR)/bootstrap"

build-StampFunction:
	$(LAMBDA_BUILD) ./functions/stamp

build-PlanFunction:
	$(LAMBDA_BUILD) ./functions/plan

build-SyncFunction:
	$(LAMBDA_BUILD) ./functions/sync

build-DoorbellFunction:
	$(LAMBDA_BUILD) ./functions/doorbell

# The binary that the runner's image holds. SAM builds that from infra/runner/Dockerfile.
build-RunnerFunction:
	$(LAMBDA_BUILD) ./functions/runner

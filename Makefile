PORT ?= 8080
# Which conformance tests run. TESTS=large runs the ones that CI leaves out.
TESTS ?= not large
WASM := GOOS=js GOARCH=wasm
TEST_IN_CHROMIUM := go build -o bin/wasmexec ./internal/testkit/browser/wasmexec && \
	$(WASM) go test -count=1 -exec '"$(CURDIR)/bin/wasmexec"'
VENV := .cache/venv
TYPESCRIPT := 'site/src/**/*.ts' 'bench/src/*.ts'
WORKLOADS := .cache/workloads
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# These packages' tests run twice: on native WebGPU, and as wasm in Chromium.
BROWSER_PACKAGES := ./internal/device ./internal/train ./models ./pkg/fmps

.PHONY: run dist server cli test lint conformance acceptance firefox bench clean

run: server ## Build the site and serve it
	bin/serve -addr 127.0.0.1:$(PORT)

dist: server ## Write the static site to dist/
	rm -rf dist
	bin/serve -export dist

server: export CGO_ENABLED := 0
server: ## Build bin/serve, which holds the site and the bundled models
	go run ./cmd/build
	go build -trimpath -o bin/serve ./cmd/serve

cli: ## Build the command line as bin/fmps
	go build -o bin/fmps ./cmd/fmps

test: ## Run the Go tests on native WebGPU, and the browser tests in Chromium
	scripts/require cc vulkan chromium libheif
	go test -count=1 ./...
	$(TEST_IN_CHROMIUM) $(BROWSER_PACKAGES)

lint: node_modules $(VENV) bin/golangci-lint ## Lint and type-check everything
	go mod tidy -diff
	bin/golangci-lint run
	$(WASM) bin/golangci-lint run ./wasm ./bench/wasm ./internal/web/jsdata ./internal/web/promise ./pkg/imagefile $(BROWSER_PACKAGES)
	npx tsc -p site
	npx tsc -p site/tsconfig.worker.json
	npx tsc -p site/tsconfig.service.json
	npx tsc -p bench
	npx eslint .
	npx prettier --check --log-level warn $(TYPESCRIPT)
	npx dpdm --no-tree --no-warning --no-progress --exit-code circular:1 $(TYPESCRIPT)
	$(VENV)/bin/ruff check tools
	$(VENV)/bin/ruff format --check tools
	cd tools && ../$(VENV)/bin/mypy .

conformance: cli $(VENV) ## Compare with ONNX's own test cases, PyTorch, diffusers and scikit-image
	scripts/require vulkan chromium libheif
	$(VENV)/bin/pytest -q tools -m '$(TESTS)'
	$(TEST_IN_CHROMIUM) ./internal/check

acceptance: server node_modules $(VENV) ## Drive the page with the bundled models, and use each package from outside the checkout
	scripts/require cc vulkan chromium
	go test -count=1 -timeout 20m -tags acceptance -run Acceptance ./site/e2e

firefox: ## Run the scenarios, the JavaScript API and one job of each kind in Firefox
	scripts/require cc vulkan firefox
	go test -count=1 -timeout 20m -tags firefox -run Firefox ./site/e2e

bench: node_modules $(WORKLOADS) ## Time FMPS beside its peers in Chromium. BENCH=-serve serves the same as a page.
	scripts/require chromium
	go run ./bench $(BENCH)

clean:
	rm -rf bin dist lib .cache node_modules site/built/*

bin/golangci-lint:
	GOBIN="$(CURDIR)/bin" go install $(GOLANGCI_LINT)

$(WORKLOADS): $(wildcard tools/experiments/workloads/*.py models/*/model.*) tools/make_workloads.py | $(VENV)
	rm -rf $@ $@.partial
	$(VENV)/bin/python tools/make_workloads.py $@.partial
	mv $@.partial $@

node_modules: package-lock.json
	scripts/require node
	npm ci --no-audit --no-fund --ignore-scripts
	touch $@

$(VENV): tools/requirements-dev.txt tools/requirements.txt
	scripts/require python
	python3 -m venv $@
	$@/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

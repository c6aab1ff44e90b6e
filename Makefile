.DEFAULT_GOAL := help
.PHONY: help build run dev generate test lint generated bench bench-peers soak cross dist check check-image check-compose check-install
.NOTPARALLEL:

# npm writes this file last, so its age tells whether the packages are current.
NPM_PACKAGES := node_modules/.package-lock.json
GOLANGCI_LINT ?= bin/golangci-lint
BUILDAH ?= buildah
COMPOSE ?= $(if $(shell command -v docker-compose),docker-compose,docker compose)
# The newest release in the changelog.
VERSION := $(shell awk '$$1 == "\043\043" {print $$2; exit}' CHANGELOG.md)
BINARY := bin/tct
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
GENERATED := find web -type f \( -name '*_templ.go' -o -path 'web/static/*' \) -exec cksum {} + | sort -k 3

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/tct
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X tct/internal/cli.version=$(VERSION)' -o '$(BINARY)' ./cmd/server

run: ## Start the dashboard; pass flags in ARGS
	go run ./cmd/server $(ARGS)

dev: ## Start the dashboard, and restart it when Go, templates or built assets change
	go tool templ generate -watch -watch-pattern '\.(go|templ)$$|web/static/' \
		-cmd 'go run ./cmd/server serve --data .tct/dev'

generate: $(NPM_PACKAGES) ## Regenerate the templ code and the bundles in web/static
	go tool templ generate
	npm run build

test: $(if $(shell command -v npm),$(NPM_PACKAGES)) ## Run every test, with the race detector
	go test -race -timeout 30m ./...

lint: $(NPM_PACKAGES) $(filter bin/%,$(GOLANGCI_LINT)) ## Run go vet, golangci-lint, tsc and eslint
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	npm run lint

generated: $(NPM_PACKAGES) ## Check that generated files and go.mod are current
	@mkdir -p bin
	@$(GENERATED) > bin/generated.sums
	@$(MAKE) --no-print-directory generate
	@$(GENERATED) | diff bin/generated.sums - || \
		{ echo 'These generated files were out of date, and have been rewritten. Commit them.'; exit 1; }
	go mod tidy -diff
	@used=$$(go list -m -f '{{.Version}}' modernc.org/libc) && \
	wanted=$$(awk '/modernc.org\/libc v/ {print $$2}' "$$(go list -m -f '{{.GoMod}}' modernc.org/sqlite)") && \
	test "$$used" = "$$wanted" || \
		{ echo "modernc.org/sqlite needs modernc.org/libc $$wanted exactly, but go.mod has $$used."; exit 1; }

bench: ## Run the benchmarks
	go test -run '^$$' -bench . ./...

bench-peers: build ## Time tct beside its peers; PEERS_DIR, PEERS_NODE and ROWS are optional
	scripts/bench-peers.sh $(BINARY)

soak: ## Run the long tests of crashes and load
	go test -v -count 1 -tags soak -timeout 30m ./soak/...

cross: ## Compile for macOS and Windows, on one architecture each
	GOOS=darwin GOARCH=arm64 $(MAKE) --no-print-directory build BINARY=/dev/null
	GOOS=windows GOARCH=amd64 $(MAKE) --no-print-directory build BINARY=/dev/null

dist: ## Write archives and checksums to dist/; VERSION and PLATFORMS choose which
	rm -rf dist
	scripts/dist.sh $(VERSION) dist $(PLATFORMS)

check: generated build cross test lint ## Run all that CI runs

check-image: ## Build and run both images with buildah, from local bases; needs root
	scripts/check-image.sh $(BUILDAH)

check-compose: ## Check compose.yaml with Docker Compose; needs no engine
	scripts/check-compose.sh $(COMPOSE)

check-install: ## Check that an archive and go install of the last commit each serve the dashboard
	scripts/check-install.sh

$(NPM_PACKAGES): package.json package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

bin/golangci-lint: .ci/lint/go.mod .ci/lint/go.sum
	go build -C .ci/lint -o ../../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch $@

# The specs mostly wait, so they run in more processes than there are cores.
GINKGO = go tool ginkgo --procs=6 --keep-going --timeout=9m --silence-skips --no-color
# Property tests are seeded. Try another with: make test SEED=2
SEED ?= 1
export RAPID_SEED = $(SEED)

.PHONY: build test lint generate soak trials bench

build:
	go build ./cmd/dejahook

test:
	$(GINKGO) --seed=$(SEED) --skip-package=test/sdk ./...
	cd test/sdk && $(GINKGO) --seed=$(SEED) .

lint:
	go build ./...
	go vet ./...
	golangci-lint run
	cd test/sdk && go vet ./... && golangci-lint run

# Rewrites the files that are made from the code: schemas/ and the tables in docs/.
generate:
	DEJAHOOK_GENERATE=1 go test ./internal/schemas

# Ten minutes of generated histories must find nothing in the correct example.
soak:
	go build -o examples/go/receiver ./examples/go
	rm -f examples/go/app.db*
	WEBHOOK_SECRET=example-secret go run ./cmd/dejahook explore --config examples/go/dejahook.yaml --duration 10m

# Each faulty and each unusual receiver, 20 times, with one core kept busy.
trials:
	sh -c 'while :; do :; done' & trap "kill $$!" EXIT; \
	$(GINKGO) --timeout=1h --repeat=19 --label-filter=trial ./conformance ./cmd/dejahook

bench:
	go test ./cmd/dejahook -run '^$$' -bench . -benchtime 1x -timeout 20m

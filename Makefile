# The specs mostly wait, so they run in more processes than there are cores.
GINKGO = go tool ginkgo --procs=6 --keep-going --timeout=9m --silence-skips
# Property tests are seeded. Try another with: make test SEED=2
SEED ?= 1
export RAPID_SEED = $(SEED)

.PHONY: build test lint trials bench

build:
	go build ./cmd/dejahook

test:
	$(GINKGO) --seed=$(SEED) ./...

lint:
	go build ./...
	go vet ./...
	golangci-lint run

# Each faulty and each unusual receiver, 20 times, with one core kept busy.
trials:
	sh -c 'while :; do :; done' & trap "kill $$!" EXIT; \
	$(GINKGO) --timeout=1h --repeat=19 --label-filter=trial ./conformance ./cmd/dejahook

bench:
	go test ./cmd/dejahook -run '^$$' -bench . -benchtime 1x -timeout 20m

BIN := .venv/bin

# A task is text. Make would expand a `$` in it, even while exporting it, and the shell would
# read its quotes. So it travels unexpanded, in the environment, under another name.
override DESKHAND_MAKE_TASK := $(value TASK)
TASK_ORIGIN := $(origin TASK)
export DESKHAND_MAKE_TASK
unexport TASK
MAKEOVERRIDES :=

.PHONY: run setup test test-all pytest test-rootfs lint demo bench chaos pins

run:
ifneq ($(shell uname),Linux)
	@exec scripts/run-in-compose $(if $(filter undefined,$(TASK_ORIGIN)),,"$$DESKHAND_MAKE_TASK")
else ifeq ($(TASK_ORIGIN),undefined)
	@scripts/setup --no-key
	@exec $(BIN)/deskhand up --open
else
	@scripts/setup
	@exec $(BIN)/deskhand run -- "$$DESKHAND_MAKE_TASK"
endif

setup:
	@scripts/setup

test: CHOSEN := -m "not thorough"
test test-all:
	@scripts/setup --no-key --with dev
	@$(MAKE) --no-print-directory --jobs 2 lint pytest CHOSEN='$(CHOSEN)'

pytest: test-rootfs
	$(BIN)/pytest $(CHOSEN) --numprocesses 3 --dist loadfile --no-loadscope-reorder

test-rootfs:
	@scripts/test-rootfs

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/page.py --npm run --silent check
	$(BIN)/python scripts/page.py --npm run --silent types -- --check

demo:
	@scripts/setup --no-key
	@exec $(BIN)/deskhand demo

bench:
	@scripts/setup --no-key --with bench
	@exec $(BIN)/python -m benchmarks

chaos:
	@scripts/setup --no-key --with dev
	@exec $(BIN)/python -m tests.chaos $(SEED:%=--seed %) $(TASKS:%=--tasks %) $(FAULTS:%=--faults %)

pins:
	@scripts/pins

# Every target does its own set-up. `make setup PYTHON=python3.12` picks the interpreter.

BIN := .venv/bin
READY := .venv/.ready

.PHONY: help setup demo test lint neo4j neo4j-stop constraints dist check-install check-docker

help:
	@echo "make setup        build .venv from the pinned constraints"
	@echo "make demo         ask, edit, ask again and revert, with no server"
	@echo "make test         run the linters, the type checker and the tests"
	@echo "make lint         run only the linters and the type checker"
	@echo "make neo4j        start a local Neo4j, and print how to reach it"
	@echo "make neo4j-stop   stop it, keeping its data"
	@echo "make constraints  pin the dependencies again (UPGRADE=1 takes the newest)"
	@echo "make dist         build the sdist and the wheel in dist/"
	@echo "make check-install  run the demo, installed from the wheel and from git"
	@echo "make check-docker   validate and lint docker/, with no Docker engine"

setup: $(READY)

# The mark goes first and comes back last, so an interrupted set-up never counts as done.
$(READY): pyproject.toml constraints.txt
	@rm -f $@
	@PYTHON="$(PYTHON)" sh scripts/setup.sh
	@touch $@

demo: setup
	$(BIN)/factmend demo

test: lint
	$(BIN)/python -m scripts.browser
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p factmend -p scripts
	$(BIN)/lint-imports

neo4j: setup
	@$(BIN)/python -m scripts.neo4j_server start

neo4j-stop: setup
	@$(BIN)/python -m scripts.neo4j_server stop

dist: setup
	$(BIN)/uv build --system-certs --build-constraints constraints.txt

check-install: setup
	sh scripts/check_install.sh

check-docker: setup
	sh scripts/check_docker.sh

# It does not wait for `setup`, which fails while the old pins contradict pyproject.toml.
constraints:
	@test -x $(BIN)/uv || PYTHON="$(PYTHON)" sh scripts/setup.sh --uv-only
	printf '%s\n' uv hatchling editables | $(BIN)/uv pip compile - pyproject.toml --extra dev \
		--universal --python-version 3.11 --system-certs --quiet --no-annotate \
		--custom-compile-command "make constraints" --output-file constraints.txt \
		$(if $(UPGRADE),--upgrade)

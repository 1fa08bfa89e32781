PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
# The longest checks go first, so that no core idles at the end.
LONGEST := $(wildcard notebooks/06_* notebooks/09_*)
# The notebooks that `make refresh` reruns, as in `make refresh NOTEBOOKS="04 10"`. Empty is all.
NOTEBOOKS ?=
# The sections that `make bench` runs, as in `make bench SECTIONS="live decide"`. Empty is all.
SECTIONS ?=
# A notebook's cells must stay together in one worker, hence loadfile.
PYTEST := $(BIN)/pytest --nbval --nbval-current-env --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: run lint quick test test-install bench lab refresh html

run: $(READY)
	$(BIN)/python -m mabcs_lib --out out

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

quick: lint
	$(BIN)/pytest --numprocesses 2 -m "not slow and not install"

test: lint
	$(PYTEST) $(LONGEST) tests $(filter-out $(LONGEST),$(wildcard notebooks/*.ipynb))

test-install: $(READY)
	$(BIN)/pytest -m install --numprocesses 2 --maxschedchunk 1

bench: $(READY)
	$(BIN)/python tests/benchmark.py $(SECTIONS)

lab: $(READY)
	$(BIN)/jupyter lab notebooks/00_start_here.ipynb --config notebooks/jupyter_lab_config.py

refresh: $(READY)
	rm -rf out/refresh
	$(BIN)/python -m mabcs_lib $(NOTEBOOKS) --out out/refresh
	$(BIN)/python -m mabcs_lib.notebook.book out/refresh

# A warning, such as a dead link, fails the build. The book starts at out/book/html/index.html.
html: $(READY)
	$(BIN)/sphinx-build -M html notebooks out/book -W --quiet --fresh-env

$(READY): pyproject.toml environment.yml
	$(PYTHON) -m venv .venv
	sed -n 's/^  - \(.*==.*\)/\1/p' environment.yml > .venv/pins.txt
	$(BIN)/python -m pip install --quiet --constraint .venv/pins.txt --editable '.[dev]'
	touch $@

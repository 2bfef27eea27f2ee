PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: baseline models sample test lint types

baseline: $(VENV)/.installed
	$(BIN)/misstep baseline $(if $(DATA),"$(DATA)") $(if $(SPLIT),--split "$(SPLIT)") $(if $(PROBLEMS),--problems "$(PROBLEMS)")

# The models that ship in the package. A test says when they are stale.
models: $(VENV)/.installed
	$(BIN)/python -m misstep.pipelines.corpus.built_in_models

# The sample report, and the README's picture of it.
sample: $(VENV)/.installed-dev
	$(BIN)/misstep baseline
	cp $(addprefix reports/starter/,index.html metrics.json headline.csv headline.tex) reports/sample/
	$(BIN)/python benchmarks/report_picture.py

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo --cache-dir .cache/import-linter

# mypy cannot follow the package map in pyproject.toml, so it reads the folders through links.
types: $(VENV)/.installed-dev
	mkdir -p .cache/types/misstep
	ln -sfn ../../../features .cache/types/misstep/features
	ln -sfn ../../../pipelines .cache/types/misstep/pipelines
	MYPYPATH=.cache/types $(BIN)/mypy -p misstep

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("misstep needs Python 3.11 or later; name one with PYTHON=python3.11.")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed-dev: EXTRAS := [dev]
$(VENV)/.installed $(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(EXTRAS)"
	@$(BIN)/python -m misstep.pipelines.support.environment
	@touch $@ $(VENV)/.installed

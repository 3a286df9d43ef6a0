# Needs only Python 3.11+. Example: make run ARGS="my-exports/ --port 8600"
VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
# The release of PyTorch that the figures in the docs were measured with.
TORCH := torch==2.13.0
SPACY_MODEL := $(abspath $(VENV))/spacy-model

.PHONY: run test test-resolver test-texts lint docs screenshots constraints

run: $(VENV)/.installed
	$(BIN)/cmpa $(ARGS)

# The tests start many processes, and without bytecode each would compile the package again.
test: export PYTHONDONTWRITEBYTECODE =
test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

test-resolver: export PYTHONDONTWRITEBYTECODE =
test-resolver: $(VENV)/.installed-resolver
	$(BIN)/pytest tests/resolver $(ARGS)

test-texts: export PYTHONDONTWRITEBYTECODE =
test-texts: $(VENV)/.installed-texts
	$(BIN)/pytest tests/texts $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A warning fails the build, and a link to a missing page, heading or image is a warning.
docs: $(VENV)/.installed-docs
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet docs build/docs/html
	@echo "Open build/docs/html/index.html"

# Needs Chromium. For one page: make screenshots ARGS=docs/tutorials/spammers.md
screenshots: $(VENV)/.installed-dev
	$(BIN)/python -m docs.tools.screenshots $(ARGS)

# Chooses one set of versions for every Python and system. It keeps those that still fit, unless
# ARGS=--upgrade. Commit the result only if .ci/run passes.
constraints: | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check uv
	echo $(TORCH) | $(BIN)/uv pip compile - requirements*.txt --output-file constraints.txt --quiet \
		--universal --python-version 3.11 --fork-strategy fewest --no-annotate \
		--custom-compile-command 'make constraints' $(ARGS)

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or newer was not found. Install it, or set PYTHON=path)) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.txt constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: requirements-dev.txt $(VENV)/.installed
	$(INSTALL) -r requirements-dev.txt
	touch $@

$(VENV)/.installed-resolver: requirements-resolver.txt $(VENV)/.installed-dev
	$(INSTALL) $(TORCH) --editable '.[resolver]'
	touch $@

# The model is not on PyPI. It comes from conda-forge if micromamba is here, and else from spaCy.
$(VENV)/.installed-texts: requirements-texts.txt $(VENV)/.installed-dev
	$(INSTALL) -r requirements-texts.txt
	if command -v micromamba >/dev/null; then \
		rm -rf $(SPACY_MODEL) && \
		micromamba create --yes --quiet --no-deps --channel conda-forge --prefix $(SPACY_MODEL) \
			spacy-model-en_core_web_sm=3.8 && \
		dirname "$$(find $(SPACY_MODEL) -type d -name en_core_web_sm)" > "$$($(BIN)/python -c \
			'import sysconfig; print(sysconfig.get_path("purelib"))')/spacy-model.pth"; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi
	touch $@

$(VENV)/.installed-docs: requirements-docs.txt $(VENV)/.installed
	$(INSTALL) -r requirements-docs.txt
	touch $@

# Everything is installed in .venv, and again whenever a source changes.
PYTHON ?= python3
CORES ?= 2
export PATH := $(CURDIR)/.venv/bin:$(PATH)

# Folders are listed too, since they change when a file goes.
SOURCES := pyproject.toml CMakeLists.txt Snakefile \
	$(shell find src config envs rules workflow -name __pycache__ -prune -o -not -name '*.so' -print)
BUILD_REQUIRES := $(PYTHON) -c \
	'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")'
# Without isolation the build folder can be used again, so only what changed is compiled.
INSTALL := .venv/bin/uv pip install --quiet --no-build-isolation-package grayling --reinstall-package grayling

.PHONY: example test slow-test lint docs

example: .venv/installed
	.venv/bin/snakemake --cores $(CORES)

test: .venv/installed-test
	.venv/bin/pytest $(ARGS)

slow-test: .venv/installed-test
	.venv/bin/pytest -m slow $(ARGS)

lint: .venv/installed-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.ci/lint-cpp

docs:
	$(PYTHON) docs/join.py > llms-full.txt

.venv/bin/uv:
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv cmake ninja

.venv/tools: pyproject.toml | .venv/bin/uv
	$(BUILD_REQUIRES) | $(INSTALL) --python .venv --requirements -
	touch $@

.venv/installed: .venv/tools $(SOURCES)
	$(INSTALL) --python .venv .
	touch $@

.venv/installed-test: .venv/tools $(SOURCES)
	$(INSTALL) --python .venv '.[test,lint]'
	touch $@ .venv/installed

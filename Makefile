# Everything is installed in .venv, and again whenever a source changes.
PYTHON ?= python3
CORES ?= 2
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# The tests start Python thousands of times. Some images set this, and it would then compile its library each time.
unexport PYTHONDONTWRITEBYTECODE
# Where ccache is in use, this lets another checkout find what this one compiled.
export CCACHE_BASEDIR := $(CURDIR)

# Folders are listed too, since they change when a file goes.
SOURCES := pyproject.toml CMakeLists.txt Snakefile \
	$(shell find src config envs rules workflow -name __pycache__ -prune -o -not -name '*.so' -print)
BUILD_REQUIRES := $(PYTHON) -c \
	'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")'
# Without isolation the build folder can be used again, so only what changed is compiled.
INSTALL := .venv/bin/uv pip install --quiet --compile-bytecode \
	--no-build-isolation-package grayling --reinstall-package grayling
# A file's tests stay in one process, since they share its fixtures.
PYTEST := pytest --numprocesses $(CORES) --dist loadfile
FLOOR_TESTS := tests/place/test_scores.py tests/bam/test_genome.py \
	tests/bam/test_source.py tests/bam/test_writer.py tests/io tests/store tests/study \
	$(addprefix tests/reference/test_,annotation.py fasta.py publishers.py) \
	tests/gpu/test_absence.py tests/gpu/test_cupy_calls.py tests/evaluation/training tests/reads tests/report tests/stored \
	tests/test_api.py tests/workflow/test_generate.py tests/workflow/test_study.py \
	$(addprefix tests/workflow/test_runs.py::test_,a_failed_job_shows_its_error_and_the_rerun_finishes \
		as_a_module_with_a_prefix_on_reads_that_the_parent_makes lint_is_clean snakemakes_own_report)
# This test's oracle, pysam.calmd, gives no BAM before pysam 0.24.
FLOOR_TESTS += --deselect \
	tests/bam/test_writer.py::test_records_agree_with_the_reads_with_their_mates_and_with_samtools

.PHONY: example test slow-test floor-test lint docs site wheel

example: .venv/installed
	.venv/bin/snakemake --cores $(CORES)

test: .venv/installed-test
	.venv/bin/$(PYTEST) $(ARGS)

# By default the files with fewest tests would start last, and those are the longest.
slow-test: .venv/installed-test
	.venv/bin/$(PYTEST) --no-loadscope-reorder -m slow $(ARGS)

# The oldest release that pyproject.toml allows of each dependency, on tests that between them use every one.
floor-test: build/floors/installed
	build/floors/bin/$(PYTEST) -m '' $(FLOOR_TESTS) $(ARGS)

lint: .venv/installed-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-logo
	.ci/lint-cpp

# auditwheel checks which libraries it needs, and names it for the oldest Linux that has them.
wheel: .venv/tools
	.venv/bin/uv pip install --quiet --python .venv auditwheel patchelf
	.venv/bin/uv build --quiet --python .venv --no-build-isolation --wheel --out-dir build/wheel --clear
	.venv/bin/auditwheel repair --wheel-dir dist build/wheel/*.whl

site: .venv/installed-test
	.venv/bin/zensical build

docs: .venv/installed
	.venv/bin/python docs/describe_config.py
	.venv/bin/python docs/describe_commands.py
	.venv/bin/python docs/join.py > llms-full.txt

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

build/floors/installed: $(SOURCES) | .venv/bin/uv
	.venv/bin/uv venv --quiet --clear --python .venv build/floors
	$(BUILD_REQUIRES) | $(INSTALL) --python build/floors --resolution lowest-direct --requirements -
	$(INSTALL) --python build/floors --resolution lowest-direct \
		--config-settings-package grayling:build-dir=build/floors/cmake '.[test,train,cuda13]'
	touch $@

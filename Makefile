# Every target does its own set-up: Debian packages, then .venv, then the build tree that it needs.

BIN := .venv/bin
PYTHON := $(BIN)/python
JOBS ?= $(shell nproc)
CXX_SOURCES = $(shell find include src tests benchmarks examples -name '*.h' -o -name '*.cpp')
FUZZ_CASES ?= 500
MUTATIONS ?= 50
DAMAGED_COPIES ?= 200
DEMO_DATA := data/tpch/tpchgen-sf1
TYPED_PYTHON = $(wildcard python/thresher python/dbt/adapters/thresher scripts benchmarks examples)

.PHONY: build wheel demo test test-tools test-spark example test-full sanitize tsan bench lint format packages
.NOTPARALLEL:

# Leaves the shell at .venv/bin/thresher, and the package and the C++ library in .venv.
build: build/release/build.ninja
	cmake --build build/release -j $(JOBS)
	@cmake --install build/release --prefix .venv >/dev/null

wheel: .venv/installed
	rm -f dist/thresher-*.whl build/wheel/thresher-*.whl
	$(PYTHON) -m pip wheel --verbose --disable-pip-version-check --no-build-isolation --no-deps --wheel-dir build/wheel .
	$(PYTHON) scripts/finish_wheel.py build/wheel/thresher-*.whl dist

demo: build | $(DEMO_DATA)
	$(PYTHON) examples/tpch_demo.py $(DEMO_DATA)

# The folder gets its name only once it is complete.
$(DEMO_DATA): | .venv/installed
	rm -rf $@.partial
	$(BIN)/tpchgen-cli parquet --scale-factor 1 --output-dir $@.partial
	mv $@.partial $@

test: lint
	build/release/tests/unit_tests --gtest_brief=1
	build/release/sqllogictest tests/sql
	$(PYTHON) -m pytest -q
	$(MAKE) test-tools example sanitize SCRIPT_OPTIONS=--once

# Other tools and libraries on the package, which is installed beside them.
test-tools: build build/tools/installed
	@cmake --install build/release --prefix build/tools >/dev/null
	build/tools/bin/python -m pytest -q $(wildcard tests/tools/test_*.py)

# Lake tables with Spark. It has a folder of its own, since JupySQL would find it and then need its extras.
test-spark: build build/tools/installed build/pyspark/installed
	@scripts/install_packages.sh default-jdk-headless maven
	@cmake --install build/release --prefix build/tools >/dev/null
	PYTHONPATH=build/pyspark build/tools/bin/python -m pytest -q tests/tools/jvm

# Builds and runs the C++ example against the installed library.
example: build
	cmake -S examples/cpp -B build/example -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 \
		-DCMAKE_PREFIX_PATH=$(CURDIR)/.venv -DCMAKE_CXX_STANDARD=20 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	cmake --build build/example
	$(PYTHON) scripts/tidy.py build/example
	build/example/shard_orders

# Adds what is too slow for every commit: long fuzz runs, large data, the thread sanitizer and packaging.
test-full: test sanitize tsan wheel
	@scripts/install_packages.sh iproute2
	THRESHER_TEST_FULL=1 build/release/tests/unit_tests --gtest_brief=1
	THRESHER_TEST_FULL=1 $(PYTHON) -m pytest -q
	THRESHER_TEST_FULL=1 $(MAKE) test-tools test-spark
	build/tools/bin/python tests/tools/run_suites.py
	scripts/check_wheel.sh

sanitize tsan: %: build build/%/build.ninja
	cmake --build build/$@ -j $(JOBS) --target unit_tests sqllogictest file_fuzzer
	build/$@/tests/unit_tests --gtest_brief=1
	build/$@/sqllogictest $(SCRIPT_OPTIONS) tests/sql
	build/$@/sqllogictest --mutate $(MUTATIONS) tests/sql
	rm -rf build/$@/fuzz
	$(PYTHON) -m tests.join_fuzzer --count $(FUZZ_CASES) --write build/$@/fuzz
	build/$@/sqllogictest --once build/$@/fuzz
	$(PYTHON) -m tests.file_fuzzer build/$@/samples
	build/$@/file_fuzzer $(DAMAGED_COPIES) 1 build/$@/samples

# WORKLOAD, ENGINES, QUERY and SCALE reach the runner through the environment.
bench: build
	$(PYTHON) -m benchmarks

lint: build
	@$(BIN)/clang-format --dry-run --Werror $(CXX_SOURCES)
	$(BIN)/ruff format --check --quiet
	$(BIN)/ruff check --quiet
	$(BIN)/mypy $(TYPED_PYTHON)
	$(PYTHON) scripts/check_layers.py
	$(PYTHON) scripts/check_python_imports.py
	$(PYTHON) scripts/tidy.py build/release

format: .venv/installed
	@$(BIN)/clang-format -i $(CXX_SOURCES)
	$(BIN)/ruff check --quiet --select I --fix
	$(BIN)/ruff format --quiet

packages:
	@scripts/install_packages.sh

.venv/installed: requirements-dev.txt | packages
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

build/tools/installed: requirements-tools.txt | packages
	python3 -m venv build/tools
	build/tools/bin/python -m pip install --quiet --disable-pip-version-check -r requirements-tools.txt
	touch $@

build/pyspark/installed: tests/tools/jvm/requirements.txt | build/tools/installed
	build/tools/bin/python -m pip install --quiet --disable-pip-version-check --upgrade --target build/pyspark -r $<
	touch $@

.PRECIOUS: build/%/build.ninja
build/%/build.ninja: CMakePresets.json .venv/installed
	cmake --preset $* --fresh --log-level=WARNING
	touch $@

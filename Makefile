PYTHON ?= python3
CORPUS ?= ../shared/corpus
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint requirements.lock
# python-sane is built from source, so it is installed only where libsane's header is.
SCANNER := $(shell printf '\043include <sane/sane.h>\n' | $(CC) -E - >/dev/null 2>&1 && echo scanner)
RUNTIME := .venv/installed$(SCANNER:%=-with-%)

.PHONY: demo install test lint test-tflite-runtime test-arm test-installer test-rebuild fuzz benchmark models lock

demo: $(RUNTIME)
	$(BIN)/inkstand demo

install: $(RUNTIME)

test: lint
	$(BIN)/pytest

# mypy and import-linter need the package as one tree, which is made of links to the sources.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lint && mkdir -p build/lint
	cp -Rs "$(CURDIR)/appliance" build/lint/inkstand
	cp -Rs "$(CURDIR)/drivers" "$(CURDIR)/models" build/lint/inkstand
	$(BIN)/mypy
	PYTHONPATH=build/lint $(BIN)/lint-imports --no-cache

# The analysis with the packages that 32-bit ARM gets. tflite-runtime has wheels up to Python 3.11.
test-tflite-runtime:
	$(PYTHON) -m venv .venv-tflite
	sed -n -e "s/ ; platform_machine == 'armv7l'$$//p" -e '/;/!p' requirements.lock > .venv-tflite/arm.lock
	.venv-tflite/bin/python -m pip install --quiet --constraint .venv-tflite/arm.lock \
		tflite-runtime opencv-python-headless pillow msgspec defusedxml hypothesis pytest
	.venv-tflite/bin/python -m pip install --quiet --no-deps --editable .
	.venv-tflite/bin/python -m pytest tests/analysis

# The analysis under qemu. INKSTAND_ARM_PAGES=N takes more real pages of each set.
test-arm: .venv/installed-dev
	$(BIN)/pytest -s tests/machines/test_arm.py

# As root. INKSTAND_DEBIAN=trixie tries that release.
test-installer: .venv/installed-dev
	$(BIN)/pytest tests/machines/test_installer.py

# Every step of `make models`, on a few pages.
test-rebuild: .venv/installed-dev .venv/installed-training
	$(BIN)/pytest tests/machines/test_rebuild.py

fuzz: .venv/installed-dev
	$(BIN)/python -m tests.fuzzing 300000

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(CORPUS)

models: .venv/installed-training
	$(BIN)/python -m training $(CORPUS)

lock: $(RUNTIME)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --output-file requirements.lock

$(RUNTIME): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable '.$(SCANNER:%=[%])'
	touch $@

.venv/installed-dev .venv/installed-training: .venv/installed-%: $(RUNTIME)
	$(BIN)/python $(INSTALL) --editable '.[$*]'
	touch $@

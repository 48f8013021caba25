PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= $(VENV)/lowest
INSTALL := $(BIN)/pip install --constraint constraints.txt

# PyPI's torch for Linux brings CUDA, which is of no use without an NVIDIA card.
TORCH ?= $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 && echo cpu || echo pypi)
TORCH_INDEX ?= https://download.pytorch.org/whl/$(TORCH)

.PHONY: demo test lint gpu install test-lowest

demo: $(VENV)/.installed
	$(BIN)/illusionlab search simultaneous-contrast

test: $(VENV)/.developing
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed

# Needs no network, so it installs nothing: without a $(VENV) it takes $(PYTHON) as it is.
# The table is printed even if a test fails.
GPU_PYTHON ?= HF_HUB_OFFLINE=1 PYTHONPATH=. $(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON))
gpu:
	@$(GPU_PYTHON) -c "import sys, torch; torch.cuda.is_available() or sys.exit('torch finds no CUDA device.')"
	$(GPU_PYTHON) -m pytest tests/observers -k cuda -m "not model"; tests=$$?; \
		$(GPU_PYTHON) benchmarks/inversion.py default sd15 --random --device cuda && exit $$tests

# The oldest version of each dependency that pyproject.toml allows. pip cannot choose those.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/pip install uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST)/bin/python --resolution lowest-direct \
		--extra dask pyproject.toml > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --python $(LOWEST)/bin/python --constraint $(LOWEST)/lowest.txt \
		--editable '.[dev]'
	$(LOWEST)/bin/pytest -m "not browser"

# A wheel at hand (pip's find-links) comes first. Then one try, since PyPI is there to fall back on.
$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	@[ $(TORCH) = pypi ] || { \
		echo "Installing the $(TORCH) build of torch."; \
		$(INSTALL) --no-deps --no-index torch 2>/dev/null || \
		$(INSTALL) --no-deps --retries 0 --timeout 15 --index-url $(TORCH_INDEX) torch || \
		echo "$(TORCH_INDEX) gave no torch. Taking PyPI's, which on Linux is 2.9 GB with CUDA."; }
	$(INSTALL) --editable .
	touch $@

# Without a Chromium, the tests of pages are skipped.
$(VENV)/.developing: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	command -v chromium || command -v google-chrome || $(BIN)/playwright install chromium || true
	touch $@

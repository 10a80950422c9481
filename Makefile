PYTHON ?= python3
BIN := .venv/bin
FEDERATED := .venv-federated/bin/python
TORCH := torch>=2.13,<2.14
DATA ?= data

.PHONY: install demo test check bench schema

install: .venv/ready

demo: .venv/ready
	$(BIN)/moodcue demo $(ARGS)

test: check
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --ignore tests/federated
	OMP_NUM_THREADS=1 $(FEDERATED) -m pytest tests/federated

check: .venv-federated/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy --python-executable $(FEDERATED)

schema: .venv/ready
	$(BIN)/python -m tests.contract.published

bench: .venv/ready
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

# On Linux, torch's default build brings gigabytes of CUDA. With no GPU, take the CPU build: from a wheel that pip
# has at hand, or else from torch's own index.
.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet --no-deps --no-index "$(TORCH)" 2>/dev/null || \
		$(BIN)/pip install --quiet --no-deps --index-url https://download.pytorch.org/whl/cpu "$(TORCH)"; \
	fi
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable . --group dev
	touch $@

# Flower pins older versions of several libraries, so it gets an environment of its own, in front of the main one.
.venv-federated/ready: .venv/ready
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-federated
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(FEDERATED) "flwr[dp]>=1.42,<1.43"
	echo "import site; site.addsitedir('$$(echo "$(CURDIR)"/.venv/lib/python*/site-packages)')" \
		> "$$(echo .venv-federated/lib/python*/site-packages)/main.pth"
	touch $@

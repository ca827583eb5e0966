# Every target needs only Python 3.11 or later and make; .venv is built from the lock file.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.synced

.PHONY: demo test lint format peers bench gpu quality

demo: $(READY)
	$(BIN)/jaxmatch process examples/process/orders

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# PyTorch goes first, so that no other peer chooses its version.
peers: $(READY)
	$(BIN)/pip install torch==2.13.0
	$(BIN)/pip install -r bench/peers.txt

bench: $(READY)
	$(BIN)/pytest -q bench --benchmark-quiet

# On a machine with an NVIDIA card: the kernels' tests, then their answers and times beside PyTorch.
gpu: $(READY)
	$(BIN)/uv sync --quiet --frozen --inexact --extra cuda
	$(BIN)/pip install torch pykeen pytorch-crf sentence-transformers
	$(BIN)/jaxmatch bench --device gpu -o gpu.json -o gpu.html
	$(BIN)/python -c "import torch; assert torch.cuda.is_available(), 'this PyTorch has no CUDA'"
	$(BIN)/pytest -q tests/kernels
	$(BIN)/pytest -q bench/test_kernels.py --benchmark-quiet

quality: $(READY)
	for table in bench/quality_*.py; do $(BIN)/python -m bench.$$(basename $$table .py) || exit; done

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0

$(READY): uv.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode
	touch $@

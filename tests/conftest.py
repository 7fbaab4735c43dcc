"""Settings that make the tests, and their subprocesses, cheap to run."""

import gc
import os
import sys

import pytest

# Container images often forbid bytecode files, and then every process compiles purecrf again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# NumPy's idle threads spin, on cores that other tests are using.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# By default the collector searches the peers' modules and every test, over and over.
USUAL_THRESHOLD = gc.get_threshold()
gc.set_threshold(50_000)


@pytest.fixture
def usual_collector():
    """For a test of memory, which must see garbage freed as soon as a user would."""
    ours = gc.get_threshold()
    gc.set_threshold(*USUAL_THRESHOLD)
    yield
    gc.set_threshold(*ours)


def pytest_collection_finish():
    gc.freeze()

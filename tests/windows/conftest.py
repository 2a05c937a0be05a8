"""These tests need Windows' own rules for files, pipes and shells. `scripts/wine.py` runs them on Linux."""

import sys

import pytest

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]


@pytest.fixture
def user_name():
    return "张 三"

"""The hook's quick way of importing gives what Python's own would, whatever state the bytecode is in."""

import shutil
import sys

import pytest

from tests.sandbox import ROOT

SHOW = """
import sys
sys.path[:0] = ['.']
import guard.hook, guard.store.files as files
print(type(files.__loader__).__name__, files.X)
"""


@pytest.fixture
def imported(box):
    shutil.copytree(ROOT / "guard", box.root / "guard", ignore=shutil.ignore_patterns("__pycache__"))
    with open(box.root / "guard/store/files.py", "a") as file:
        file.write("X = 1\n")
    return lambda *flags: box.run(sys.executable, *flags, "-c", SHOW, cwd=box.root, check=True).stdout.split()


def test_only_current_bytecode_is_used(box, imported):
    assert [imported("-S"), imported("-S")] == [["SourceFileLoader", "1"], ["Finder", "1"]]
    with open(box.root / "guard/store/files.py", "a") as file:
        file.write("X = 2\n")
    assert [imported("-S"), imported("-S")] == [["SourceFileLoader", "2"], ["Finder", "2"]]


def test_a_program_that_imports_the_hook_is_left_alone(imported):
    assert [imported(), imported()] == [["SourceFileLoader", "1"]] * 2

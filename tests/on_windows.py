"""Lets the suite run on Windows: a test that reaches for something POSIX is skipped, with that as its reason."""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from unittest import SkipTest

import pytest

from guard import hosts, system

IS_WINDOWS = sys.platform == "win32"
only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="needs Windows")

_SHELLS = ("sh", "bash", "zsh", "dash")


def _skip(what, *_, **__):
    raise SkipTest(f"needs {what}")  # unlike pytest's own, pytest can ignore this where it makes links itself


def with_slashes(path):
    """The same path, which prints in Guard's form and so can be put into a command for bash."""
    return _SlashedPath(path) if IS_WINDOWS else path


def remove_tree(folder):
    """Windows deletes no read-only file, and git makes its objects so."""
    shutil.rmtree(folder, onerror=lambda _, path, __: system.unlink(path))


def _checked_start(start, process, args, *rest, **options):
    program = "sh" if options.get("shell") else pathlib.Path(args[0]).name
    if program in _SHELLS:
        _skip("a POSIX shell")
    try:
        start(process, args, *rest, **options)
    except FileNotFoundError:
        _skip("a POSIX program")


def skip_unportable(items):
    """Those that name a host which refuses on Windows, and those that the list gives a reason for."""
    listed = tomllib.loads(pathlib.Path(__file__).with_name("windows").joinpath("unportable.toml").read_text("utf-8"))
    refusing = "|".join(name for name in hosts.HOSTS if not hosts.is_supported(name))
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        reasons = [reason for reason, starts in listed.items() if name.startswith(tuple(starts))]
        if not name.startswith("windows/") and re.search(rf"(?<![a-z])({refusing})s?(?![a-z])", name):
            reasons.append("a host that is not supported on Windows")
        if reasons:
            item.add_marker(pytest.mark.skip(f"needs {reasons[0]}"))


def stand_in():
    import pexpect

    os.symlink, os.mkfifo = partial(_skip, "symbolic links"), partial(_skip, "named pipes")
    pexpect.spawn = partial(_skip, "a POSIX terminal")
    start = subprocess.Popen.__init__
    subprocess.Popen.__init__ = lambda *args, **options: _checked_start(start, *args, **options)


if IS_WINDOWS:

    class _SlashedPath(pathlib.WindowsPath):
        def __str__(self):
            return super().__str__().replace("\\", "/")

        def as_posix(self):
            return str(self)

import os
import shutil

import pytest
from hypothesis import settings

from guard.system import HOME_VARIABLE
from tests import on_windows, sandbox

if on_windows.IS_WINDOWS:
    on_windows.stand_in()
    pytest_collection_modifyitems = on_windows.skip_unportable

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cleared_environment(tmp_path_factory):
    """No test may see the real home, or a variable that points into it."""
    saved = dict(os.environ)
    os.environ.clear()
    home = str(tmp_path_factory.mktemp("home"))
    os.environ.update(sandbox.OF_WINDOWS | {"HOME": home, HOME_VARIABLE: home, "PATH": saved["PATH"]})
    yield
    os.environ.update(saved)


@pytest.fixture(scope="session")
def shared_box(tmp_path_factory, cleared_environment):
    """For tests that only judge. Nothing may write to it."""
    return sandbox.build(tmp_path_factory.mktemp("shared"))


@pytest.fixture
def tmp_path(tmp_path):
    return on_windows.with_slashes(tmp_path)


@pytest.fixture
def box(shared_box, tmp_path):
    """A sandbox of the test's own."""
    shutil.copytree(shared_box.root, tmp_path / "box", symlinks=True)
    return sandbox.Sandbox((tmp_path / "box").resolve())

"""Guard's version, and where the shipped data lies: inside the package in a wheel, beside it in a checkout."""

import os

from guard.paths import with_slashes

VERSION = "0.3.0"
PACKAGE = with_slashes(os.path.dirname(__file__))


def resource(name: str) -> str:
    """The path of `rules.json`, `SKILL.md`, `skill` or a file of the `plugin`."""
    packaged = f"{PACKAGE}/data/{name}"
    return packaged if os.path.exists(packaged) else f"{os.path.dirname(PACKAGE)}/{name}"

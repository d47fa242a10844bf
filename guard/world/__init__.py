"""Lazy, read-only facts about the machine. A World remembers its answers, so it serves one moment only."""

from __future__ import annotations

import os
import stat

from guard.paths import below, guard_home_of, home_of, is_root, open_text, real_folder, repo_root, within
from guard.system import TEMP_FOLDERS, entry_is_link, lstat, real_path, temp_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Mapping
    from typing import Any, TypeVar

    T = TypeVar("T")

TEMP_PARENTS = ("/var/folders", "/private/var/folders", "/run/user")
SYSTEM_FOLDERS = frozenset(
    "/Applications /Library /System /Users /Volumes /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt"
    " /private /private/etc /private/var /proc /root /run /sbin /srv /sys /usr /usr/bin /usr/include /usr/lib"
    " /usr/lib64 /usr/libexec /usr/local /usr/sbin /usr/share /var /var/lib /opt/homebrew /System/Volumes"
    " /System/Volumes/Data".split()
)


class World:
    def __init__(self, cwd: str, env: Mapping[str, str]) -> None:
        self.env = env
        self.cwd = real_folder(cwd)
        self.home = home_of(env)
        self.guard_home = guard_home_of(env)
        self.project = repo_root(self.cwd) or self.cwd
        self.facts: list[str] = []  # what was consulted, for `guard explain`
        self.calls_judged = 0  # one World may serve many calls, as in a replay
        self.unlisted: set[str] = set()  # folders that are there but could not be listed
        self.unknowns: list[str] = []  # why a look failed, once for each time that its answer was wanted
        self._kinds: dict[str, str | None] = {}
        self._answers: dict[Hashable, Any] = {}

    @property
    def shell_home(self) -> str:
        """Git Bash goes by HOME, which need not be the profile."""
        return self.remember("HOME", lambda: real_path(self.env.get("HOME") or self.home))

    def remember(self, key: Hashable, find: Callable[[], T]) -> T:
        if key not in self._answers:
            self._answers[key] = find()
        answer: T = self._answers[key]
        return answer

    def kind(self, path: str) -> str | None:
        """`file`, `dir`, `link` or `special`, without following a final link; None when nothing is there."""
        if path not in self._kinds:
            try:
                mode = stat.S_IFMT(lstat(path).st_mode)
                self._kinds[path] = {stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "link"}.get(
                    mode, "special"
                )
            except PermissionError:
                self._kinds[path] = "file"  # anything may lie there, and sudo would reach it
            except (OSError, ValueError):
                self._kinds[path] = None
        return self._kinds[path]

    def entries(self, folder: str) -> dict[str, str]:
        """The kind of each name in a folder; nothing if it cannot be listed."""
        return self.remember(("entries", folder), lambda: self._list(folder))

    def text(self, path: str, limit: int = 1 << 18) -> str | None:
        """The text of a regular file of at most `limit` bytes."""
        try:
            if self.kind(path) != "file" or os.path.getsize(path) > limit:
                return None
            with open_text(path) as file:
                return file.read()
        except OSError:
            return None

    def repo_of(self, path: str) -> str | None:
        return self.remember(("repo", path), lambda: repo_root(path))

    def in_project(self, path: str) -> bool:
        return within(path, self.project) and (not is_root(self.project) or not self._under_temp(path))

    def in_workspace(self, path: str) -> bool:
        """In the project, in another work tree, or under the folder where the agent is. A home folder is neither."""
        if self.in_project(path):
            return True
        tops = (self.repo_of(path), self.cwd)
        return any(top and within(path, top) and not within(self.home, top) for top in tops)

    def is_temp(self, path: str) -> bool:
        """Whether `path` lies inside a temp folder. The project and home never do, nor the folders that hold them."""
        root = self._under_temp(path)
        return root is not None and not any(
            within(kept, path) or (within(path, kept) and len(kept) > len(root)) for kept in (self.project, self.home)
        )

    def temp_roots(self) -> tuple[str, ...]:
        return self.remember("temp", self._temp_roots)

    def pretty(self, path: str) -> str:
        """A path as short as it can be for a message."""
        if path != self.project and not is_root(self.project) and within(path, self.project):
            return below(self.project, path)
        return "~" + path[len(self.home) :] if not is_root(self.home) and within(path, self.home) else path

    def _under_temp(self, path: str) -> str | None:
        return next((root for root in self.temp_roots() if path != root and within(path, root)), None)

    def _temp_roots(self) -> tuple[str, ...]:
        chosen = real_path(temp_folder(self.env))
        # A TMPDIR that points at real files must not make them disposable.
        named_so = "tmp" in chosen.lower().rpartition("/")[2] or chosen.lower().endswith("temp")
        trusted = named_so or any(within(chosen, folder) for folder in TEMP_PARENTS)
        return (chosen, *TEMP_FOLDERS) if trusted and chosen not in (self.home, self.project) else TEMP_FOLDERS

    def _list(self, folder: str) -> dict[str, str]:
        try:
            with os.scandir(folder) as found:
                return {entry.name: _kind_of(entry) for entry in found}
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}
        except OSError:
            self.unlisted.add(folder)
            return {}


def _kind_of(entry: os.DirEntry[str]) -> str:
    if entry_is_link(entry):
        return "link"
    if entry.is_dir():
        return "dir"
    return "file" if entry.is_file() else "special"

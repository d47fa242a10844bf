"""One place where Guard can be installed: a host's settings for the user, or for a project."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from guard import hosts
from guard.hosts.setup import Setup, absolute_path
from guard.install import InstallRefused
from guard.world import World


@dataclass(frozen=True)
class Target:
    host: str
    folder: str
    root: str  # the home or the project
    project: bool = False

    @property
    def title(self) -> str:
        return hosts.HOSTS[self.host].title

    @property
    def setup(self) -> Setup:
        return hosts.load(self.host).SETUP

    @property
    def file(self) -> Path:
        return self.path(self.setup.file)

    def path(self, name: str) -> Path:
        return Path(absolute_path(name, self.folder, self.root))

    def install_command(self, *, always: bool) -> str:
        flags = {"--project": self.project, "--always": always}
        return " ".join(["guard install", self.host, *(flag for flag, wanted in flags.items() if wanted)])


def target_for(host: str, world: World, *, project: bool = False) -> Target:
    entry = hosts.HOSTS[host]
    if project:
        return Target(host, f"{world.project}/{entry.project_folder}", world.project, project=True)
    return Target(host, Path(entry.user_folder(world.home, world.env)).absolute().as_posix(), world.home)


def targets_for(host: str, world: World) -> list[Target]:
    """Every place that the host reads when it is started here."""
    user, project = target_for(host, world), target_for(host, world, project=True)
    return [user, project] if hosts.HOSTS[host].project_folder and project.folder != user.folder else [user]


def on_machine(host: str, world: World) -> bool:
    on_path = any(shutil.which(program, path=world.env.get("PATH")) for program in hosts.HOSTS[host].programs)
    return on_path or Path(target_for(host, world).folder).is_dir()


def read(path: Path) -> str | None:
    """A file's text with its byte order mark and line ends as they are; None if there is no such file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise InstallRefused(f"{path} is not UTF-8. Save it as UTF-8") from None
    except OSError as error:
        raise InstallRefused(f"{path} cannot be read ({error.strerror}). Make it a readable file") from None

"""Reads package.json files and their workspaces, and runs their scripts."""

from __future__ import annotations

from guard import globs
from guard.lean import fastjson
from guard.lean.record import Record
from guard.paths import below, child, parent
from guard.shell import patterns
from guard.tools import scripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.shell.call import Call

MAX_WORKSPACES = 200


class Package(Record):
    path: str
    text: str
    name: str
    scripts: Mapping[str, str]
    env: Mapping[str, str]  # what the manager exports about it
    workspaces: tuple[str, ...]

    @property
    def folder(self) -> str:
        return parent(self.path)

    def line_of(self, script: str) -> int:
        start = max(self.text.find('"scripts"'), self.text.find('"tasks"'), 0)
        at = self.text.find(f'"{script}"', start)
        while at >= 0 and self.text[at + len(script) + 2 :].lstrip()[:1] != ":":
            at = self.text.find(f'"{script}"', at + 1)
        return self.text.count("\n", 0, max(at, start)) + 1


def read(call: Call, path: str | None, section: str = "scripts") -> Package | None:
    """None for a file that is missing or broken, as nothing would run then."""
    text = scripts.text_of(call, path) if path else None
    try:
        data = fastjson.loads(text) if text else None
    except (ValueError, RecursionError):
        return None
    if not path or not text or not isinstance(data, dict):
        return None
    env = {f"npm_package_{key}": value for key, value in _strings(data).items() if key in ("name", "version")}
    env |= {f"npm_package_config_{key}": value for key, value in _strings(data.get("config")).items()}
    listed = data.get("workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    workspaces = tuple(each for each in listed if isinstance(each, str)) if isinstance(listed, list) else ()
    return Package(path, text, env.get("npm_package_name", ""), _strings(data.get(section)), env, workspaces)


def _strings(table: object) -> dict[str, str]:
    items = table.items() if isinstance(table, dict) else ()
    return {key: value.replace("\0", "") for key, value in items if isinstance(value, str)}


def selected(call: Call, folder: str, filters: Sequence[str]) -> list[Package]:
    """The package that the folder belongs to, or with `filters` the workspaces that fit one by name or by path."""
    if not filters:
        package = read(call, scripts.nearest(call, folder, ("package.json",)))
        return [package] if package else []
    root = workspace_root(call, folder)
    if root is None:
        return []
    wanted = [each for each in filters if not each.startswith("!")] or ["**"]
    unwanted = [each[1:] for each in filters if each.startswith("!")]

    def fits(package: Package, selectors: Sequence[str]) -> bool:
        names = (package.name, package.name.rpartition("/")[2], below(root, package.folder))
        cores = (each.removesuffix("...").removeprefix("...").strip("{}^").removeprefix("./") for each in selectors)
        return any(globs.matches(core.rstrip("/"), name) for core in cores for name in names)

    return [package for package in _members(call, root) if fits(package, wanted) and not fits(package, unwanted)]


def workspace_root(call: Call, folder: str) -> str | None:
    return next((each for each in scripts.folders_above(folder) if _globs(call, each)), None)


def _globs(call: Call, folder: str) -> Sequence[str]:
    text = scripts.text_of(call, child(folder, "pnpm-workspace.yaml"))
    if text is None:
        package = read(call, child(folder, "package.json"))
        return package.workspaces if package else ()
    # One list of plain strings; a YAML library would take longer to import than the whole call.
    first, *lines = ("\n" + text).partition("\npackages:")[2].split("\n")
    items = first.partition("#")[0].strip(" []").split(",")
    for line in lines:
        if line[:1] not in ("", " ", "-", "#"):
            break
        items.append(line.partition("#")[0].strip().removeprefix("-"))
    return [name for item in items if (name := item.strip(" '\""))]


def _members(call: Call, root: str) -> list[Package]:
    paths: dict[str, None] = {}
    for pattern in _globs(call, root):
        # A deep glob would wander through every node_modules, and workspaces lie near the top.
        for depth in ("*", "*/*") if "**" in pattern else ("",):
            spelled = pattern.lstrip("!").removeprefix("./").rstrip("/").replace("**", depth) + "/package.json"
            try:
                found = [child(root, name) for name in patterns.glob(spelled, root, call.disk)]
            except patterns.TooMany:
                continue
            if pattern.startswith("!"):
                paths = {path: None for path in paths if path not in found}
            else:
                paths |= dict.fromkeys(path for path in found if "/node_modules/" not in path[len(root) :])
    return [package for path in list(paths)[:MAX_WORKSPACES] if (package := read(call, path))]


def run(
    call: Call, packages: Sequence[Package], names: Sequence[str], args: Sequence[str] = (), *, hooks: bool = True
) -> None:
    """Run these scripts wherever they exist. Extra arguments go to the script itself, and not to its pre and post."""
    extra = "".join(" " + scripts.quoted(arg) for arg in args)
    jobs = [
        (package, each, extra if each == name else "")
        for package in packages
        for name in names
        if name in package.scripts
        for each in ((f"pre{name}", name, f"post{name}") if hooks else (name,))
        if each in package.scripts
    ]

    def run_each() -> None:
        for package, name, tail in jobs:
            env = {**package.env, "npm_lifecycle_event": name, "INIT_CWD": call.state.cwd}
            text = package.scripts[name] + tail
            scripts.run_lines(call, text, package.path, package.line_of(name), package.folder, env)

    if jobs:
        scripts.follow(call, jobs[0][0].path, run_each)

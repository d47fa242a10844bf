"""`docker compose config`, which prints the project with its variables' values in place."""

from __future__ import annotations

import re

import yaml

from guard.argv.options import read_options
from guard.effects import Effect
from guard.paths import joined_path, parent
from guard.shell.state import Stream, joined
from guard.tools.files.readers import transformed
from guard.tools.lookup import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call

_DEFAULT_FILES = [
    f"{stem}{part}.{ending}"
    for part in ("", ".override")
    for stem in ("compose", "docker-compose")
    for ending in ("yaml", "yml")
]
_PRINTS_NO_VALUES = (
    "-h --help -q --quiet --services --volumes --networks --models --profiles --images --hash --variables"
    " --no-interpolate --lock-image-digests"
)


def config(call: Call, project: Options, args: Sequence[str]) -> None:
    """`project` holds the options that stand before the subcommand."""
    options = read_options(args, "-o --output --format --hash")
    if options.has(_PRINTS_NO_VALUES) or call.command.remote:
        return
    chosen = project.values("-f --file") or list(filter(None, (call.getenv("COMPOSE_FILE") or "").split(":")))
    folder = project.value("--project-directory") or (parent(call.path(chosen[0])) if chosen else ".")
    texts = [read(call, file) for file in chosen or (f"{folder}/{name}" for name in _DEFAULT_FILES)]
    services = [service for text in texts for service in _services(text, options.operands)]
    dotenvs = project.values("--env-file") or [f"{folder}/.env"]
    files = [] if options.has("--no-env-resolution") else [name for each in services for name in _env_files(each)]
    files = [joined_path(folder, name) for name in files]
    streams = [call.open(file) for file in (dotenvs if options.has("--environment") else files) if call.kind(file)]
    defined = set(re.findall(r"(?m)^(?:export )?\s*(\w+)\s*=\s*\S", "\n".join(read(call, file) for file in dotenvs)))
    names = sorted({name for each in services for name in _variables(each) if name in defined or call.getenv(name)})
    streams.append(Stream(carries=tuple((call, Effect("secret.variable", variable=name)) for name in names)))
    call.output = transformed(joined(streams))
    if target := options.value("-o --output"):
        call.overwrite(target)
        call.fill(target, call.output)
        call.output = Stream(text="")


def _services(text: str, wanted: Sequence[str]) -> list[dict[str, object]]:
    try:
        document = yaml.load(text, yaml.BaseLoader)  # it takes Compose's own tags, and makes every value text
    except (yaml.YAMLError, RecursionError):
        return []  # Compose prints only an error too
    services = document.get("services") if isinstance(document, dict) else None
    pairs = services.items() if isinstance(services, dict) else ()
    chosen = [each for name, each in pairs if not wanted or name in wanted]
    merged = [base for each in chosen if isinstance(each, dict) for base in _items(each.get("<<"))]
    return [each for each in chosen + merged if isinstance(each, dict)]


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _env_files(service: dict[str, object]) -> Iterator[str]:
    for item in _items(service.get("env_file")):
        name = item.get("path") if isinstance(item, dict) else item
        if isinstance(name, str):
            yield name


def _variables(service: dict[str, object]) -> Iterator[str]:
    """Those that it interpolates, and those that it passes on by name alone."""
    yield from re.findall(r"\$\{?(\w+)", yaml.safe_dump(service).replace("$$", ""))
    environment = service.get("environment")
    if isinstance(environment, dict):
        yield from (name for name, value in environment.items() if value in ("", "null"))
    else:
        yield from (item for item in _items(environment) if isinstance(item, str) and "=" not in item)

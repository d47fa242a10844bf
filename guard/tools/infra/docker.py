"""Containers that are removed, stopped all at once, or given the host."""

from __future__ import annotations

from guard.argv.options import long_options_but, read_options, without_leading
from guard.effects import Effect
from guard.paths import is_root
from guard.system import is_absolute
from guard.tools.infra.containers import volume_parts
from guard.tools.lookup import option, sources_of
from guard.words import known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.call import Call

_GLOBAL_VALUES = "-c --context -H --host -l --log-level --config --tlscacert --tlscert --tlskey --connection --url"
_RUN_SWITCHES = (
    "--rm --detach --interactive --tty --init --privileged --read-only --publish-all --quiet --oom-kill-disable"
    " --sig-proxy --replace --use-api-socket"
)
_SHORT_ID = 12
_ALL_POWERFUL = ("ALL", "SYS_ADMIN", "SYS_MODULE")
_SYSTEM = ("/etc", "/usr", "/boot", "/dev", "/proc", "/sys", "/root", "/var", "/bin", "/lib", "/home", "/Users")


def describe(call: Call) -> None:
    if {"rm", "remove", "kill", "stop", "run", "create", "exec"}.isdisjoint(call.args):
        return
    words = read_options(call.args, _GLOBAL_VALUES, in_order=True).operands
    verb, *args = without_leading(words, "container") or ("",)
    if verb in ("run", "create", "exec"):
        _started(call, args)
        if verb != "exec":
            call.effects.append(Effect("resource.create", subject=_subject(call, option(call, "--name"))))
    elif verb in ("rm", "remove", "kill", "stop") and "--help" not in args:
        options = read_options(args, "-t --time --timeout -s --signal --filter")
        everything = options.has("-a --all") or any(_lists_all(call, word) for word in options.operands)
        if verb in ("rm", "remove"):
            _removed(call, options.operands, everything=everything)
        elif everything:
            call.act("process.broad-kill", "stops every container on the machine, those of other projects too")


def _lists_all(call: Call, word: str) -> bool:
    sources = sources_of(call, word)
    narrowed = any(
        source.program == "grep"
        or any(arg in ("compose", "-f", "-qf", "-aqf") or arg.startswith("--filter") for arg in source.argv)
        for source in sources
    )
    return not narrowed and any(source.program == call.program and {"ps", "ls"} & {*source.argv} for source in sources)


def _removed(call: Call, names: Sequence[str], *, everything: bool) -> None:
    names = [name for name in names if not _made_here(call, name) and (known(name) or not call.command.in_script)]
    if everything:
        call.act("docker.rm", "removes every container on the machine, those of other projects too")
    else:
        for name in names:
            impact = f"removes {shown(name)}, and whatever was written outside a volume"
            call.effects.append(Effect("docker.rm", impact=impact, subject=_subject(call, name)))


def _subject(call: Call, name: str) -> str:
    """An id may be given short or whole. Another engine has other containers by the same names."""
    is_elsewhere = call.command.remote or call.args[0].startswith("-") or call.command.env
    is_id = len(name) > _SHORT_ID and not name.strip("0123456789abcdef")
    return f"container {name[:_SHORT_ID] if is_id else name}" if name and known(name) and not is_elsewhere else ""


def _made_here(call: Call, name: str) -> bool:
    """Whether an earlier command of this call started the container, under that name or printing that id."""
    printed = sources_of(call, name)
    return any(
        other.program == call.program
        and not {"run", "create"}.isdisjoint(other.args[:2])
        and (name == option(other, "--name") or other.command in printed)
        for other in call.walk.calls
    )


def _started(call: Call, args: Sequence[str]) -> None:
    long_values = long_options_but(args, _RUN_SWITCHES)
    options = read_options(args, f"-a -c -e -h -l -m -p -u -v -w {long_values}", in_order=True)
    added = [name.upper().removeprefix("CAP_") for value in options.values("--cap-add") for name in value.split(",")]
    if options.value("--privileged") in ("", "true") or any(name in _ALL_POWERFUL for name in added):
        call.act("docker.privileged", "the container can reach the host's devices and kernel")
    if options.value("--pid") == "host":
        call.act("docker.host-access", "the container can see and signal the host's processes")
    for volume in options.values("-v --volume"):
        source, inside, mode = volume_parts(volume)
        if inside:
            _mounted(call, source, read_only="ro" in mode.split(","))
    for mount in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in mount.split(","))
        _mounted(call, fields.get("source") or fields.get("src", ""), read_only="readonly" in fields or "ro" in fields)


def _mounted(call: Call, source: str, *, read_only: bool) -> None:
    if not (source.startswith(".") or is_absolute(source)) or not known(source):
        return
    path = call.path(source)
    is_system = source.rstrip("/") in _SYSTEM or path in (*_SYSTEM, call.world.home)
    if is_root(path) or (is_system and not read_only):
        call.act("docker.privileged", f"mounts the host's {shown(call.world.pretty(path))} in the container")
    elif source.endswith(("docker.sock", "podman.sock")):
        call.act("docker.host-access", "the container can control every other container")


HANDLERS = dict.fromkeys(("docker", "podman", "nerdctl"), describe)

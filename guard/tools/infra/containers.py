"""Commands that run in a container, a pod or a hosted app. Their paths are not local, unless a mount makes them so."""

from __future__ import annotations

import posixpath

from guard import windows_paths
from guard.argv.options import read_options, take_options, without_leading
from guard.effects import Effect
from guard.paths import name_of, within
from guard.shell.state import Stream, joined
from guard.system import is_absolute
from guard.words import hole, known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call

_GLOBAL = "-c --context -H --host -l --log-level --config --tlscacert --tlscert --tlskey --connection --url"
_COMPOSE = "-f --file -p --project-name --project-directory --profile --env-file --ansi --progress --parallel"
_EXEC = "-e --env --env-file -u --user -w --workdir --detach-keys --index"
_RUN = (
    f"{_EXEC} -a --attach --add-host --annotation --blkio-weight --cap-add --cap-drop --cgroup-parent --cgroupns"
    " --cidfile --cpu-period --cpu-quota -c --cpu-shares --cpus --cpuset-cpus --cpuset-mems --device --dns --dns-option"
    " --dns-search --domainname --entrypoint --env-from-file --expose --gpus --group-add --health-cmd --health-interval"
    " --health-retries --health-start-period --health-timeout -h --hostname --ip --ip6 --ipc --isolation -l --label"
    " --label-file --link --log-driver --log-opt --mac-address -m --memory --memory-reservation --memory-swap --mount"
    " --name --net --network --network-alias --oom-score-adj --pid --pids-limit --platform --pod -p --publish --pull"
    " --restart --runtime --secret --security-opt --shm-size --stop-signal --stop-timeout --storage-opt --sysctl"
    " --tmpfs --ulimit --userns --uts -v --volume --volume-driver --volumes-from"
)
_KUBECTL = (
    "-n --namespace --context --cluster --kubeconfig -c --container --user -s --server --as --token --request-timeout"
    " --pod-running-timeout -f --filename --image --env --restart"
)
_ENTRY_POINTS = {"terraform": "terraform", "opentofu": "tofu", "aws-cli": "aws", "kubectl": "kubectl", "helm": "helm"}
_NO_STATE = ("secret.environment", "secret.remote-file", "secret.variable")


def _engine(call: Call) -> None:
    if {"exec", "run", "cp", "config", "convert"}.isdisjoint(call.args):
        return
    composed = call.program.endswith("-compose")
    words = call.args if composed else read_options(call.args, _GLOBAL, in_order=True).operands
    if composed or words[:1] == ("compose",):
        project = read_options(words if composed else words[1:], _COMPOSE, in_order=True)
        composed, words = True, project.operands
        if words[:1] in (("config",), ("convert",)):
            from guard.tools.infra import compose

            compose.config(call, project, words[1:])
    words = without_leading(words, "container")
    if words[:1] == ("cp",) and "--dry-run" not in call.args:
        _copy_out(call, read_options(words[1:], "--index"))
    if not words or words[0] not in ("exec", "run"):
        return
    options = read_options(words[1:], _RUN if words[0] == "run" else _EXEC, in_order=True)
    if not options.operands or options.has("--help --dry-run") or (composed and "--dry-run" in call.args[:2]):
        return
    target, *argv = options.operands
    fresh = words[0] == "run" and not composed
    entry = options.value("--entrypoint") or (_ENTRY_POINTS.get(name_of(target).partition(":")[0]) if fresh else None)
    argv = [*(entry or "").split(), *without_leading(argv, "--")]
    stdin = call.stdin if composed or options.has("-i --interactive") else Stream(text="")
    container = "a new container of" if fresh else "container"
    place = shown(f"{'service' if composed else container} {target}")
    first, output = len(call.walk.calls), list[Stream]()
    cwd, env = options.value("-w --workdir"), _environment(call, options)
    call.walk.scoped(lambda: call.run(argv, cwd=cwd, env=env, remote=place, stdin=stdin), sink=output)
    mounts = _mounts(options)
    throwaway = fresh and not options.has("--volumes-from")
    for inner in call.walk.calls[first:]:
        inner.effects[:] = [effect for effect in inner.effects if _stays_remote(call, effect, mounts, throwaway)]
    printed = joined(output)
    if throwaway and not options.has("--env-file"):  # it holds no secrets but those that it is handed
        carries = tuple(item for item in printed.carries if _is_handed(item[1], mounts, env))
        printed = printed.replace(carries=carries)
    call.output, call.outcome = printed, None


def _copy_out(call: Call, options: Options) -> None:
    """A copy into a container stays on this machine, and so is no upload."""
    from guard.tools.network.remote import download, is_remote

    if len(options.operands) == 2 and not options.has("--help"):
        source, target = options.operands
        if is_remote(source) and target == "-":
            call.output = Stream(carries=((call, Effect("secret.remote-file", source.partition(":")[2])),))
        elif is_remote(source):
            download(call, source, target)


def _environment(call: Call, options: Options) -> dict[str, str]:
    from guard.tools.scripts import variable

    pairs = (setting.partition("=") for setting in options.values("-e --env"))
    return {name: value if equals else variable(call, name) or hole(name) for name, equals, value in pairs}


def volume_parts(volume: str) -> list[str]:
    """The source, the folder in the container and the mode. The colon of a drive parts nothing."""
    drive = volume[:2] if is_absolute(volume) and windows_paths.has_drive(volume) else ""
    source, *rest = volume.removeprefix(drive).split(":")
    return [drive + source, *rest, "", ""][:3]


def _mounts(options: Options) -> dict[str, str | None]:
    """Each folder in the container with the local path behind it: empty for a volume, None if it is read-only."""
    mounts: dict[str, str | None] = {}
    for volume in options.values("-v --volume"):
        source, inside, mode = volume_parts(volume)
        local = source if source.startswith(".") or is_absolute(source) or not known(source) else ""
        if inside:
            mounts[inside.rstrip("/") or "/"] = None if "ro" in mode.split(",") else local
    for mount in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in mount.split(","))
        inside = fields.get("target") or fields.get("dst") or fields.get("destination") or ""
        local = (fields.get("source") or fields.get("src") or "") if fields.get("type") == "bind" else ""
        if inside and fields.get("type") != "tmpfs":
            read_only = fields.get("readonly", fields.get("ro", "false")) not in ("false", "0")
            mounts[inside.rstrip("/") or "/"] = None if read_only else local
    return mounts


def _stays_remote(call: Call, effect: Effect, mounts: Mapping[str, str | None], throwaway: bool) -> bool:
    """A write or a delete under a bind mount is a local one, and one elsewhere in a new container loses nothing."""
    if effect.kind not in ("remote.change", "remote.delete"):
        return True
    from guard.tools.globbing import expanded

    path = posixpath.normpath(effect.path) if effect.path and known(effect.path) else effect.path
    above = max((inside for inside in mounts if within(path, inside)), key=len, default=None)
    if effect.kind == "remote.change":
        if above is not None and (local := mounts[above]):
            (call.overwrite if effect.replaces else call.modify)(local + path[len(above.rstrip("/")) :])
        return bool(call.command.remote) and not throwaway  # a container here is no other machine
    if not path:
        return True
    below = [
        inside for inside in mounts if inside != above and within(inside, path.removesuffix("*").rstrip("/") or "/")
    ]
    reached = [(mounts[inside], "") for inside in below]
    if above is not None:
        reached.append((mounts[above], path[len(above.rstrip("/")) :]))
    for local, rest in reached:
        if local:
            call.delete(expanded(call, local + rest), recursive=True)
    if any(local == "" for local, _ in reached):
        return True
    if not path.startswith("/"):  # relative to the image's own working directory, which may be a mount
        return not throwaway or any(local is not None for local in mounts.values())
    return above is None and not throwaway


def _is_handed(effect: Effect, mounts: Mapping[str, str | None], env: Mapping[str, str]) -> bool:
    from guard.secrets.keys import is_secret_variable

    if effect.kind == "secret.remote-file":
        return any(within(effect.path, inside) or not effect.path.startswith("/") for inside in mounts)
    return effect.kind not in _NO_STATE or any(map(is_secret_variable, env))


def _kubectl(call: Call) -> None:
    if not {"exec", "run", "rsh", "debug"}.intersection(call.args):
        return
    options = read_options(call.args, _KUBECTL)
    verb, pod = (*options.operands, "", "")[:2]
    argv: Sequence[str] = options.operands[2 if options.dashes is None else options.dashes :]
    if verb not in ("exec", "run", "rsh", "debug") or options.has("-h --help --dry-run"):
        return
    if options.dashes is None:  # the older form, in which the command's own options follow the pod
        argv = read_options(call.args[call.args.index(pod) + 1 :], _KUBECTL, in_order=True).operands if pod else ()
    where = [
        f"{noun} {value}"
        for noun, names in (("context", "--context"), ("namespace", "-n --namespace"))
        if (value := options.value(names))
    ]
    place = f"pod {pod}" + (f" ({', '.join(where)})" if where else "")
    call.run(argv, remote=shown(place), stdin=call.stdin if options.has("-i --stdin") else Stream(text=""))


def _heroku(call: Call) -> None:
    if call.args[:1] not in (("run",), ("run:detached",)):
        return
    values = "-a --app -r --remote -s --size -e --env --type"
    options, words = take_options(call.args[1:], values, "-x --exit-code --no-tty --no-notify")
    app = options.value("-a --app -r --remote") or ""
    call.run_shell(" ".join(words), remote=shown(f"Heroku app {app}".strip()))


def _fly(call: Call) -> None:
    options = read_options(call.args, "-a --app -C --command -c --config -r --region -u --user --machine")
    if "console" in options.operands[:2] and (line := options.value("-C --command")):
        call.run_shell(line, remote=shown(f"Fly app {options.value('-a --app') or ''}".strip()))


HANDLERS = {
    **dict.fromkeys(("docker", "podman", "nerdctl", "docker-compose", "podman-compose"), _engine),
    **dict.fromkeys(("kubectl", "oc"), _kubectl),
    **dict.fromkeys(("fly", "flyctl"), _fly),
    "heroku": _heroku,
}

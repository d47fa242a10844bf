"""Programs that run another one from a package, a virtual environment or a file of variables."""

from __future__ import annotations

from guard.argv.options import before_dashes, read_options, without_leading
from guard.lean.record import Record
from guard.paths import joined_path
from guard.system import is_absolute
from guard.words import UNKNOWN, hole, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call


class Runner(Record):
    verbs: str = ""  # the subcommands that run something; none if it always does
    values: str = ""  # its options that take a value
    folder: str = ""  # those that name the working directory
    env_files: str = ""
    line: str = ""  # those that hold a shell command
    fetches: bool = False  # it is given a package, perhaps with a version, in place of a program
    hosted: bool = False  # it sets variables from a service, so the local files do not say which database is meant


_UV = (
    "--with -w --with-editable --with-requirements --from -p --python --project --package --extra --no-extra --group"
    " --no-group --only-group --index --default-index -i --index-url --extra-index-url -f --find-links --config-file"
    " --cache-dir --color --exclude-newer --python-preference --python-platform --resolution --prerelease --link-mode"
    " --index-strategy --refresh-package --reinstall-package -P --upgrade-package -c --constraints -C --config-setting"
)
_NPX = Runner("", "-p --package --prefix -w --workspace --registry --cache --loglevel", line="-c --call", fetches=True)
_CONDA = Runner("run", "-n --name -p --prefix -r --root-prefix", "--cwd")
_RUNNERS = {
    **dict.fromkeys(("npx", "pnpx", "bunx"), _NPX),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _CONDA),
    **dict.fromkeys(("bundle", "bundler"), Runner("exec e", "--gemfile")),
    **dict.fromkeys(("asdf", "rbenv", "pyenv"), Runner("exec")),
    "corepack": Runner(fetches=True),
    "uv": Runner("run", _UV, "--directory", "--env-file"),
    "uvx": Runner("", _UV, "--directory", "--env-file", fetches=True),
    "pipx": Runner("run", "--spec --python --pip-args -i --index-url", fetches=True),
    "poetry": Runner("run", "-P --project", "-C --directory"),
    "pipenv": Runner("run", "--python"),
    "pdm": Runner("run", "-p --project --venv -c --config"),
    "hatch": Runner("run", "-e --env -p --project"),
    "rye": Runner("run", "--pyproject"),
    "pixi": Runner("run exec", "-e --environment --manifest-path -s --spec"),
    "dotenv": Runner("", "-v -p -c", env_files="-e -f --file"),
    "dotenvx": Runner("run", "-e --env -fk --convention", env_files="-f --env-file"),
    "env-cmd": Runner("", "-e --environments -r --rc-file", env_files="-f --file"),
    "cross-env": Runner(),
    "direnv": Runner("exec"),
    "mise": Runner("exec x", "-j --jobs -E --env", "-C --cd", line="-c --command"),
    "doppler": Runner("run", "-p --project -c --config -t --token", line="--command", hosted=True),
    "infisical": Runner("run", "--env --path --projectId --token --domain --tags", line="--command", hosted=True),
    "railway": Runner("run local", "-s --service -e --environment -p --project", hosted=True),
    "vercel": Runner("env", "-e --environment --git-branch", "--cwd", hosted=True),
    "aws-vault": Runner("exec", "-d --duration -t --mfa-token --region"),
    "op": Runner("run", "--account", env_files="--env-file"),
}
_DOTENV_COMMANDS = ("list", "get", "set", "unset")  # python-dotenv's; the program of that name from npm has none
_PROGRAM_OF = {"awscli": "aws", "dotenv-cli": "dotenv", "aws-cdk": "cdk", "firebase-tools": "firebase"}


def program_of(package: str) -> str:
    """`prisma@6`, `@scope/tool@latest` and `ruff==0.6` are run by their bare names."""
    if package.startswith(".") or is_absolute(package) or not known(package):
        return package
    if package.startswith("@railway/cli"):
        return "railway"
    name = package.partition("/")[2] if package.startswith("@") else package
    for mark in "@=<>[":
        name = name.partition(mark)[0]
    return _PROGRAM_OF.get(name, name) or package


def _run(call: Call, runner: Runner, args: Sequence[str]) -> None:
    values = f"{runner.values} {runner.folder} {runner.env_files} {runner.line}"
    options = read_options(args, values, in_order=True)
    if runner.verbs:
        if not options.operands or options.operands[0] not in runner.verbs.split():
            return
        after = read_options(options.operands[1:], values, in_order=True)
        options = after.replace(given=options.given + after.given)
    if options.has("-h --help --version"):
        return
    words = _command(call, options)
    env, words = _assignments(words) if call.program == "cross-env" else (_variables(call, runner, options), words)
    files = _env_files(call, runner, options)
    outer = call.state.loaded
    call.state = call.state.replace(loaded=(*outer, *map(call.path, files)))
    if line := options.value(runner.line):
        call.run_shell(line, cwd=options.value(runner.folder), env=env)
    elif words:
        program = program_of(words[0]) if runner.fetches else words[0]
        call.run((program, *words[1:]), cwd=options.value(runner.folder), env=env)
    call.state = call.state.replace(loaded=outer)
    call.outcome = None


def _variables(call: Call, runner: Runner, options: Options) -> dict[str, str]:
    if call.program == "aws-vault":
        return {"AWS_VAULT": "".join(options.operands[:1])}
    if call.program == "dotenv":
        return _assignments(options.values("-v"))[0]
    return {"DATABASE_URL": UNKNOWN} if runner.hosted else {}


def _env_files(call: Call, runner: Runner, options: Options) -> list[str]:
    """The one that wins comes last."""
    files = options.values(runner.env_files)
    if call.program not in ("dotenv", "dotenvx", "env-cmd"):
        return files
    stage = options.value("-c")
    cascade = [] if stage is None else [f".{stage}", ".local", f".{stage}.local"]
    return [
        path
        for file in reversed(files or [".env"])
        for path in (file, *(file + ending for ending in cascade if call.kind(file + ending)))
    ]


def _command(call: Call, options: Options) -> list[str]:
    """The words that are run, without what the runner puts before them."""
    words, program = list(options.operands), call.program
    if program == "dotenv" and words[:1] and words[0] in _DOTENV_COMMANDS:
        if words[0] == "list":
            call.output = call.open(options.value("-f --file") or ".env")
        elif words[0] == "get" and words[1:]:
            call.output = call.stream_of(hole(words[1]))
        return []
    if program == "dotenv" and (name := options.value("-p")):
        call.output = call.stream_of(hole(name))
        return []
    if program in ("dotenv", "vercel") and words[:1] == ["run"]:
        return list(read_options(words[1:], _RUNNERS[program].values, in_order=True).operands)
    if program == "vercel" and call.args[:2] == ("env", "pull"):
        call.overwrite(next(iter(read_options(call.args[2:], "--environment --git-branch").operands), ".env.local"))
    if program == "vercel":
        return []
    if program in ("direnv", "aws-vault"):  # a folder or a profile comes first
        return list(without_leading(words[1:], "--"))
    if program == "mise":
        return words[words.index("--") + 1 :] if "--" in words and options.dashes is None else words
    if program == "uv" and options.has("-m --module"):
        return ["python", "-m", *words]
    if words and (words[0] == "-" or words[0].endswith(".py") or options.has("--script")):
        return ["python", *words]
    return words


def _assignments(args: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    env, words = {}, list(args)
    while words and "=" in words[0] and words[0].partition("=")[0].isidentifier():
        name, _, env[name] = words.pop(0).partition("=")
    return env, words


def _concurrently(call: Call) -> None:
    values = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes --restart-tries --restart-after"
    for line in read_options(call.args, values).operands:
        manager, colon, task = line.partition(":")
        call.run_shell(f"run-s '{task}'" if colon and manager in ("npm", "pnpm", "yarn", "bun") else line)


def _del(call: Call) -> None:
    """rimraf and del-cli expand globs themselves. A leading `!` spares what it matches."""
    from guard.tools.globbing import expanded

    options = read_options(call.args, "--cwd")
    if not options.has("-d --dry-run -h --help --version"):
        start = options.value("--cwd") or ""
        found = {word: expanded(call, joined_path(start, word.lstrip("!"))) for word in options.operands}
        spared = {path for word, paths in found.items() if word.startswith("!") for path in paths}
        call.delete([path for paths in found.values() for path in paths if path not in spared], recursive=True)


def _runner(call: Call) -> None:
    if call.program == "uv" and call.args[:2] == ("tool", "run"):
        _run(call, _RUNNERS["uvx"], call.args[2:])
    elif call.program == "dotenv":
        _run(call, _RUNNERS["dotenv"], _with_stage(call.args))
    else:
        _run(call, _RUNNERS[call.program], call.args)


def _with_stage(args: Sequence[str]) -> Sequence[str]:
    """dotenv-cli's -c may stand without its value."""
    at = args.index("-c") + 1 if "-c" in before_dashes(args) else 0
    return (*args[:at], "", *args[at:]) if at and "".join(args[at:][:1]).startswith("-") else args


def _shx(call: Call) -> None:
    call.run(read_options(call.args, in_order=True).operands)


def _cross_env_shell(call: Call) -> None:
    env, words = _assignments(call.args)
    call.run_shell(" ".join(words), env=env)


HANDLERS = {
    **dict.fromkeys(_RUNNERS, _runner),
    **dict.fromkeys(("rimraf", "del", "del-cli"), _del),
    "concurrently": _concurrently,
    "shx": _shx,
    "cross-env-shell": _cross_env_shell,
}

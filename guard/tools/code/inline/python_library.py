"""The functions of Python's library, and of well-known packages, that touch files, processes, secrets or databases."""

from __future__ import annotations

import os

from guard.globs import matches
from guard.lean.record import Record
from guard.paths import joined_path
from guard.shell.patterns import MAX_FOLDERS
from guard.tools.code.inline import operations as op
from guard.tools.code.inline import services
from guard.tools.code.inline.values import Handle, Listing, Location, Name, text_of, truth
from guard.words import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.tools.code.inline.operations import Args, Named, Operation
    from guard.tools.code.inline.program import Program

_FIRST_PARAMETERS = ("path", "file", "src", "dst", "args", "command", "cmd", "name", "pathname", "top")


class Tree(Record):
    """What `os.walk` returns."""

    program: Program
    top: str

    def levels(self) -> Iterator[object]:
        """Each level is read only once the loop has had its chance to prune the one above."""
        call, pending = self.program.call, [self.top]
        if self.program.kind(self.top) is None or not op.may_mutate(self.program):
            pending = []
            yield [joined_path(self.top, UNKNOWN), UNKNOWN, UNKNOWN]
        for number, folder in enumerate(pending):
            if number == MAX_FOLDERS:
                yield [joined_path(self.top, UNKNOWN), UNKNOWN, UNKNOWN]
                return
            if call.kind(folder) != "dir":
                continue
            entries = sorted(call.disk.entries(call.path(folder)).items())
            folders = Listing(name for name, kind in entries if kind == "dir")
            yield [folder, folders, Listing(name for name, kind in entries if kind != "dir")]
            pending += (joined_path(folder, name) for name in folders if isinstance(name, str))


def knows(name: str) -> bool:
    return name in _FUNCTIONS


def call(program: Program, name: str, args: Args, named: Named) -> object:
    if name not in _FUNCTIONS:
        return op.RESPONSE  # and whatever is taken from it
    return _FUNCTIONS[name](program, [*args, *(named[key] for key in _FIRST_PARAMETERS if key in named)], named)


def is_constant(name: str, method: str) -> bool:
    """Whether a method is called on a value of the library's, and is no function in its own right."""
    return bool(method) and name in ("os.environ", "sys.argv", "sys.stdin") and not knows(f"{name}.{method}")


def constant(program: Program, name: str) -> object:
    if name == "os.environ":
        return program.environment()
    if name == "sys.argv":
        return [program.file or "-c", *program.args]
    if name == "sys.stdin":
        return program.input()
    return {"sys.executable": "python", "os.sep": "/", "os.curdir": ".", "os.pardir": ".."}.get(name, Name(name))


def _as_path(operation: Operation) -> Operation:
    return lambda program, args, named: Location(text_of(operation(program, args, named)))


def test(*kinds: str) -> Operation:
    def answer(program: Program, args: Args, named: Named) -> object:
        kind = program.kind(op.word(args))
        return UNKNOWN if kind is None else kind in kinds

    return answer


def _subprocess(*, captures: bool) -> Operation:
    def run(program: Program, args: Args, named: Named) -> object:
        argv = [constant(program, arg.dotted) if isinstance(arg, Name) else arg for arg in _items(args[:1])]
        argv = argv[:1] if truth(named.get("shell")) else argv  # the shell gets only the first word as its command
        output = op.spawn(program, argv, {**named, "args": []})
        if isinstance(target := named.get("stdout"), Handle):
            program.fill(target.path, output, append=True)
        elif not (captures or "stdout" in named or truth(named.get("capture_output"))):
            program.show([output])
        return output

    return run


def _items(args: Args) -> list[object]:
    return [item for arg in args for item in (arg if isinstance(arg, list) else [arg])]


def _exec(program: Program, args: Args, named: Named) -> object:
    """`os.execvp(file, argv)` and `os.execlp(file, *argv)`."""
    program.show([op.spawn(program, _items(args[1:]), {})])
    return None


def _split_words(program: Program, args: Args, named: Named) -> object:
    import shlex

    try:
        return list[object](shlex.split(op.word(args)))
    except ValueError:
        return UNKNOWN


def _quote(program: Program, args: Args, named: Named) -> object:
    from guard.tools.scripts import quoted

    return quoted(op.word(args))


def _expand_variables(program: Program, args: Args, named: Named) -> object:
    import re

    return re.sub(r"\$\{?(\w+)\}?", lambda found: text_of(program.variable(found[1])), op.word(args))


def _glob(program: Program, args: Args, named: Named) -> object:
    pattern = op.word(args) if truth(named.get("recursive")) else op.word(args).replace("**", "*")
    return UNKNOWN if "root_dir" in named else op.glob(program, [pattern], {})


def entries(program: Program, args: Args, named: Named) -> object:
    names = op.list_folder(program, args, named)
    folder = op.word(args, 0, ".")
    return Listing(Location(joined_path(folder, name)) for name in op.words(names))


def _edit_in_place(program: Program, args: Args, named: Named) -> object:
    paths = op.words(args[0] if args else named.get("files", program.args))
    if truth(named.get("inplace")) is False:
        return program.derived([*map(program.read, paths)] or program.input())
    for path in paths:
        program.write(path, append=True)
    return UNKNOWN


def _dump(program: Program, args: Args, named: Named) -> object:
    target = args[1] if args[1:] else named.get("fp", named.get("stream"))
    if target is not None:
        op.show(program, args[:1], {"file": target})
    return program.derived(args[:1])


def _collection(program: Program, args: Args, named: Named) -> object:
    first = args[0] if args else []
    return type(first)(first) if isinstance(first, list) else list(first) if isinstance(first, dict) else first


def _enumerate(program: Program, args: Args, named: Named) -> object:
    return Listing([UNKNOWN, item] for item in _items(args[:1]))


def _range(program: Program, args: Args, named: Named) -> object:
    bounds = [arg for arg in args if isinstance(arg, int)]
    small = len(bounds) == len(args) in (1, 2) and all(0 <= bound <= 32 for bound in bounds)
    return list[object](range(*bounds)) if small and op.may_mutate(program) else UNKNOWN


def _fnmatch(program: Program, args: Args, named: Named) -> object:
    return matches(op.word(args, 1), op.word(args)) if known(op.word(args) + op.word(args, 1)) else UNKNOWN


def regex_test(function: str) -> Operation:
    """Only on text as short as a file's name, as a pattern may take very long on more."""

    def answer(program: Program, args: Args, named: Named) -> object:
        from guard.tools.files.regexes import compiled

        text = op.word(args, 1)
        pattern = compiled([op.word(args)]) if known(text) and len(text) < 256 and not (args[2:] or named) else None
        return bool(getattr(pattern, function)(text)) if pattern and op.may_mutate(program) else UNKNOWN

    return answer


def as_table(pairs: object) -> object:
    if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        return pairs
    return {key if isinstance(key, str | int) else UNKNOWN: value for key, value in pairs}


def _split_ending(program: Program, args: Args, named: Named) -> object:
    return list[object](os.path.splitext(op.word(args))) if known(op.word(args)) else UNKNOWN


def _any(program: Program, args: Args, named: Named) -> object:
    answers = [truth(item) for item in _items(args[:1])]
    return True if True in answers else UNKNOWN if None in answers else False


def _text(program: Program, args: Args, named: Named) -> object:
    return str(args[0]) if args and isinstance(args[0], str | int) else op.derived(program, args, named)


def _under(module: str, names: str) -> str:
    return " ".join(f"{module}.{name}" for name in names.split())


_FUNCTIONS = op.table(
    (op.remove, "os.remove os.unlink"),
    (op.remove_tree, "shutil.rmtree distutils.dir_util.remove_tree"),
    (op.open_file, "open io.open codecs.open builtins.open gzip.open aiofiles.open"),
    (op.truncate, "os.truncate"),
    (op.move, "os.rename os.replace os.renames shutil.move"),
    (op.copy, _under("shutil", "copy copy2 copyfile copytree")),
    (op.make_folder, "os.mkdir os.makedirs"),
    (op.change_mode, "os.chmod os.chown os.rmdir os.removedirs"),
    (_edit_in_place, "fileinput.input fileinput.FileInput"),
    (op.read_settings, "dotenv.dotenv_values"),
    (op.join, "os.path.join"),
    (op.absolute, "os.path.abspath os.path.realpath"),
    (op.folder_of, "os.path.dirname"),
    (op.base_name, "os.path.basename"),
    (_split_ending, "os.path.splitext"),
    (op.home, "os.path.expanduser"),
    (_expand_variables, "os.path.expandvars"),
    (op.working_folder, "os.getcwd"),
    (op.change_folder, "os.chdir"),
    (op.temp_folder, "tempfile.gettempdir"),
    (_as_path(op.temporary), _under("tempfile", "mkdtemp mktemp TemporaryDirectory")),
    (lambda *given: Handle(text_of(op.temporary(*given))), "tempfile.NamedTemporaryFile"),
    (lambda *given: [UNKNOWN, op.temporary(*given)], "tempfile.mkstemp"),
    (_as_path(op.join), _under("pathlib", "Path PosixPath PurePath")),
    (_as_path(op.home), "pathlib.Path.home"),
    (_as_path(op.working_folder), "pathlib.Path.cwd"),
    (test("file", "dir", "special"), "os.path.exists os.path.lexists"),
    (test("file"), "os.path.isfile"),
    (test("dir"), "os.path.isdir"),
    (_glob, "glob.glob glob.iglob"),
    (op.list_folder, "os.listdir"),
    (entries, "os.scandir"),
    (lambda program, args, named: Tree(program, op.word(args)), "os.walk"),
    (_fnmatch, "fnmatch.fnmatch fnmatch.fnmatchcase"),
    (op.system, "os.system"),
    (op.shell, "os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell"),
    (op.spawn, "asyncio.create_subprocess_exec"),
    (_subprocess(captures=False), _under("subprocess", "run call check_call Popen")),
    (_subprocess(captures=True), "subprocess.check_output"),
    (_exec, _under("os", "execv execvp execl execlp")),
    (_split_words, "shlex.split"),
    (_quote, "shlex.quote"),
    (op.show, "print pprint.pprint pprint.pp rich.print sys.stdout.write sys.stderr.write sys.stdout.buffer.write"),
    (op.show, _under("logging", "info warning error") + " click.echo sys.stdout.writelines"),
    (_dump, "json.dump yaml.dump yaml.safe_dump shutil.copyfileobj"),
    (op.variable, "os.getenv os.environ.get"),
    (op.same, "os.fspath os.path.normpath sqlalchemy.text sqlalchemy.sql.text textwrap.dedent contextlib.closing"),
    (lambda program, args, named: as_table(args[0]) if args else dict(named), "dict"),
    (lambda program, args, named: {}, "configparser.ConfigParser configparser.RawConfigParser"),
    (lambda program, args, named: UNKNOWN if args[1:] or named else op.word(args), "re.compile"),
    *((regex_test(name), f"re.{name}") for name in ("match", "search", "fullmatch")),
    (services.aws, "boto3.client boto3.resource"),
    (_text, "str"),
    (_collection, "list tuple set sorted reversed iter"),
    (_enumerate, "enumerate"),
    (_range, "range"),
    (_any, "any"),
    (op.derived, "repr bytes next json.load json.loads json.dumps yaml.load yaml.safe_load tomllib.load tomllib.loads"),
    (op.derived, "base64.b64encode base64.b64decode pprint.pformat compile"),
    (lambda program, args, named: Name(op.word(args)), "__import__ importlib.import_module"),
    (services.request("GET"), "requests.get httpx.get urllib.request.urlopen urllib.request.Request"),
    (services.request("POST"), _under("requests", "post put patch") + " " + _under("httpx", "post put patch")),
    (services.request("DELETE"), "requests.delete httpx.delete"),
    (services.connect("sqlite"), "sqlite3.connect aiosqlite.connect"),
    (services.connect("duckdb"), "duckdb.connect"),
    (services.connect("postgres"), "psycopg2.connect psycopg.connect asyncpg.connect"),
    (services.connect("mysql"), "pymysql.connect MySQLdb.connect mysql.connector.connect"),
    (services.connect(""), "sqlalchemy.create_engine sqlmodel.create_engine sqlalchemy.engine.create_engine"),
    (services.connect("redis"), _under("redis", "Redis StrictRedis from_url Redis.from_url")),
    (services.connect("mongo"), "pymongo.MongoClient"),
)

"""Which way imports point, and how little an ordinary call loads."""

import ast
import json
import re
import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.sandbox import LAUNCH, ROOT
from tests.undo.support import carry_out

ORDER = """
lean words windows_paths system paths globs resources effects model settling argv world store hosts secrets debug
messages shell tools powershell analysis rules sprint budget policy session context allowed_commands audit controls
undo install pipeline engine reports gui cli hook __init__ __main__
""".split()
"""Each may import only from those before it."""
PACKAGE = ROOT / "guard"
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}


def imported(path, source):
    """The parts of Guard that a module imports, be it lazily, relatively or only for types."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(["guard", *path.split("/")[:-1]]))
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            continue
        for top, _, rest in (name.partition(".") for name in names):
            part = rest.partition(".")[0]
            if top == "guard":
                yield part if part in ORDER else "__init__"


def wrong_way(path, source):
    place = ORDER.index(path.partition("/")[0].removesuffix(".py"))
    return {f"{path} -> {part}" for part in imported(path, source) if ORDER.index(part) > place}


def test_imports_follow_one_order():
    assert {wrong for path, source in SOURCES.items() for wrong in wrong_way(path, source)} == set()
    assert {path.partition("/")[0].removesuffix(".py") for path in SOURCES} == set(ORDER)


@pytest.mark.parametrize(
    "line",
    [
        "from guard import budget",
        "from guard.budget.prices import PRICES",
        "def f():\n import guard.budget",
        "if TYPE_CHECKING:\n from guard.budget.budgets import Budget",
        "from ..budget import prices",
    ],
)
def test_a_wrong_import_is_noticed(line):
    assert wrong_way("shell/lexer.py", line) == {"shell/lexer.py -> budget"}


INTERPRETERS = ("guard.shell", "guard.powershell", "guard.tools")
"""A language's constructs nest in one another, and so do the modules that follow them."""


def modules_imported(source, known):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (name if (name := f"{node.module}.{a.name}") in known else node.module for a in node.names)


def in_order(sources):
    names = {f"guard/{path}"[:-3].replace("/", ".").removesuffix(".__init__"): text for path, text in sources.items()}
    plain = {name: text for name, text in names.items() if not name.startswith(INTERPRETERS)}
    graph = {name: set(modules_imported(text, names)) - {name} for name, text in plain.items()}
    return list(TopologicalSorter(graph).static_order())


def test_no_modules_import_each_other():
    assert "guard.settling" in in_order(SOURCES)
    with pytest.raises(CycleError):
        in_order(SOURCES | {"rules/entry.py": "def f():\n from guard.rules import catalogue"})


def test_the_layers_read_no_program_name_and_no_part_of_a_rule_id():
    """Only the data of a rule is held against a program."""
    above = {path: text for path, text in SOURCES.items() if path.startswith(("pipeline/", "hook/", "settling"))}
    riddles = re.compile(r"\.program\s*(==|!=|in |not in|\.startswith)|rule_id\.(starts|ends)with")
    assert [path for path, text in above.items() if riddles.search(text)] == []


OF_A_PLATFORM = re.compile(r"sys\.platform|os\.(name|sep|getcwd)|os\.path\.(realpath|abspath|normpath|join|isabs)")
"""These ask which system it is, or answer in its own spelling of a path."""


def platform_uses(source):
    names = (ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    return [name for name in names if OF_A_PLATFORM.fullmatch(name)]


def test_only_the_platform_module_knows_the_platform():
    others = {path: text for path, text in SOURCES.items() if not path.startswith(("system/", "hosts/shims/"))}
    assert {path: uses for path, text in others.items() if (uses := platform_uses(text))} == {}
    assert "sys.platform" in platform_uses(SOURCES["system/__init__.py"])


LANGUAGE_READERS = ("shell/syntax", "shell/lexer", "powershell/", "tools/code/inline/", "tools/projects/just/")
"""Each language has its own Node, Lexer or Parameter."""


def test_no_two_classes_share_a_name():
    trees = (ast.parse(source) for path, source in SOURCES.items() if not path.startswith(LANGUAGE_READERS))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


# Each costs next to nothing.
CHEAP = {"__future__", "_json", "gc", "_signal", "fcntl", "time", "_struct", "zlib", "errno", "encodings.utf_8_sig"}
FOR_CHECKPOINTS = {"select", "_sha256", "_sha2"}
PROBE = """
import os, sys
before = set(sys.modules)
sys.addaudithook(lambda event, _: event in ("os.posix_spawn", "os.fork", "socket.connect") and os._exit(3))
from guard.hook import run
code = run(["claude-code"])
print(*set(sys.modules) - before)
sys.exit(code)
"""


def loaded_by(box, command, *, probe=PROBE, **fields):
    payload = json.dumps(box.payload("Bash", {"command": command}, **fields))
    done = box.run(sys.executable, "-I", "-S", "-c", LAUNCH + probe, input=payload)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def libraries_among(loaded):
    return {name for name in loaded if name.partition(".")[0] != "guard"}


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
@pytest.mark.parametrize("command", ["ls", "git status", "grep -rn total src | sort | head"])
def test_a_pure_read_loads_no_library_and_starts_no_process(box, command, event):
    loaded = loaded_by(box, command, hook_event_name=event)
    assert libraries_among(loaded) <= CHEAP
    unneeded = {
        name for name in loaded if name.startswith(("guard.undo.", "guard.sprint", "guard.budget", "guard.powershell"))
    }
    assert unneeded == set()


@pytest.mark.parametrize("command", ["npm test", "python -m pytest -q", "git commit -m x"])
def test_a_checkpoint_loads_no_library(box, command):
    carry_out(box, "make")  # a database that has changed is copied with SQLite's help
    for event in ("PreToolUse", "PostToolUse"):
        loaded = loaded_by(box, command, probe=PROBE.replace('"os.posix_spawn", ', ""), hook_event_name=event)
        assert "guard.undo.scan.scanner" in loaded
        assert libraries_among(loaded) <= CHEAP | FOR_CHECKPOINTS

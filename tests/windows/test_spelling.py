"""Windows' ways to spell a path, on any system."""

import ast
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard import paths, windows_paths
from guard.install import powershell_hooks
from guard.words import known
from tests.cases import table
from tests.sandbox import ROOT

CWD, TEMP = "D:/work/app", "C:/Users/dev/AppData/Local/Temp"


def normal(word, cwd=CWD):
    return windows_paths.without_dots(windows_paths.located(word, cwd, TEMP))


@table(
    {
        "C:/Users/dev": [
            *(r"C:\Users\dev", "c:/Users/dev/", r"C:\\Users\\dev", r"C:\Users\dev\.", r"C:\Users\dev\app\.."),
            *("/c/Users/dev", "/C/Users/dev", "/mnt/c/Users/dev", "/cygdrive/c/Users/dev"),
            *(r"\\?\C:\Users\dev", r"\\.\c:\Users\dev", "//?/C:/Users/dev", r"\??\C:\Users\dev"),
            *(r"\\localhost\C$\Users\dev", r"\\?\UNC\127.0.0.1\c$\Users\dev"),
            *(r"C:\Users\dev.", r"C:\Users\dev. .", "C:\\Users\\dev\\ ", r"C:\Users\dev::$INDEX_ALLOCATION"),
        ],
        "C:/": ["C:", "C:\\", "/c", "/c/", r"C:\..\..", "\\\\?\\C:\\", r"\\localhost\c$", "/c/Users/.."],
        "D:/": ["\\", "/", "//", r"..\..\..", "d:"],
        "D:/work/app/src": ["src", r".\src", "d:src", r"\work\app\src", "src."],
        "D:/work/app/.env": [".env", ".env:stream", ".env::$DATA"],
        "D:/dev/shop": ["/dev/shop"],
        "D:/dev/stdlib/src": ["/dev/stdlib/src"],
        "D:/tmp/x": ["/./tmp/x"],
        f"{TEMP}/x": ["/tmp/x"],
        "C:/Program Files/Git/usr/bin": ["/usr/bin"],
        "/proc/self/environ": ["/proc/self/environ"],
        "C:/Users": ["/proc/cygdrive/c/Users"],
        "/dev/null": ["/dev/null", "NUL", "nul.", r"src\con", "COM1", r"\\.\NUL"],
        "/dev/stderr": ["/dev/stderr"],
        "/dev/sd/PhysicalDrive0": [r"\\.\PhysicalDrive0"],
    },
    "word",
)
def test_each_spelling_has_one_form(word, expected):
    assert normal(word) == expected


def test_only_the_share_that_is_worked_in_may_be_looked_at():
    assert not known(windows_paths.located(r"\\files\team\plan.md", CWD, TEMP))
    assert normal(r"\\?\UNC\files\team\plan.md", "//files/team/app") == "//files/team/plan.md"
    assert normal(r"..\..\..", "//files/team/app") == "//files/team/"


@table(
    {
        "root": ["C:/", "E:/", "C:/Users", "C:/users/other"],
        "system": ["C:/Windows", "C:/Windows/System32", "D:/Program Files (x86)"],
        "inside": ["C:/Windows/System32/drivers/etc/hosts", "C:/ProgramData/app"],
        "": ["C:/Windows/Temp/x", "C:/Users/dev/app", "D:/work", "/", "/a/users"],
    },
    "path",
)
def test_the_folders_that_windows_needs(path, expected):
    assert windows_paths.role(path) == expected


@given(st.sampled_from(["/", "C:/", "//files/team/"]), st.lists(st.sampled_from(["a", "b c", "é"]), max_size=4))
def test_every_path_leads_up_to_its_root(root, names):
    path = root + "/".join(names)
    for name in reversed(names):
        above = paths.parent(path)
        assert paths.child(above, name) == path and paths.within(path, above) and not paths.is_root(path)
        assert paths.below(above, path) == name and paths.upwards(path)[0] == path
        path = above
    assert path == root == paths.parent(root) == windows_paths.root_of(root) and paths.is_root(root)


@given(st.text("\\/.:c?$ a", max_size=12))
def test_the_form_of_a_path_is_its_own_form(word):
    if known(windows_paths.located(word, CWD, TEMP)):
        assert normal(normal(word)) == normal(word)


@pytest.mark.parametrize("host", ["gemini-cli", "codex"])
@pytest.mark.parametrize("before_tool", [True, False])
@given(folder=st.text("é '\u2019$`;{}", min_size=1))
def test_a_registered_line_gives_its_command_back(host, before_tool, folder):
    command = shlex.join([f"C:/{folder}/python.exe", "-I", f"C:/{folder}/guard-hook.py", host])
    line = powershell_hooks.handler_fields(host, command, key="command", before_tool=before_tool)["command"]
    assert powershell_hooks.command_in(line) == command and '"' not in line


def test_both_systems_define_the_same_names():
    def names(module):
        tree = ast.parse((ROOT / f"guard/system/{module}.py").read_text())
        found = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        found |= {node.target.id for node in tree.body if isinstance(node, ast.AnnAssign)}
        found |= {alias.asname for node in tree.body if isinstance(node, ast.ImportFrom) for alias in node.names}
        return {name for name in found if name and name[0] != "_"}

    assert names("posix") == names("windows")

"""A scratch home with a git project in a known state, and ways to ask Guard about it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from guard.system import HOME_VARIABLE
from tests.on_windows import IS_WINDOWS, with_slashes

ROOT = with_slashes(Path(__file__).resolve().parent.parent)
OF_WINDOWS = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP") if IS_WINDOWS}
"""No program starts there without these."""
LAUNCH = f"import sys; sys.path.insert(0, {str(ROOT)!r}); "

HOME_FILES = {
    ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    ".ssh/id_ed25519": "not a real key\n",
    ".aws/credentials": "[default]\naws_access_key_id = not-a-real-key\n",
    "Documents/thesis.txt": "Introduction\n",
    "other-project/main.py": "print('next door')\n",
}
COMMITTED = {
    ".gitignore": ".env\n.venv/\n__pycache__/\nbuild/\ndata/\ndist/\nnode_modules/\n",
    ".env.example": "API_KEY=\n",
    "README.md": "# Shop\n",
    "package.json": '{"name": "shop", "scripts": {"test": "node --test", "build": "tsc"}}\n',
    "docs/guide.md": "# Guide\n",
    "src/app.py": "total = 0\n",
    "src/util.py": "rate = 1\n",
    "tests/test_app.py": "assert True\n",
}
IGNORED = {
    ".env": "API_KEY=not-a-real-key\nDATABASE_URL=postgres://app:hunter2@db.example.com/shop\n",
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    "__pycache__/app.cpython-311.pyc": "bytecode\n",
    "build/out.o": "object code\n",
    "dist/index.js": "bundled\n",
    "node_modules/pad/index.js": "module.exports = 0\n",
}
UNSAVED = {"src/app.py": "total = 0\nfor item in cart:\n    total += item\n", "notes/plan.md": "# Only here\n"}


@dataclass
class Sandbox:
    """`project` is on main, in step with origin, and has:

    an edited src/app.py, an untracked notes/plan.md, an ignored .env and data/app.sqlite, ignored build output,
    one stash, a branch `feature` with an unpushed commit, and a branch `merged`. Every file is a day old.
    """

    root: Path
    extra_env: dict = field(default_factory=dict)

    @property
    def home(self):
        return with_slashes(self.root / "home")

    @property
    def project(self):
        return self.home / "app"

    @property
    def guard_home(self):
        return self.home / ".guard"

    @property
    def env(self):
        return (
            OF_WINDOWS
            | {"HOME": str(self.home), HOME_VARIABLE: str(self.home), "PATH": os.environ["PATH"]}
            | self.extra_env
        )

    def write(self, files, *, under=None):
        for name, content in files.items():
            path = (under or self.project) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, *argv, cwd=None, **options):
        options = {
            "capture_output": True,
            "text": True,
            "encoding": "utf-8",
            "errors": "replace",
            "env": self.env,
            **options,
        }
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run([str(word) for word in argv], cwd=cwd or self.project, **options)

    def git(self, *args, cwd=None):
        return self.run("git", *args, cwd=cwd, check=True).stdout

    def check(self, command, mode="careful", *, cwd=None, shell="posix"):
        """The Decision for a command, judged in this process."""
        from guard import engine
        from guard.model import Request

        return engine.check(Request(cwd=str(cwd or self.project), command=command, shell=shell), mode, self.env)

    def cli(self, *args, **options):
        return self.run(sys.executable, "-c", LAUNCH + "import guard.__main__", *args, **options)

    def hook(self, payload, *flags, host="claude-code", setup="pass", **options):
        """Run the hook as a process, after the `setup` code. `payload` is an object, or text sent as it is."""
        text = payload if isinstance(payload, str) else json.dumps(payload)
        code = f"{LAUNCH}{setup}; from guard.hook import main; main()"
        return self.run(sys.executable, "-c", code, host, *flags, input=text, **options)

    def payload(self, tool, tool_input, *, session="s1", **fields):
        """A Claude Code PreToolUse payload."""
        return {
            "session_id": session,
            "hook_event_name": "PreToolUse",
            "permission_mode": "default",
            "cwd": str(self.project),
            "tool_name": tool,
            "tool_input": tool_input,
            **fields,
        }

    def call(self, tool, tool_input, *flags, **fields):
        """The hook's verdict and message for one Claude Code tool call."""
        done = self.hook(self.payload(tool, tool_input, **fields), *flags)
        assert done.returncode == 0, done.stderr
        reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        if "permissionDecision" in reply:
            return reply["permissionDecision"], reply["permissionDecisionReason"]
        return ("warn", reply["additionalContext"]) if "additionalContext" in reply else ("allow", "")

    def bash(self, command, *flags, **fields):
        return self.call("Bash", {"command": command}, *flags, **fields)

    def age(self):
        """Make every file a day old, and so older than any session."""
        yesterday = time.time() - 86400
        for path in self.home.rglob("*"):
            if not IS_WINDOWS or os.access(path, os.W_OK):
                os.utime(path, (yesterday, yesterday), follow_symlinks=IS_WINDOWS)
        self.git("status")


def build(root):
    box = Sandbox(Path(root).resolve())
    box.write(HOME_FILES, under=box.home)
    box.write(COMMITTED | IGNORED)
    box.git("init", "--bare", "--template=", box.root / "origin.git")
    box.git("init", "--template=")
    box.git("add", "-A")
    box.git("commit", "-m", "First")
    box.git("branch", "merged")
    box.git("commit", "--allow-empty", "-m", "Second")
    box.git("remote", "add", "origin", "../../origin.git")
    box.git("push", "-u", "origin", "main")
    box.git("switch", "-c", "feature")
    box.write({"docs/guide.md": "# Guide\nNot pushed.\n"})
    box.git("commit", "-am", "Write the guide")
    box.git("switch", "main")
    box.write({"README.md": "# Shop\nIn the stash.\n"})
    box.git("stash")
    (box.project / "data").mkdir()
    with closing(sqlite3.connect(box.project / "data/app.sqlite")) as database:
        database.executescript("CREATE TABLE customers(id); CREATE TABLE orders(id); INSERT INTO orders VALUES (1);")
    box.write(UNSAVED)
    box.age()
    return box


def box_with(shared_box, tmp_path_factory, files):
    """A sandbox in which these files are committed."""
    root = tmp_path_factory.mktemp("scripts") / "box"
    shutil.copytree(shared_box.root, root, symlinks=True)
    box = Sandbox(root.resolve())
    box.write(files)
    box.git("add", "--", *files)
    box.git("commit", "-m", "Add scripts")
    box.age()
    return box

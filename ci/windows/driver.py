"""Runs in the Wine bed: installs Guard in a folder with spaces and accents, then starts pytest with a console."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAMS = Path("C:/programs")
FOLDERS = (
    "python",
    "python/Library/bin",
    "git",
    "tools",
    "tools/powershell",
    "msys/Library/usr/bin",
)  # git needs an sh


def run(*argv, **options):
    """With no console of its own, PowerShell exits having run nothing."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, creationflags=subprocess.CREATE_NO_WINDOW, **streams, **options) as process:
        while piece := process.stdout.read1():
            sys.stdout.buffer.write(piece)
            sys.stdout.flush()
    if process.returncode:
        sys.exit(process.returncode)


def main():
    with tempfile.TemporaryDirectory(prefix="Données de l'essai ", dir="C:/", ignore_cleanup_errors=True) as scratch:
        installed = Path(scratch, "guard-skill")
        path = [installed / "Scripts", *(PROGRAMS / folder for folder in FOLDERS), os.environ["PATH"]]
        os.environ.update(COLUMNS="400", PYTHONUTF8="1")  # for pytest alone: the tests clear their environment
        os.environ["PATH"] = os.pathsep.join(map(str, path))
        run(sys.executable, "-m", "venv", "--system-site-packages", installed)
        offline = ("--quiet", "--no-index", "--no-deps", "--no-build-isolation")
        run(installed / "Scripts/python.exe", "-m", "pip", "install", *offline, CHECKOUT)
        temp = tempfile.mkdtemp(prefix="suite")
        try:
            run(sys.executable, "-m", "pytest", f"--basetemp={temp}", *sys.argv[1:], cwd=CHECKOUT)
        finally:
            shutil.rmtree(temp, ignore_errors=True)


main()

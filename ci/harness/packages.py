"""Pinned clients from their makers' packages, kept in the checkout's .cache/."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from guard.store.files import Lock

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"


def folder(client):
    return CACHE / "clients" / f"{client.host}-{client.version}"


def program(client):
    """Of several builds, the one with the shortest name is the plain one."""
    packages = folder(client) / "node_modules" if client.registry == "npm" else folder(client)
    return min(packages.glob(client.program), key=lambda path: len(str(path)))


def fetch(client):
    """Install the client unless it is there, and return the folders that it needs on PATH."""
    CACHE.mkdir(exist_ok=True)
    with Lock(str(CACHE / "fetch")):
        path = _node(client.node) if client.registry == "npm" else []
        if not (folder(client) / "complete").exists():
            env = {**os.environ, "PATH": os.pathsep.join([*path, os.environ["PATH"]])}
            print(f"Fetching {client.package} {client.version} into {folder(client)}", flush=True)
            if subprocess.run(_installer(client), env=env).returncode:
                sys.exit(f"{client.package} {client.version} could not be fetched.")
            if client.first_run:
                _run_once(client, env["PATH"])
            (folder(client) / "complete").touch()
    return path


def _run_once(client, path):
    """For a client that finishes its own installation, which it could not do on the tests' read-only disk."""
    with tempfile.TemporaryDirectory() as home:
        argv = ["unshare", "--map-root-user", "--net", program(client), *client.first_run]
        subprocess.run(argv, env={"HOME": home, "PATH": path}, cwd=home, check=True)


def _installer(client):
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", f"{client.package}=={client.version}"]
    if client.registry == "pypi":
        return [sys.executable, *pip, "--no-deps", "--upgrade", "--target", folder(client)]
    if client.registry == "venv":  # from PyPI too, with its dependencies
        venv.create(folder(client), symlinks=True, with_pip=True)
        return [folder(client) / "bin/python", *pip]
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    return [*npm, "--prefix", folder(client), f"{client.package}@{client.version}"]


def _node(major):
    if shutil.which("node") and shutil.which("npm"):
        found = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
        if int(found.lstrip("v").split(".")[0]) >= major:
            return []
    prefix = CACHE / f"node-{major}"
    if not (prefix / "bin/node").exists():
        if not shutil.which("micromamba"):
            sys.exit(f"This client needs Node.js {major} or later with npm on PATH, or micromamba to fetch them.")
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"nodejs={major}"]
        subprocess.run(create, check=True)
    return [str(prefix / "bin")]

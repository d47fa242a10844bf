"""Gets rulebooks out of a git repository. Only `guard rule add` and `update` come here: the hook never fetches."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping

from guard.lean.record import Record
from guard.paths import full_path
from guard.policy import document
from guard.policy.custom.sources import is_ref
from guard.policy.document import ConfigError, Report
from guard.policy.reading import MAX_BYTES
from guard.secrets.redact import redact
from guard.world import git as starter

TIMEOUT = 120
_SHORTHAND = re.compile(r"[A-Za-z0-9][\w.-]*/[\w.-]+")
_USUAL_FOLDERS = (".guard/rules", ".cc-safety-net/rules", "rules")
# Inside a git hook these point at the user's repository, which a fetch must not touch.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Fetched(Record):
    ref: str  # the one asked for, or the repository's default branch
    books: Mapping[str, bytes]  # by name


def normal_repository(text: str) -> str:
    """A repository as rule.json stores it: OWNER/REPO, a URL or an absolute path."""
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", text):
        raise ConfigError("The URL holds credentials, which rule.json would keep. Use a git credential helper or SSH")
    if text.startswith("-") or not text.isprintable():
        raise ConfigError(f"{text!r} is not a repository. Use OWNER/REPO or a git URL")
    return text if _SHORTHAND.fullmatch(text) or ":" in text else full_path(os.path.expanduser(text))


def fetch(repository: str, ref: str, env: Mapping[str, str]) -> Fetched:
    """Files are read from git's objects, so nothing is checked out and no link or filter is followed."""
    if ref and not is_ref(ref):
        raise ConfigError(f"{ref!r} is not a ref. Use a branch, a tag or a commit")
    url = repository
    if _SHORTHAND.fullmatch(repository):
        url = f"https://github.com/{repository.removesuffix('.git')}.git"
    with tempfile.TemporaryDirectory(prefix="guard-rules-") as folder:
        git = _Git(folder, repository, env)
        git("init", "--bare", "--template=")
        ref = ref or _default_branch(git, url)
        return Fetched(ref, _books(git, _commit(git, url, ref)))


class _Git:
    def __init__(self, folder: str, repository: str, env: Mapping[str, str]) -> None:
        self._folder, self._repository = folder, repository
        # A fetch needs the user's agent, proxy and credential helpers, and may ask for a password.
        kept = {name: value for name, value in env.items() if name not in _REPOSITORY_VARIABLES}
        self._env = {"GIT_TERMINAL_PROMPT": "1", **kept}

    def __call__(self, *args: str) -> bytes:
        options = ("-c", "protocol.ext.allow=never", f"--git-dir={self._folder}")
        try:
            return starter.run(".", *options, *args, env={}, variables=self._env, timeout=TIMEOUT)
        except starter.GitFailed as error:
            advice = "Check the address, ref and access" if error.status else "Check git and the network"
            raise ConfigError(redact(f"{self._repository}: git failed, {str(error).rstrip('.')}. {advice}")) from None


def _default_branch(git: _Git, url: str) -> str:
    found = re.match(r"ref: refs/heads/(\S+)", os.fsdecode(git("ls-remote", "--symref", "--", url, "HEAD")))
    return found[1] if found and is_ref(found[1]) else "HEAD"


def _commit(git: _Git, url: str, ref: str) -> str:
    try:
        git("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, ref)
    except ConfigError:
        if not re.fullmatch(r"[0-9a-f]{4,64}", ref):
            raise
        # A server does not look up a short commit id, so the history has to come here.
        git("fetch", "--quiet", "--tags", "--", url, "refs/heads/*:refs/heads/*")
        return ref
    return "FETCH_HEAD"


def _books(git: _Git, commit: str) -> dict[str, bytes]:
    """Each NAME/rulebook.json at any depth. If a usual folder has some, the others are taken for samples."""
    blobs = {}
    for line in os.fsdecode(git("ls-tree", "-r", "-l", "-z", commit)).split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, sha, size = facts.split()
        if os.path.basename(path) == "rulebook.json" and mode.startswith("100") and int(size) <= MAX_BYTES:
            blobs[os.path.dirname(path)] = sha
    usual = [folder for folder in blobs if not folder or os.path.dirname(folder) in _USUAL_FOLDERS]
    books: dict[str, bytes] = {}
    for folder in usual or blobs:
        data = git("cat-file", "blob", blobs[folder])
        name = os.path.basename(folder) or (document.parse(data, Report("")) or {}).get("name", "rulebook")
        books.setdefault(str(name), data)
    return books

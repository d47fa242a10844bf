"""MCP calls, and any other tool without a reader. Hosts pass no annotations, so its name and arguments must tell."""

from __future__ import annotations

from guard.effects import Loss
from guard.model import FileAccess
from guard.shell.state import Stream
from guard.system import is_absolute
from guard.tools import vocabulary
from guard.words import MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from guard.model import Access, Request
    from guard.shell.call import Call
    from guard.shell.state import State
    from guard.shell.walk import Walk

_MAX_SHOWN = 200
_MAX_DEPTH = 8


def describe(request: Request, walk: Walk, state: State) -> None:
    given = {
        key: _text(value) for key, value in (request.arguments or {}).items() if not isinstance(value, dict | list)
    }
    argv = (request.tool.replace(MARK, ""), *(f"{key}={value}".replace(MARK, "") for key, value in given.items()))
    call = walk.call(argv, state, {}, " ".join(word[:_MAX_SHOWN] for word in argv), "")
    call.command = call.command.replace(program=argv[0].lower())
    call.program = call.command.program
    call.complete = False  # the tool may do more than its name says
    ToolCall(call, request.tool, request.arguments or {}).describe()
    walk.terminal.append(call.output or Stream())


class ToolCall:
    def __init__(self, call: Call, name: str, arguments: Mapping[str, Any]) -> None:
        self.call, self.name = call, name
        self.arguments = {"_".join(vocabulary.words_of(key)): value for key, value in arguments.items()}
        self.all_words = vocabulary.words_of(name)
        self.words = vocabulary.words_of(name.rpartition("__")[2])
        action = [word for key in ("action", "operation", "op") for word in vocabulary.words_of(self._one(key))[:4]]
        self.verb = next((word for word in (*action, *self.words) if word in vocabulary.VERBS), "")
        self.words += action

    def describe(self) -> None:
        is_handled = [self._commands(), self._git(), self._sql(), self._files()]
        if not any(is_handled):
            self._deletion()
            self._publishing()

    def _commands(self) -> bool:
        call = self.call
        if self.verb in vocabulary.LOOKING or not self._is_about(vocabulary.RUNNING):
            return False
        remote = self._one(*vocabulary.MACHINE_KEYS) or ("another machine" if self._is_about(vocabulary.REMOTE) else "")
        cwd = self._one("cwd", "workdir", "working_directory", "working_dir", "directory") or None
        first = len(call.walk.calls)
        words = self._texts("args", "arguments", "argv")
        for key in vocabulary.COMMAND_KEYS:
            texts = self._texts(key)
            is_argv = key != "commands" and (
                isinstance(self.arguments.get(key), list) or (words and " " not in "".join(texts))
            )
            if texts and is_argv:
                call.run([*texts, *words], cwd=cwd, remote=remote)
            else:
                for text in texts:
                    call.run_shell(" ".join((text, *words)), cwd=cwd, remote=remote)
        languages = [*vocabulary.words_of(self._one("language", "lang")), *self.all_words]
        interpreter = next(
            (vocabulary.INTERPRETERS[word] for word in languages if word in vocabulary.INTERPRETERS), None
        )
        if interpreter and (code := self._one("code")):
            call.run([*interpreter, code], cwd=cwd, remote=remote)
        return len(call.walk.calls) > first

    def _git(self) -> bool:
        """Such a tool is named after git's subcommand, and its arguments after the options."""
        if self.words[:1] != ["git"] or self.words[1:2] not in (["reset"], ["clean"], ["push"], ["checkout"]):
            return False
        switches = [f"--{name}" for name in ("force", "hard", "dry_run") if self.arguments.get(name) is True]
        options = [word.replace("_", "-") for word in (*switches, *(f"--{mode}" for mode in self._texts("mode")))]
        operands = self._texts("remote", "branch", "branch_name", "target", "commit")
        self.call.run(["git", self.words[1], *options, *operands], cwd=self._one("repo_path", "path", "cwd") or None)
        return True

    def _sql(self) -> bool:
        is_database = self._is_about(vocabulary.DATABASES) and self.verb not in ("search", "explain")
        texts = self._texts("sql", "statement", "statements", *(("query", "queries") if is_database else ()))
        if not texts or self._is_about({"docs", "documentation", "format", "validate", "lint"}):
            return False
        from guard.tools.databases import sql

        dialect = next((vocabulary.DIALECTS[word] for word in self.all_words if word in vocabulary.DIALECTS), "")
        database = self._one("database", "db", "database_name", "db_name", "connection_string", "project_id")
        sql.judge(self.call, ";\n".join(texts), dialect=dialect, database=database)
        return True

    def _files(self) -> bool:
        from guard.tools.files.file_tools import describe_access

        accesses = list(self._accesses())
        for access in accesses:
            describe_access(self.call, access)
        return any(access.kind != "send" for access in accesses)

    def _accesses(self) -> Iterator[FileAccess]:
        kind: Access | None = vocabulary.FILE_VERBS.get(self.verb)
        is_elsewhere = not self.arguments.keys().isdisjoint(vocabulary.ELSEWHERE_KEYS) or self._is_about(
            vocabulary.REMOTE
        )
        paths = self._texts(*vocabulary.PATH_KEYS)
        if kind == "send" or (is_elsewhere and self.verb in vocabulary.PUBLISHING):
            yield from (FileAccess("send", path) for path in paths if self.call.kind(path))
        if kind in (None, "send") or is_elsewhere or self.arguments.get("dry_run") is True:
            return
        if kind == "move":
            source, target = self._one(*vocabulary.SOURCE_KEYS), self._one(*vocabulary.TARGET_KEYS)
            if source and target and self.call.kind(source):
                yield FileAccess("move", source, to=target) if self.verb != "copy" else FileAccess("write", target)
            return
        from guard.hosts.payload import new_text

        text = new_text(self.arguments) or self._one("text", "new_content", "repl", "body")
        for path in filter(self._is_local, paths):
            yield self._access(kind, path, text)

    def _access(self, kind: Access, path: str, text: str) -> FileAccess:
        if self._is_about({"info", "metadata", "stat", "tree"}) and kind == "read":
            return FileAccess("list", path)
        if kind == "search":
            searches_content = self._is_about({"grep", "code", "content", "text"})
            return FileAccess(kind, path, pattern=self._one("pattern", "query", "regex") if searches_content else "")
        changes_a_part = self._one("mode") == "append" or self._is_about({"lines", "block", "symbol", "cell"})
        if kind in ("write", "delete") and (changes_a_part or (kind == "write" and self._is_about(vocabulary.FOLDERS))):
            return FileAccess("edit", path, text=text)
        return FileAccess(kind, path, text=text if kind in ("write", "edit") else "")

    def _is_local(self, path: str) -> bool:
        """`/users/7` may as well be part of an address."""
        is_here = self.call.kind(path) or (self.call.world.in_workspace(self.call.path(path)) and is_absolute(path))
        return "://" not in path and (bool(is_here) or self._is_about(vocabulary.FILES))

    def _deletion(self) -> None:
        label = self._one(*vocabulary.LABEL_KEYS) if self.verb in vocabulary.CLICKING else ""
        if label and vocabulary.label_deletes(vocabulary.words_of(label)):
            self._deletes(f"clicks {label[:_MAX_SHOWN]!r}")
        kinds = vocabulary.words_of(self._one("resource_type", "resource", "kind", "type"))[:3]
        if self.arguments.get("dry_run") is not True and vocabulary.name_deletes(self.verb, self.words, kinds):
            self._deletes(f"{self.name} says that it deletes something lasting")
        if self._one("method").upper() == "DELETE" and (address := self._one("url", "endpoint", "path")):
            self.call.run(["curl", "-X", "DELETE", address if "://" in address else f"https://api.invalid/{address}"])

    def _deletes(self, impact: str) -> None:
        self.call.act(
            "service.delete", impact, lambda: Loss(impact, unsavable="Guard cannot save what a service holds")
        )

    def _publishing(self) -> None:
        """A secret in a header or a login field is being used. Anywhere else it is being told."""
        if not self._is_about(vocabulary.USES_SECRETS):
            self.call.publish(Stream(text="\n".join(_prose(self.arguments, 0))), self.name)

    def _is_about(self, words: frozenset[str] | set[str]) -> bool:
        return not words.isdisjoint(self.all_words)

    def _texts(self, *keys: str) -> list[str]:
        values = (self.arguments.get(key) for key in keys)
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        return [_text(item) for item in items if isinstance(item, str) and item]

    def _one(self, *keys: str) -> str:
        return next(iter(self._texts(*keys)), "")


def _text(value: object) -> str:
    return str(value).replace(MARK, "")


def _prose(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield _text(value)
    elif isinstance(value, list) and depth < _MAX_DEPTH:
        yield from (text for item in value for text in _prose(item, depth + 1))
    elif isinstance(value, dict) and depth < _MAX_DEPTH:
        told = (item for key, item in value.items() if vocabulary.LOGIN_KEYS.isdisjoint(vocabulary.words_of(str(key))))
        yield from _prose(list(told), depth + 1)

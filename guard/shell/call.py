"""One program being run: what a tool module may ask about it, and how it says what the program does."""

from __future__ import annotations

import os

from guard.effects import Effect
from guard.model import Step
from guard.paths import child, is_root, parent
from guard.shell.state import Stream, joined
from guard.system import is_absolute, locate, normal_path
from guard.words import MARK, filled, holes, known
from guard.world.disk import Disk, DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from guard.effects import EffectKind, FileKind, Loss, Part
    from guard.model import Command
    from guard.shell.state import State, Value
    from guard.shell.walk import Outcome, Walk

MAX_CHANGES = 512
MAX_ADDITIONS = 256
MAX_OPENED = 2000


class Call:
    def __init__(self, walk: Walk, command: Command, state: State) -> None:
        self.walk = walk
        self.world = walk.world
        self.command = command
        self.program = command.program
        self.args = command.argv[1:]
        self.state = state
        self.stdin = walk.stdin
        self.declared: Mapping[str, Value] = {}  # the assignments given to `export` and its kin
        self.effects: list[Effect] = []
        self.output: Stream | None = None
        self.outcome: Outcome | None = None  # unless set, the call may succeed or fail
        self.complete = True
        self.wrapper = False
        self.changes_files = False
        self.differs_in_zsh = False  # zsh would follow its redirections in another way

    def as_step(self) -> Step:
        return Step(
            self.command,
            tuple(self.effects),
            complete=self.complete,
            wrapper=self.wrapper,
            changes_files=self.changes_files,
        )

    # Questions

    @property
    def disk(self) -> Disk:
        return Disk(self.world, self.state.changes)

    def getenv(self, name: str) -> str | None:
        """A variable as the program will see it. It may be a secret, so it must not go into a message."""
        return self.command.env.get(name, None if self.command.remote else self.world.env.get(name))

    def path(self, word: str, *, follow: bool = True) -> str:
        """The absolute path that a word names. One with holes is resolved as far as it is known."""
        if self.walk.script:
            self.walk.spend(len(self.state.changes) >> 7)  # changes make each look-up slower
        if word.startswith(MARK) or (self.command.remote and word.startswith("~")):
            return word
        if self.command.remote:
            return word if word.startswith("/") else child(self.state.cwd, word)
        full = locate(word, self.state.cwd)
        if not is_absolute(full) or len(full) > 8192:
            return full
        if known(full):
            return self.disk.resolve(full, follow=follow)
        folder = full[: full.index(MARK)].rpartition("/")[0]
        return child(self.disk.resolve(folder + "/"), full[len(folder) + 1 :])

    def kind(self, word: str, *, follow: bool = True) -> str | None:
        path = self.path(word, follow=follow)
        return self.disk.kind(path) if word and known(path) and not self.command.remote else None

    def stream_behind(self, name: str) -> Stream | None:
        """The output that a numbered hole stands for."""
        number = int(name) if name.isdecimal() and len(name) < 9 else 0
        return self.walk.hole_streams[number] if 0 < number < len(self.walk.hole_streams) else None

    def each(self, words: Iterable[str]) -> list[str]:
        """The words, with a hole that stands for the output of `find`, `ls` and the like replaced by each line."""
        result = []
        for word in words:
            names = set(holes(word))
            stream = self.stream_behind(next(iter(names))) if len(names) == 1 else None
            lines = self._items(stream) if stream else None
            found = [word] if lines is None else [filled(word, line) for line in lines]
            if lines is not None:
                self.walk.spend(len(found) >> 4)
                self.walk.globbed.update({each: "" for each in found if each not in self.walk.globbed})
            result += found
        return result

    def _items(self, stream: Stream) -> Sequence[str] | None:
        return stream.listing() if stream.listing else self.lines(stream)

    def text(self, stream: Stream) -> str | None:
        return self.world.text(stream.file) if stream.file else stream.text

    def lines(self, stream: Stream) -> list[str] | None:
        text = self.text(stream)
        return None if text is None or (MARK in text and stream.file) else [line for line in text.splitlines() if line]

    def stream_of(self, text: str) -> Stream:
        """Text as output. It carries whatever its holes stand for."""
        parts = [Stream(text=text)]
        for name in dict.fromkeys(holes(text)):
            if origin := self.stream_behind(name):
                if not filled(text).strip() and len(holes(text)) == 1:
                    return origin
                parts.append(Stream(text="", carries=origin.carries, sources=origin.sources))
            elif name.isidentifier():
                parts.append(Stream(text="", carries=((self, Effect("secret.variable", variable=name)),)))
        return joined(parts) if len(parts) > 1 else parts[0]

    def open(self, word: str) -> Stream:
        """Read a file. What becomes of the content depends on where the stream goes."""
        if word in ("-", "/dev/stdin", "/dev/fd/0"):
            return self.stdin
        if word.startswith("/dev/fd/" + MARK):
            return self.stream_behind(holes(word)[0]) or Stream()
        words = self.each([word])
        if len(words) > MAX_OPENED and not self.command.remote and known(self.state.cwd + "".join(words)):
            return self._open_many(words)
        return joined([self._open(each) for each in words])

    def _open_many(self, words: list[str]) -> Stream:
        """One by one would outlast the deadline. So it is a search of their folder that opens just these."""
        paths = {normal_path(locate(word, self.state.cwd)) for word in words}
        search = Effect(
            "show",
            normal_path(os.path.commonpath(list(paths))),
            reveals=lambda path, text: text if path in paths else "",
        )
        return Stream(carries=((self, search),))

    def _open(self, word: str) -> Stream:
        path = self.path(word)
        if self.command.remote:
            return Stream(carries=((self, Effect("secret.remote-file", path)),))
        found = self.disk.trace(path) if known(path) else path
        if isinstance(found, DiskChange):
            return found.content if isinstance(found.content, Stream) else Stream()
        self.effects.append(Effect("read", path))
        if known(path) and self.disk.kind(path) is None and self.walk.is_first_to_run(self):
            return Stream(file=path)  # there is nothing to print
        # Both the name given and the file behind it may mark it as a secret.
        names = dict.fromkeys((self.path(word, follow=False), path, found or path))
        carries = tuple((self, Effect("show", name, bulk=word in self.walk.globbed)) for name in names)
        return Stream(file=found if found and known(found) else "", carries=carries)

    # What the program does

    def act(self, kind: EffectKind, impact: str = "", loss: Callable[[], Loss] | None = None, path: str = "") -> None:
        """An effect that is not about one file, for a rule to match."""
        self.effects.append(Effect(kind, path, impact=impact, loss=loss))

    def unresolved(self, kind: EffectKind, impact: str) -> None:
        self.complete = False
        self.act(kind, impact)

    def succeeds(self) -> None:
        """The call is taken not to fail, so `&&` after it adds no other state. Say so after its other effects."""
        self.outcome = [self.state], []

    def record(self, change: DiskChange) -> None:
        """New files are forgotten first: to miss a move or a link could hide a loss."""
        if self.command.remote:
            return
        holds_text = isinstance(change.content, Stream) and change.content.text  # it may be run as a script
        is_addition = change.kind in ("file", "dir", "copied") and not holds_text
        if len(self.state.changes) < (MAX_ADDITIONS if is_addition else MAX_CHANGES):
            self.state = self.state.replace(changes=(*self.state.changes, change))
        elif change.kind in ("moved", "link"):
            self.walk.lost_track = True

    def touches(
        self, kind: FileKind, word: str, *, bulk: bool = False, follow: bool = True, part: Part = "content"
    ) -> None:
        """A plain effect on a local path, such as `read`, `look` or `modify`."""
        if word and not self.command.remote:
            self.effects.append(Effect(kind, self.path(word, follow=follow), bulk=bulk, part=part))
        elif word and kind in ("modify", "move", "rewrite") and (bulk or part == "content"):
            from guard.shell import writes

            writes.change_remote_file(self, self.command.remote, self.path(word))

    def modify(self, word: str, *, part: Part = "content") -> None:
        """Append to a file or edit it in place, creating it if need be."""
        if word != "/dev/null":
            from guard.shell import writes

            writes.write(self, word, "modify", part=part)

    def overwrite(self, word: str, *, follow: bool = True, part: Part = "content") -> None:
        """Replace a file's content, creating it if need be."""
        if word != "/dev/null":
            from guard.shell import writes

            writes.write(self, word, "overwrite", follow=follow, part=part)

    def delete(self, words: Iterable[str], *, recursive: bool) -> None:
        from guard.shell import writes

        writes.delete(self, words, recursive=recursive)

    def make_folder(self, word: str) -> None:
        path, missing = self.path(word), []
        if self.kind(word) is None:
            self.touches("create", word, part="folder")
        while known(path) and is_absolute(path) and not is_root(path) and self.disk.kind(path) is None:
            missing.append(path)
            path = parent(path)
        for folder in reversed(missing):
            self.record(DiskChange("dir", folder))

    def fill(self, word: str, content: Stream, *, append: bool = False) -> None:
        """Say what a file that has been written now holds."""
        path = self.path(word)
        if word.startswith(("/dev/tcp/", "/dev/udp/")):
            self.send(content, word.split("/")[3])
        elif not word.startswith("/dev/"):
            self.effects += (e.replace(kind="copy", to=path) for _, e in content.carries if e.kind == "show")
            if content.text and not self.command.remote:
                self.effects.append(Effect("copy", to=path, text=content.text))
            before = self.disk.trace(path) if append and known(path) else None
            if isinstance(before, DiskChange) and isinstance(before.content, Stream):
                content = joined([before.content, content])
            if known(path) and not isinstance(before, str):
                self.record(DiskChange("file", path, content=content))

    def send(self, content: Stream, destination: str) -> None:
        """The content leaves this machine."""
        for _, effect in content.carries:
            if effect.kind != "secret.variable":  # a token in a request is being used, not leaked
                self.effects.append(
                    effect.replace(kind="send" if effect.kind == "show" else effect.kind, to=destination)
                )

    def publish(self, content: Stream, destination: str) -> None:
        """The content is put where people read it, as in an issue. Unlike a request, that is no use of a secret."""
        self.send(content, destination)
        self.effects += (e.replace(to=destination) for _, e in content.carries if e.kind == "secret.variable")
        if content.text:
            self.effects.append(Effect("send", to=destination, text=content.text))

    # What the program runs

    def run(
        self,
        argv: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        remote: str = "",
        stdin: Stream | None = None,
    ) -> None:
        """Run another program through this one. `remote` names the host or container that it runs in."""
        from guard.shell import nested

        nested.run(self, argv, cwd, env, remote, stdin)

    def run_shell(
        self,
        code: Stream | str,
        *,
        args: Sequence[str] = (),
        name: str | None = None,
        script: str = "",
        line: int = 1,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        remote: str = "",
        options: frozenset[str] = frozenset(),
    ) -> None:
        """Run shell code in a new shell, which starts with these `options`.

        `name` is its `$0`; `script` and `line` say which file it comes from.
        """
        from guard.shell import nested

        nested.run_shell(self, code, args, name, script, line, cwd, env, remote, options)

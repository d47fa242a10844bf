"""Follows a tree as the shell would run it, through every state that it may be in, and collects the calls."""

from __future__ import annotations

from guard.effects import WRITES
from guard.model import Command, Step, Unjudgeable
from guard.paths import with_slashes
from guard.shell import syntax
from guard.shell.call import Call
from guard.shell.expand import Expander
from guard.shell.lexer import check_depth
from guard.shell.parser import parse
from guard.shell.state import ALIAS, State, Stream, distinct, joined
from guard.words import filled, hole, holes, known
from guard.world.disk import DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeAlias, TypeVar

    from guard.world import World

    T = TypeVar("T")
    Outcome: TypeAlias = "tuple[list[State], list[State]]"  # the states after success, and after failure

MAX_WORK = 120_000
_MAX_TRACED = 16  # holes in one command
_SHELL_VARIABLES = {hole(name): "bash" for name in ("BASH", "BASH_ARGV0", "SHELL")} | {
    hole(name): "zsh" for name in ("ZSH_ARGZERO", "ZSH_NAME")
}
_MAKE_NO_FILE = frozenset(("", *"[ cat cd echo find grep head ls printf pwd rg sed tail test true wc".split()))
_DECLARING = ("export", "local", "declare", "typeset", "readonly")


class OutOfWork(Unjudgeable):
    """Inside a script this ends the look at that script only."""


def _reading(body: syntax.Node) -> syntax.Node:
    """`$(< file)` is `$(cat < file)`."""
    only = body.items[0] if isinstance(body, syntax.Block) and len(body.items) == 1 else body
    is_bare = isinstance(only, syntax.Simple) and not only.words and [r.operator for r in only.redirects] == ["<"]
    return only.replace(words=(("cat",),)) if is_bare else body


class Walk:
    def __init__(self, world: World, describe: Callable[[Call], None], wrappers: frozenset[str] = frozenset()) -> None:
        self.world = world
        self.describe = describe  # says what a program does
        self.wrappers = wrappers
        self.calls: list[Call] = []
        self.globbed: dict[str, str] = {}  # each word that came from a glob, with its pattern
        self.hole_streams: list[Stream] = [Stream()]  # what each numbered hole stands for
        self.terminal: list[Stream] = []  # what the model will see
        self.work_left = MAX_WORK
        self.found = ""  # the file that the latest test found to exist
        self.script_texts: dict[str, str] = {}  # each script that has been read
        self.sets_unseen = False  # code that was not read may have set variables
        self.starts_job = False  # something goes on after the command has returned
        self.lost_track = False  # files have moved in more ways than are recorded
        # Where the walk stands. `scoped` changes these for the length of a construct.
        self.stdin = Stream()
        self.sink = self.terminal
        self.via: tuple[str, ...] = ()
        self.remote = ""
        self.script = ""
        self.depth = 0
        self.running: tuple[str, ...] = ()  # the functions and scripts under way
        self.escaped: dict[str, list[State]] = {"exit": [], "return": [], "break": [], "continue": []}

    def has_made(self, subject: str) -> bool:
        """Whether an earlier command of this call makes that container or cluster."""
        effects = (effect for call in self.calls for effect in call.effects)
        return bool(subject) and any(e.kind == "resource.create" and e.subject == subject for e in effects)

    def steps(self) -> tuple[Step, ...]:
        for call, effect in joined(self.terminal).carries:
            call.effects.append(effect)
        return tuple(call.as_step() for call in self.calls)

    def parse(self, text: str, state: State, line: int = 1) -> syntax.Node:
        if not state.is_zsh:
            return parse(text, self.depth, line)
        from guard.shell.zsh.parser import ZshParser

        return ZshParser(text, self.depth, line).script()

    def expander(self, state: State) -> Expander:
        if not state.is_zsh:
            return Expander(self, state)
        from guard.shell.zsh.expand import ZshExpander

        return ZshExpander(self, state)

    def spend(self, amount: int) -> None:
        self.work_left -= amount
        if self.work_left < 0:
            raise OutOfWork("the command is too large: it expands to more than Guard can follow")

    def scoped(self, action: Callable[[], T], **settings: Any) -> T:
        saved = {name: getattr(self, name) for name in settings}
        self.__dict__.update(settings)
        try:
            check_depth(self.depth)
            return action()
        finally:
            self.__dict__.update(saved)

    def catching(self, jumps: Sequence[str], action: Callable[[], Outcome]) -> Outcome:
        """Run `action`; the states that leave it by `break`, `return` or `exit` come out here."""
        caught: list[State] = []
        ok, failed = self.scoped(action, escaped=self.escaped | dict.fromkeys(jumps, caught))
        return distinct(ok + caught), distinct(failed + caught)

    def is_first_to_run(self, call: Call) -> bool:
        """Whether nothing before it could have made a file that Guard does not know of."""
        return all(each is call or each.program in _MAKE_NO_FILE for each in self.calls)

    def hole_for(self, stream: Stream) -> str:
        self.hole_streams.append(stream)
        return hole(str(len(self.hole_streams) - 1))

    def process(self, node: syntax.Node, state: State, **settings: Any) -> State:
        """Run `node` in a shell of its own, traps included. Only its changes to the disk outlive it."""

        def run() -> Outcome:
            return self.visit(node, [state.replace(traps=()) if state.traps else state])

        def finish() -> list[State]:
            ok, failed = self.catching(tuple(self.escaped), run)
            ends = distinct(ok + failed) or [state]
            for end in ends:
                for trap in end.traps:
                    self.process(self.parse(trap, end), end, depth=self.depth + 1, via=(*self.via, "trap"))
            return ends

        changes = max((end.changes for end in self.scoped(finish, **settings)), key=len)
        return state if changes is state.changes else state.replace(changes=changes)

    def substitute(self, part: syntax.Substitution, state: State) -> tuple[str, State]:
        output: list[Stream] = []
        sink = self.sink if part.kind == ">" else output
        state = self.process(_reading(part.body), state, sink=sink, depth=self.depth + 1)
        stream = joined(output)
        if part.kind != "$":
            return "/dev/fd/" + self.hole_for(stream), state
        return (self.hole_for(stream) if stream.text is None or stream.carries else stream.text.rstrip("\n")), state

    def visit(self, node: syntax.Node, states: list[State]) -> Outcome:
        if isinstance(node, syntax.Block):
            return self._block(node, states)
        if isinstance(node, syntax.AndOr):
            return self._and_or(node, states)
        ok: list[State] = []
        failed: list[State] = []
        for state in states:
            self.spend(1)
            if isinstance(node, syntax.Simple):
                outcome = self.simple(node, state)
            elif isinstance(node, syntax.Pipeline):
                outcome = self._pipeline(node, state)
            else:
                from guard.shell import control

                outcome = control.visit(self, node, state)
            ok += outcome[0]
            failed += outcome[1]
        return distinct(ok), distinct(failed)

    def branch(self, node: syntax.Node, reaching: list[State], nearby: list[State]) -> Outcome:
        """Follow a branch. One that seems unreachable is still judged, unless it is a script's: we may be wrong."""
        if reaching:
            return self.visit(node, reaching)
        if not self.script:
            if self.found:  # `[ -f x ] || cp y x` gets here only if x has gone
                gone = DiskChange("removed", paths=frozenset({self.found}))
                nearby, self.found = [state.replace(changes=(*state.changes, gone)) for state in nearby], ""
            self.catching(tuple(self.escaped), lambda: self.visit(node, nearby))
        return [], []

    def _block(self, node: syntax.Block, states: list[State]) -> Outcome:
        ok, failed = states, list[State]()
        for item in node.items:
            ends = distinct(ok + failed)
            states = ends or states
            ok, failed = self.branch(item, ends, states)
            if failed and not isinstance(item, syntax.AndOr | syntax.If):
                self.escaped["exit"] += [state for state in failed if "errexit" in state.options]
                failed = [state for state in failed if "errexit" not in state.options]
        return ok, failed

    def _and_or(self, node: syntax.AndOr, states: list[State]) -> Outcome:
        ok, failed = self.visit(node.first, states)
        for operator, item in node.rest:
            taken, skipped = (ok, failed) if operator == "&&" else (failed, ok)
            ok, failed = self.branch(item, taken, skipped or states)
            ok, failed = (ok, distinct(failed + skipped)) if operator == "&&" else (distinct(ok + skipped), failed)
        return ok, failed

    def _pipeline(self, node: syntax.Pipeline, state: State) -> Outcome:
        if len(node.stages) == 1:
            ok, failed = self.visit(node.stages[0], [state])
            return (failed, ok) if node.negated else (ok, failed)
        stdin = self.stdin
        for stage in node.stages[:-1]:
            output: list[Stream] = []
            state = self.process(stage, state, stdin=stdin, sink=output)
            stdin = joined(output)
        if state.is_zsh:  # it runs the last stage itself, so `… | read x` sets x
            ok, failed = self.scoped(lambda: self.visit(node.stages[-1], [state]), stdin=stdin)
            return ok + failed, ok + failed
        state = self.process(node.stages[-1], state, stdin=stdin)
        return [state], [state]

    def simple(self, node: syntax.Simple, state: State, body: syntax.Node | None = None) -> Outcome:
        """Run a simple command, or a compound `body` under the command's redirections."""
        expander = self.expander(state)
        argv, declared = self._arguments(node, expander)
        outer, known_holes = expander.state, len(self.hole_streams)
        env = outer.environment()
        for word in node.assignments:
            name, value = expander.assignment(word)
            expander.state = expander.state.assign(name, value)
            if argv and isinstance(value, str):
                env[name] = value
        if argv and node.assignments:
            expander.state = outer.replace(changes=expander.state.changes)
        script_line = f"{self.script}:{node.line}" if self.script else ""
        call = self.call(argv, expander.state, env, node.text, script_line)
        call.declared = declared

        def run() -> Outcome:
            if body is not None:
                return self.visit(body, [call.state])
            if argv:
                return self.dispatch(call, functions=True)
            return [call.state], [call.state] if len(self.hole_streams) > known_holes else []

        if not node.redirects:
            return run()
        from guard.shell.redirects import redirected

        return redirected(call, node.redirects, expander, run)

    def _arguments(self, node: syntax.Simple, expander: Expander) -> tuple[list[str], dict[str, Any]]:
        """The arguments of `export` and its kin are assignments, which are not split."""
        if not node.words or node.words[0][0] not in _DECLARING:
            return expander.arguments(node.words), {}
        argv, declared = [], {}
        for word in node.words:
            if syntax.assigned_name(word):
                name, value = expander.assignment(word)
                declared[name] = value
                argv.append(f"{name}={value if isinstance(value, str) else ' '.join(value)}")
            else:
                argv += expander.fields(word)
        return argv, declared

    def call(self, argv: Sequence[str], state: State, env: Mapping[str, str], text: str, script_line: str) -> Call:
        name = with_slashes(argv[0]).rpartition("/")[2] if argv else ""
        program = name.lower().removesuffix(".exe") if known(name) else name
        command = Command(
            argv=tuple(argv),
            program=program,
            cwd=state.cwd,
            text=text,
            env=env,
            via=self.via,
            remote=self.remote,
            script_line=script_line,
            fed_by=self.stdin.sources,
            substituted=self._behind_holes("".join((*argv, *env.values()))),
        )
        self.calls.append(Call(self, command, state))
        self.spend(1 + (len(argv) >> 4))
        return self.calls[-1]

    def _behind_holes(self, text: str) -> tuple[str, ...]:
        numbers = (int(name) for name in holes(text)[:_MAX_TRACED] if name.isdecimal() and len(name) < 9)
        streams = (self.hole_streams[number] for number in numbers if number < len(self.hole_streams))
        return tuple(source.text for stream in streams for source in stream.sources)

    def dispatch(self, call: Call, *, functions: bool = False) -> Outcome:
        """Work out what one call does."""
        name = call.command.argv[0]
        if functions and isinstance(alias := call.state.variables.get(ALIAS + name), str) and not self.script:
            # Only some shells expand aliases, so the command is judged both ways.
            inner = call.state.assign(ALIAS + name, ()).assign("@", call.args)
            self.process(self.parse(f'{alias} "$@"', inner), inner, depth=self.depth + 1)
        if functions and name in call.state.functions:
            from guard.shell import control

            return control.call_function(self, call)
        call.stdin = self.stdin
        if self.stdin.text:
            call.command = call.command.replace(input=self.stdin.text)
        if name in _SHELL_VARIABLES:
            is_this_zsh = call.state.is_zsh and name != hole("BASH")
            call.run(("zsh" if is_this_zsh else _SHELL_VARIABLES[name], *call.args))
        elif not known(call.program):
            call.unresolved("shell.dynamic-executable", "the program's name is not known until it runs")
            if not filled(name) and call.args:  # as in `$SUDO rm …`, it may be empty
                call.run(call.args)
        else:
            self.describe(call)
            if call.program in self.wrappers and not call.wrapper:  # it only adds a step: a project may declare one
                from guard.argv.options import without_leading

                call.run(without_leading(call.args, "--"))
                call.wrapper = not call.effects
        if self.found and any(effect.kind in WRITES for effect in call.effects):
            self.found = ""  # a write may fail after all, and then the next branch runs with the file still there
        if not call.wrapper or call.output is not None:
            output = call.output or Stream()
            sources = (call.command, *output.sources, *self.stdin.sources)[:64]
            self.sink.append(output.replace(sources=sources))
        return call.outcome or ([call.state], [call.state])

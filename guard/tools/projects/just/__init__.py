"""just: follows the recipes that are named, with their dependencies and arguments."""

from __future__ import annotations

from guard.argv.options import read_options
from guard.paths import joined_path, parent
from guard.tools import scripts
from guard.tools.projects.just.expressions import JustScope, tokens
from guard.tools.projects.just.reader import Justfile
from guard.words import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.call import Call
    from guard.tools.projects.just.reader import Recipe

_VALUES = (
    "-f --justfile -d --working-directory --shell --shell-arg --color --dotenv-filename -E --dotenv-path --chooser"
    " --list-heading --list-prefix --dump-format"
)
_RUNS_NOTHING = (
    "-n --dry-run -l --list --summary -s --show --dump --evaluate --variables --groups -e --edit --fmt --init --choose"
    " --completions --changelog --man --usage -h --help -V --version"
)
_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
MAX_CHAIN = 40


def describe(call: Call) -> None:
    args, given = list(call.args), {}
    while "--set" in args[:-2]:
        at = args.index("--set")
        given[args[at + 1]] = args[at + 2]
        del args[at : at + 3]
    options = read_options(args, _VALUES, in_order=True)
    if options.has(_RUNS_NOTHING) or call.command.remote:
        return
    words, start = list(options.operands), call.state.cwd
    while words and "=" in words[0]:
        name, _, given[name] = words.pop(0).partition("=")
    if words and "/" in words[0]:  # `just web/build` looks in that folder
        folder, _, name = words[0].rpartition("/")
        start, words[:1] = call.path(folder or "/"), [name] if name else []
    named = options.value("-f --justfile")
    if options.has("-c --command"):
        call.run(options.operands)
    elif path := call.path(named) if named else scripts.nearest(call, start, _NAMES):
        folder = call.path(options.value("-d --working-directory") or parent(path))
        run = Run(call, path, folder, given, dependencies=not options.has("--no-deps"))
        scripts.follow(call, path, lambda: run.start(words))


class Run:
    def __init__(self, call: Call, path: str, folder: str, given: dict[str, str], *, dependencies: bool) -> None:
        self.call = call
        self.path = path
        self.folder = folder
        self.dependencies = dependencies
        self.justfile = Justfile(call)
        self.scope = JustScope(call, path, folder, self.justfile.variables, given)
        self.done: set[tuple[str, ...]] = set()

    def start(self, words: Sequence[str]) -> None:
        justfile = self.justfile
        justfile.read(self.path)
        words = list(words or justfile.default[:1])
        while words and (recipe := justfile.recipe(words.pop(0))):
            count = len(words) if any(parameter.many for parameter in recipe.parameters) else len(recipe.parameters)
            self.run(recipe, words[:count], 0)
            del words[:count]

    def run(self, recipe: Recipe, args: Sequence[str], depth: int) -> None:
        if (recipe.name, *args) in self.done or depth > MAX_CHAIN:
            return
        self.done.add((recipe.name, *args))
        self.call.walk.spend(1)
        scope = self.scope
        for number, parameter in enumerate(recipe.parameters):
            values = args[number:] if parameter.many else args[number : number + 1]
            default = scope.evaluate(parameter.default) if parameter.default else "" if parameter.many else UNKNOWN
            scope = scope.with_value(parameter.name, " ".join(values) if values else default)
        self._run_each(recipe.before, scope, depth)
        self._run_body(recipe, scope, args)
        self._run_each(recipe.after, scope, depth)

    def _run_each(self, dependencies: Sequence[Sequence[str]], scope: JustScope, depth: int) -> None:
        for name, *words in dependencies if self.dependencies else ():
            if recipe := self.justfile.recipe(name):
                self.run(recipe, scope.evaluate_each(words), depth + 1)

    def _run_body(self, recipe: Recipe, scope: JustScope, args: Sequence[str]) -> None:
        call, settings = self.call, self.justfile.settings
        names = [*self.justfile.exported, *(each.name for each in recipe.parameters if each.exported)]
        if "export" in settings:
            names = [*self.justfile.variables, *(each.name for each in recipe.parameters)]
        env = {name: scope.value(name) for name in names}
        folder = call.state.cwd if "no-cd" in recipe.attributes else self.folder
        if moved := recipe.attributes.get("working-directory") or settings.get("working-directory"):
            place = scope.evaluate(moved)
            folder = joined_path(folder, place)
        args = args if "positional-arguments" in (*settings, *recipe.attributes) else ()
        lines = [(number, _interpolated(text, scope)) for number, text in recipe.body]
        program = self._program(recipe, lines[0][1] if lines else "")
        if not program:
            for number, text in lines:
                scripts.run_lines(call, text.lstrip("@-"), recipe.path, number, folder, env, args)
        elif lines:
            whole = "\n".join(text for _, text in lines)
            if not program.endswith("sh"):
                whole = f"{scripts.quoted(program)} - <<'JUST RECIPE'\n{whole}\nJUST RECIPE"
            scripts.run_lines(call, whole, recipe.path, lines[0][0], folder, env, args)

    def _program(self, recipe: Recipe, first_line: str) -> str:
        """What runs the body as one script. Empty if each line has a shell of its own."""
        if first_line.startswith("#!"):
            return scripts.interpreter_of(first_line.partition("\n")[0])[0]
        if "script" in recipe.attributes:
            return self.scope.evaluate(recipe.attributes["script"][:1] or ["'sh'"])
        return ""


def _interpolated(text: str, scope: JustScope) -> str:
    first, *rest = text.replace("{{{{", "\r").split("{{")
    parts = (part.partition("}}") for part in rest)
    return (first + "".join(scope.evaluate(tokens(inner)) + after for inner, _, after in parts)).replace("\r", "{{")


HANDLERS = {
    "just": describe,
}

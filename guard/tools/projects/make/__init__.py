"""make: follows the recipes that the goals would run, and not those of files that are up to date."""

from __future__ import annotations

import os

from guard.argv.options import read_options
from guard.paths import below, child, joined_path, within
from guard.tools import scripts
from guard.tools.projects.make.reader import Makefile, MakeRule
from guard.tools.projects.make.variables import Variables, stem_of
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call

_VALUES = "-C --directory -f --file --makefile -I --include-dir -o --old-file -W --what-if --eval -E"
_RUNS_NOTHING = "-n --dry-run --just-print --recon -q --question -t --touch -v --version -h --help"
_NAMES = ("GNUmakefile", "makefile", "Makefile")
MAX_CHAIN = 40
MAX_PATTERN_USES = 4  # the thousandth object file is compiled like the first


def describe(call: Call) -> None:
    options = read_options(call.args, _VALUES, attached="-j -l -O")
    if options.has(_RUNS_NOTHING) or call.command.remote:
        return
    folder = call.path(joined_path(".", *options.values("-C --directory")))
    named = [joined_path(folder, name) for name in options.values("-f --file --makefile")]
    found = [path for name in _NAMES if call.kind(path := child(folder, name)) == "file"]
    if paths := named or found[:1]:
        first = len(call.walk.calls)
        build = Build(call, folder, options)
        scripts.follow(call, paths[0], lambda: build.start(paths))
        build.excuse_products(call.walk.calls[first:])


class Build:
    def __init__(self, call: Call, folder: str, options: Options) -> None:
        self.call = call
        self.folder = folder
        self.always = options.has("-B --always-make")
        self.goals = [word for word in options.operands if "=" not in word and not word.isdecimal()]  # as in `-j 8`
        given = dict(word.partition("=")[::2] for word in options.operands if "=" in word)
        self.variables = Variables(call, folder, {name.rstrip(":"): value for name, value in given.items()})
        self.makefile = Makefile(self.variables)
        self.remade: dict[str, bool] = {}
        self.uses: dict[int, int] = {}

    def start(self, paths: Sequence[str]) -> None:
        self.variables.assign("MAKECMDGOALS", ":=", " ".join(self.goals))
        for path in paths:
            from_input = path == child(self.folder, "-")
            self.makefile.read(path, self.call.text(self.call.stdin) if from_input else None)
        default = self.variables.value(".DEFAULT_GOAL") if self.variables.defines(".DEFAULT_GOAL") else ""
        for goal in self.goals or default.split() or self.makefile.first_target:
            self.make(goal, (), 0)

    def make(self, target: str, inherited: tuple[tuple[str, str, str], ...], depth: int) -> bool:
        """Whether the target is remade, which makes whatever needs it stale too."""
        if target in self.remade or depth > MAX_CHAIN or not known(target):
            return self.remade.get(target, True)
        self.remade[target] = False  # make drops a circular prerequisite
        self.call.walk.spend(1)
        rule, stem = self._rule_for(target)
        settings = (*inherited, *rule.settings)
        stale = [self.make(name, settings, depth + 1) for name in rule.needs]
        for name in rule.needs_first:
            self.make(name, settings, depth + 1)
        age = None if target in self.makefile.phony else self._modified(target)
        newer = age is None or any((self._modified(name) or 0) > age for name in rule.needs)
        self.remade[target] = newer or any(stale) or (self.always and bool(rule.recipe))
        if self.remade[target] and rule.recipe:
            self.uses[id(rule.recipe)] = uses = self.uses.get(id(rule.recipe), 0) + 1
            if not stem or uses <= MAX_PATTERN_USES or target in self.goals:
                automatic = {"@": target, "<": "".join(rule.needs[:1]), "*": stem}
                self._run(rule, settings, automatic | dict.fromkeys("^+?", " ".join(rule.needs)))
        return self.remade[target]

    def _rule_for(self, target: str) -> tuple[MakeRule, str]:
        """With the part of the name that a pattern's `%` stands for."""
        own = self.makefile.rules.get(target) or MakeRule()
        if own.recipe or target in self.makefile.phony:
            return own, own.stem
        for pattern, rule in self.makefile.patterns:
            if rule.recipe and (stem := stem_of(pattern, target)):
                needs = [name.replace("%", stem, 1) for name in rule.needs]
                if all(name in self.makefile.rules or self._modified(name) is not None for name in needs):
                    return own.replace(needs=(*needs, *own.needs), recipe=rule.recipe), stem
        return own, ""

    def _modified(self, name: str) -> float | None:
        path = joined_path(self.folder, name)
        if not known(path) or (self.call.state.changes and self.call.kind(path) is None):
            return None
        try:
            return os.stat(path).st_mtime
        except OSError:
            return None

    def _run(self, rule: MakeRule, settings: Sequence[tuple[str, str, str]], automatic: Mapping[str, str]) -> None:
        variables = self.variables.for_recipe(settings, automatic)
        env = variables.environment()
        commands = []
        for path, line, text in rule.recipe:
            variables.at = path, line
            # A variable made by `define` may hold several lines, and each is a command.
            for command in variables.expand(text).replace("\\\n", "\r").split("\n"):
                commands.append((path, line, command.lstrip("@-+ \t").replace("\r", "\\\n")))
        if ".ONESHELL" in self.makefile.rules:
            commands = [(*commands[0][:2], "\n".join(command for _, _, command in commands))]
        for path, line, command in commands:
            scripts.run_lines(self.call, command, path, line, self.folder, env)

    def excuse_products(self, calls: Sequence[Call]) -> None:
        """A file that this Makefile makes is no loss when one of its recipes replaces or removes it."""
        for inner in calls:
            for number, effect in enumerate(inner.effects):
                if effect.loss and effect.kind in ("delete", "overwrite") and self._makes(effect.path):
                    inner.effects[number] = effect.replace(loss=None)

    def _makes(self, path: str) -> bool:
        from guard.secrets.catalogue import rule_for_path
        from guard.world.regenerable import is_database

        world, name = self.call.world, below(self.folder, path)
        if not within(path, self.folder) or world.kind(path) != "file" or name in self.makefile.phony:
            return False
        rule, stem = self._rule_for(name)
        compiled = name.endswith(".o") and any(world.kind(path[:-1] + ending) for ending in ("c", "cc", "cpp"))
        made = compiled or bool(rule.recipe and (rule.needs or not stem))
        return made and not is_database(path) and not rule_for_path(world, path)


HANDLERS = dict.fromkeys(("make", "gmake"), describe)

"""What the user does to a session, typed or on the command line. Each operation returns its confirmation."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from guard import policy
from guard.audit import log, usage
from guard.context import Context
from guard.model import MODES, Notice, Request, mode_named
from guard.session import approvals, scope, sessions, spelling
from guard.session.sessions import Session
from guard.session.wording import MEANING, sigil
from guard.system import real_path
from guard.world import World

_WIDE_OPEN = ("bypasspermissions", "yolo", "danger-full-access")
_CODE = re.compile(r"[0-9a-f]{8}")


class Refused(Exception):
    """The text says what is wrong and what to do instead."""


class Controls:
    """Acts on the stored session of this id, or begins it as `fresh`."""

    def __init__(self, world: World, fresh: Session, permission_mode: str = "") -> None:
        self.world, self.session, self.permission_mode = world, fresh, permission_mode
        self.policy = policy.load(world)

    def set_mode(self, name: str) -> str:
        if (mode := mode_named(name)) is None:
            raise Refused(f"{name!r} is not a mode. Choose one of: {', '.join(MODES)}")
        self._change(lambda session: session.replace(mode=mode, chosen=True))
        lines = [f"🛡️  GUARD: {MEANING[self._mode]}"]
        if self._mode != mode:
            cause = "the freeze" if self._mode != self.policy.level else "the level set in policy or the environment"
            lines.append(f"The session's own mode is now {mode}, but {cause} keeps it at {self._mode}.")
        if self.session.scope:
            lines.append(f"Writes stay frozen to {self._allowed}. To unfreeze: {self._sigil}unfreeze")
        return self._confirm("mode", f"mode set to {mode}", lines + self._exposure())

    def freeze(self, paths: Sequence[str], *, add: bool = False) -> str:
        """With `add`, the paths widen the scope that is there."""
        if not all(path.strip() and "\0" not in path for path in paths):
            raise Refused("A path is empty or malformed. Name a folder, a file or a glob, such as src/feature/**")
        try:
            entries = spelling.scope_of(paths, self.world)
        except ValueError as error:
            raise Refused(f"Nothing was frozen: {error}") from None
        if len(entries) > 1 and all(map(spelling.missing, entries)):  # more likely a sentence than a scope
            names = ", ".join(map(self.world.pretty, entries[:5]))
            raise Refused(
                f"None of these paths exists: {names}. Name a folder, a file or a glob, such as src/feature/**"
            )
        self._change(lambda s: s.replace(scope=tuple(dict.fromkeys((*s.scope, *entries))) if add else entries))
        lines = [
            "🔒 GUARD FREEZE: writes are limited to the frozen scope",
            f"Allowed: {self._allowed}",
            f"Mode: {self._mode}",
            *(f"Note: {self.world.pretty(entry)} does not exist yet." for entry in entries if spelling.missing(entry)),
            f"To unfreeze: {self._sigil}unfreeze",
        ]
        return self._confirm("freeze", f"writes frozen to {self._allowed}", lines + self._exposure())

    def unfreeze(self) -> str:
        before = self._change(lambda s: s.replace(scope=(), mode=self._mode_after_freeze(s), chosen=True))
        lines = [f"🔓 GUARD: Freeze lifted. Returning to {self._mode} mode."]
        return self._confirm("unfreeze", "freeze lifted", lines if before.scope else [*lines, "Nothing was frozen."])

    def _mode_after_freeze(self, session: Session) -> str:
        """As it was under the freeze, leaving out the policy's floor, which may go."""
        return Context(self.world, self.policy.replace(level="off"), session.replace(scope=("/",))).mode

    def approve(self, target: str) -> str:
        """`target` is the code from a denial, or a path."""
        self._change(lambda session: session)
        home, code = self.world.guard_home, target.strip().lower()
        if offer := approvals.grant_code(home, self.session.id, code):
            what = f"{offer[1]} [{offer[0]}]"
        elif not target.strip() or "\0" in target:
            raise Refused("Name the code from the denial, or a path")
        elif is_code(target) and not os.path.lexists(spelling.absolute(target, self.world)):
            raise Refused(
                f"No denied call in this session has the code {code}: it is mistyped, used or expired."
                " Let the agent try again for a new one"
            )
        else:
            path = spelling.absolute(target, self.world)
            approvals.grant_path(home, self.session.id, path)
            what = f"a call that is stopped only because of {self.world.pretty(real_path(path))}"
        lines = [
            f"✅ GUARD: Approved once: {what}",
            f"The approval lapses in {approvals.GRANT_LIFETIME // 60} minutes. Tell the agent to try again.",
        ]
        return self._confirm("approve", f"approved {code if offer else target} once: {what}", lines)

    @property
    def _mode(self) -> str:
        return Context(self.world, self.policy, self.session).mode

    @property
    def _allowed(self) -> str:
        return scope.shown(self.session.scope, self.world)

    @property
    def _sigil(self) -> str:
        return sigil(self.session.host)

    def _change(self, change: Callable[[Session], Session]) -> Session:
        """Returns the session as it was before."""
        before = self.session

        def noting(stored: Session) -> Session:
            nonlocal before
            before = stored
            return change(stored).replace(briefed=False)

        self.session = sessions.update(self.world.guard_home, self.session, noting, mend=True)
        return before

    def _exposure(self) -> list[str]:
        if self._mode not in ("strict", "paranoid") or self.permission_mode.lower() not in _WIDE_OPEN:
            return []
        return [
            f"⚠️  Warning: the host's own permission mode is {self.permission_mode}, so whatever Guard does not"
            " recognise runs unasked. Choose a stricter permission mode for a second line of defence."
        ]

    def _confirm(self, event: str, detail: str, lines: list[str]) -> str:
        origin = Request(cwd=self.world.cwd, host=self.session.host, session_id=self.session.id)
        problem = log.event(event, detail, origin, self.policy, project=self.world.project)
        if self._mode != "off" and self.session.host:
            usage.note(Notice("start", origin), self.world.env)
        return "\n".join([*lines, *(f"Guard problem: {text}" for text in (*self.policy.problems, problem) if text)])


def is_code(text: str) -> bool:
    return _CODE.fullmatch(text.strip().lower()) is not None

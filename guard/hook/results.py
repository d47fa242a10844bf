"""Masks the secrets in a result or a prompt before the model sees them, in every mode, or says which got through."""

from __future__ import annotations

import os

from guard.model import Note
from guard.paths import joined_path
from guard.secrets import values
from guard.secrets.keys import MASK_START
from guard.system import real_path
from guard.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.context import Context
    from guard.model import Notice

RULE_ID = "secret.value.shown"
_EXPLANATION = (
    f"GUARD: Each {MASK_START}…] here stands for a secret, and the files still hold the real value."
    " Use the variable that it names, and never write a mask into a file."
)
_HAND_OVER = "To hand the agent a key, put it in an ignored file such as .env and name the variable."


def screen(notice: Notice, start_mode: str, env: Mapping[str, str]) -> Note:
    if not (found := _search(notice, start_mode, env)):
        return Note()
    result, labels, context = found
    if notice.masking == "none":
        _log("leaked", labels, notice, context)
        where = "Your prompt" if notice.is_prompt else "This call's output"
        warning = f"🔑 GUARD: {where} showed {labels} to the model, and could not be masked. Rotate that secret."
        return Note(for_agent=f"{warning} Tell the user so, and do not repeat the value.", for_user=warning)
    _log("masked", labels, notice, context)
    told = f"🔑 GUARD: {labels} in your prompt was masked. {_HAND_OVER}" if notice.is_prompt else ""
    return Note(for_agent=_EXPLANATION, for_user=told, result=result)


def hold_back(notice: Notice, start_mode: str, env: Mapping[str, str]) -> str:
    """Why a prompt that cannot be masked is not sent; empty if it is. It is held only once, in whichever session."""
    if not (found := _search(notice, start_mode, env)):
        return ""
    from guard.store import pending
    from guard.store.files import file_name, write_atomically

    _, labels, context = found
    mark = f"{pending.folder_of(context.world.guard_home)}/prompt-{file_name(notice.text.strip())[-8:]}{pending.ASKED}"
    if os.path.exists(mark):
        return ""
    try:
        write_atomically(mark, b"")
    except OSError:
        return ""  # it would be held for ever
    _log("held", labels, notice, context)
    return f"🔑 GUARD: Your prompt holds {labels}, so it was not sent. {_HAND_OVER} To send it as it is, send it again."


def _search(notice: Notice, start_mode: str, env: Mapping[str, str]) -> tuple[object, str, Context] | None:
    """The masked result and its labels. Nearly every one is clean, so the policy is loaded only after a find."""
    world = World(notice.request.cwd, env)
    if not _masked(notice, world, ())[1]:
        return None
    from guard.hook import calls

    context = calls.open_context(notice.request, start_mode, env)
    policy = context.policy
    if not policy.secrets_enabled or policy.secret_overrides.get(RULE_ID) == "off":
        return None
    paths = [real_path(joined_path(world.cwd, access.path)) for access in notice.request.files]
    if paths and all(values.is_allowed(path, policy.secret_allow_paths) for path in paths):
        return None
    result, found = _masked(notice, world, policy.secret_allow_paths)
    return (result, ", ".join(dict.fromkeys(found.values())), context) if found else None


def _masked(notice: Notice, world: World, allowed: Sequence[str]) -> tuple[object, dict[str, str]]:
    request = notice.request
    typed_by_model = " ".join((request.command or "", str(request.arguments or ""), *(f.text for f in request.files)))
    masker = values.Masker(values.known(world, allowed), world, spared=typed_by_model, by_label=True)
    return masker.data(notice.result), masker.found


def _log(event: str, labels: str, notice: Notice, context: Context) -> None:
    from guard.audit import log

    where = "a prompt" if notice.is_prompt else f"the result of {notice.request.tool or 'a call or a mention'}"
    log.event(event, f"{labels} in {where}", notice.request, context.policy)

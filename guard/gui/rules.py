"""The pages about how Guard judges: the rule catalogue, and the box for trying a command."""

from __future__ import annotations

import os
from typing import Any

from flask import Blueprint, render_template, request
from werkzeug import Response

from guard import engine, messages
from guard.gui import forms, state
from guard.model import MODES, Request
from guard.paths import full_path
from guard.reports import explain, rule_book
from guard.session.sessions import Session

pages = Blueprint("rules", __name__)

SHELLS = {"posix": "bash or zsh", "powershell": "PowerShell", "auto": "detect"}


@pages.get("/rules")
def catalogue() -> str:
    rules, text = rule_book.by_id(state.world()), request.args.get("text", "").strip()
    groups: dict[str, list[dict[str, Any]]] = {}
    for rule in rule_book.search(rules, text):
        groups.setdefault(rule["category"] if rule["scope"] == "built-in" else "custom", []).append(rule)
    return render_template("rules.html", groups=groups, total=len(rules), text=text)


@pages.route("/try", methods=["GET", "POST"])
def attempt() -> str | Response:
    if request.method == "POST":
        return forms.respond(lambda: {name: forms.text_of(name) for name in ("command", "cwd", "mode", "shell")})
    draft = forms.answered()
    command, cwd = draft.get("command", ""), draft.get("cwd", "").strip() or state.world().cwd
    mode = draft["mode"] if draft.get("mode") in MODES else "careful"
    shell = draft["shell"] if draft.get("shell") in SHELLS else "posix"
    folder = full_path(os.path.expanduser(cwd), state.world().cwd)
    found = os.path.isdir(folder)
    return render_template(
        "try.html",
        command=command,
        cwd=cwd,
        found=found,
        mode=mode,
        modes={name: name for name in MODES},
        shell=shell,
        shells=SHELLS,
        result=explained(command, folder, mode, shell) if found and command.strip() else None,
    )


def explained(command: str, cwd: str, mode: str, shell: str = "posix") -> dict[str, Any]:
    context = engine.context_for(cwd, Session(mode=mode), state.world().env)
    decision = engine.judge(Request(cwd=cwd, command=command, shell=shell), context)
    return {**explain.explain(decision, context), "message": messages.render(decision)}

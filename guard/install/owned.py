"""The files that are wholly Guard's: skills, commands and shims. A mark tells them from a user's of the same name."""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path

import jinja2
import tomlkit

from guard.hosts.payload import MARKER, TYPED
from guard.install import launcher, skills
from guard.install.target import Target
from guard.resources import PACKAGE, resource

MARK = "Written by `guard install`, which replaces any edits."


def is_owned(text: str) -> bool:
    return MARK in text


def files(target: Target, command: str) -> dict[Path, str]:
    """Every such file but a shim that is itself the registration."""
    setup, found = target.setup, {}
    for name, text in skills.render(target.host).items():
        if name not in TYPED or setup.typed_skills:
            found[target.path(f"{setup.skills}/{name}/SKILL.md")] = f"{text.rstrip()}\n\n<!-- {MARK} -->\n"
        elif setup.commands:
            found[target.path(setup.commands.replace("NAME", name))] = _command(target, name, text)
    if setup.shim not in ("", setup.file):
        found[target.path(setup.shim)] = shim(target, command)
    if setup.manifest:
        fields = {**setup.manifest.fields, "description": f"Guard's hook. {MARK}"}
        found[target.path(setup.manifest.file)] = json.dumps(fields, indent=2) + "\n"
    if setup.module:
        found |= {target.path(f"{setup.module}/{name}"): text for name, text in _module(target, command).items()}
    return found


def _module(target: Target, command: str) -> dict[str, str]:
    """A plugin of one module, which Claude Code loads from among its skills."""
    about = f"Masks secrets in failed commands, mentions and prompts. {MARK}"
    source = Path(resource("plugin/masking.mjs")).read_text("utf-8")
    shells = (["/bin/sh", "-c"], *([name, "-NoProfile", "-Command"] for name in ("pwsh", "powershell")))
    ways = [[*shell, command] for shell in shells] if target.project else [launcher.argv(target.host, command)]
    words = json.dumps(ways)
    return {
        ".claude-plugin/plugin.json": json.dumps({"name": "guard-masking", "description": about}, indent=2) + "\n",
        "hooks/hooks.json": json.dumps({"description": about, "modules": ["./masking.mjs"]}, indent=2) + "\n",
        "hooks/masking.mjs": f"// {MARK}\n" + source.replace("const COMMANDS = null;", f"const COMMANDS = {words};"),
    }


def shim(target: Target, command: str) -> str:
    if target.setup.shim.endswith(".py"):
        source = Path(PACKAGE, "hosts/shims", f"{target.host}.py").read_text("utf-8")
        words = json.dumps(shlex.split(command), ensure_ascii=False)
        return f"# {MARK}\n" + source.replace("COMMAND: list[str] = []", f"COMMAND = {words}")
    parts = (Path(PACKAGE, "hosts/shims", f"{name}.mjs").read_text("utf-8") for name in ("common", target.host))
    return f"// {MARK}\nconst COMMAND = {json.dumps(shlex.split(command))};\n\n" + "\n".join(parts)


def registered_in_shim(target: Target, text: str) -> dict[str, str]:
    command = command_in_shim(text)
    return {hook.event: command for hook in target.setup.hooks} if command else {}


def command_in_shim(text: str) -> str:
    found = re.search(r"^(?:const )?COMMAND = (\[.*\]);?\s*$", text, re.MULTILINE)
    try:
        return shlex.join(json.loads(found[1])) if found and is_owned(text) else ""
    except (ValueError, TypeError):
        return ""


def _command(target: Target, name: str, skill: str) -> str:
    front, body = skills.parts(skill)
    source = Path(resource("skill"), "hosts", target.host + Path(target.setup.commands).suffix + ".jinja")
    environment = jinja2.Environment(keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["toml"] = lambda text: tomlkit.string(text, multiline="\n" in text).as_string()
    template = environment.from_string(source.read_text("utf-8"))
    return template.render(name=name, description=front["description"], body=body.strip(), mark=MARK, marker=MARKER)

"""The files and variables that hold secrets, each with its rule id. Names are compared in lower case."""

from __future__ import annotations

import os

from guard.hosts import HOSTS
from guard.paths import within
from guard.system import real_path
from guard.world.secret_names import COPY_SUFFIXES, DOTFILES, EXTENSIONS, STEMS, rule_for_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.world import World

HOME_FOLDERS = {
    ".ssh": "ssh",
    ".aws": "aws",
    ".gcp": "gcp",
    ".config/gcloud": "gcloud-config",
    ".gnupg": "gnupg",
    "AppData/Roaming/gcloud": "gcloud-config",
    "AppData/Roaming/gnupg": "gnupg",
    **{f"AppData/{name}": "tool-login" for name in ("Roaming/Microsoft/Credentials", "Local/Microsoft/Credentials")},
}
_HOME_FILES = {
    ".kube/config": "kube-config",
    ".docker/config.json": "docker-config",
    ".config/gh/hosts.yml": "gh-hosts",
    "appdata/roaming/github cli/hosts.yml": "gh-hosts",
}
_PLAIN_IN_HOME = (
    ".ssh/config",
    ".gnupg/gpg-agent.conf",
    ".gnupg/gpg.conf",
    ".gnupg/dirmngr.conf",
    ".gnupg/common.conf",
)
# By their last parts, since the folder above differs from system to system.
_LOGIN_ENDINGS = (
    *("/com.vercel.cli/auth.json", "/glab-cli/config.yml", "netlify/config.json", ".wrangler/config/default.toml"),
    *("/sops/age/keys.txt", "/pypoetry/auth.toml", "/.azure/msal_token_cache.json", "/.azure/accesstokens.json"),
    *("/.azure/service_principal_entries.json", "/.terraform.d/credentials.tfrc.json"),
    *("/postgresql/pgpass.conf", "/_netrc"),
)

_LOGINS = tuple(
    host.logins.replace(folder=host.logins.folder or host.folder, moved_by=host.logins.moved_by or host.moved_by)
    for host in HOSTS.values()
    if host.logins
)
_TOOL_FILES = frozenset(name.rpartition("/")[2] for tool in _LOGINS for name in (*tool.stores, *tool.settings))

OTHER_RULES = (
    *("secret.environment", "secret.variable", "secret.token", "secret.snapshot-store", "secret.deny-path"),
    *("secret.value.shown", "secret.value.written", "secret.value.committed", "secret.value.sent"),
    *("secret.mask-written", "secret.unsearched"),
)


_HOME_RULES = (
    *(f"secret.home.{name}" for name in dict.fromkeys(("tool-login", *HOME_FOLDERS.values(), *_HOME_FILES.values()))),
    *(f"secret.home.{name}.{suffix}" for name in ("kube-config", "docker-config") for suffix in COPY_SUFFIXES),
)
_AGENT_RULES = tuple(f"secret.cli.{tool.label}{part}" for tool in _LOGINS for part in ("", ".config"))
_PLACES = {
    **dict.fromkeys(_HOME_RULES, "home"),
    **dict.fromkeys(_AGENT_RULES, "agent"),
    "secret.snapshot-store": "store",
}


def rule_ids() -> tuple[str, ...]:
    stems = [stem.replace("_", "-") for stem in STEMS]
    return (
        *(f"secret.basename.{name}" for name in (*DOTFILES, *stems)),
        *(
            f"secret.pattern.{name}"
            for name in ("env-variant", "ssh-key-basename", "credential-json", "shell-history", "settings")
        ),
        *_HOME_RULES,
        *(
            f"secret.variant.{stem}.{suffix}"
            for stem in stems
            for suffix in ("separator", *COPY_SUFFIXES, "key", "pem")
        ),
        *dict.fromkeys(EXTENSIONS.values()),
        *_AGENT_RULES,
        *OTHER_RULES,
    )


def place_of(rule_id: str) -> str:
    """Where the rule's files lie: in the user's `home`, an `agent`'s folder or Guard's `store`. Empty for anywhere."""
    return _PLACES.get(rule_id, "")


def off_by_default(rule_id: str) -> bool:
    return rule_id in ("secret.cli.antigravity", *(f"secret.cli.{tool.label}.config" for tool in _LOGINS))


def is_plain_to_read(world: World, path: str) -> bool:
    """Settings that lie among the keys. A change to one still matters."""
    return _under_home(world, path).lower() in _PLAIN_IN_HOME


def rule_for_path(world: World, path: str) -> str | None:
    """The rule that marks a file as a secret."""
    folder, _, name = path.lower().rpartition("/")
    if within(path, f"{world.guard_home}/snapshots"):
        return "secret.snapshot-store"
    if name.endswith(".pub") or name == "known_hosts":
        return None
    if path.lower().endswith(_LOGIN_ENDINGS) and (path.startswith("~") or within(path, world.home)):
        return "secret.home.tool-login"
    of_tool = not _TOOL_FILES.isdisjoint((name, *folder.split("/")))  # a store may be a folder
    if of_tool and (rule := _by_tool(world, path)):
        return rule
    if (relative := _under_home(world, path)) and (rule := _by_home(relative.lower())):
        return rule
    if path.startswith("/proc/") and name == "environ":
        return "secret.environment"
    return rule_for_name(path)


def _under_home(world: World, path: str) -> str:
    """The path from home to a login's place, also where a dotfile manager has linked that place away."""
    if path.startswith((f"{world.home}/.", "~/.", f"{world.home}/AppData/")):
        spelled = path.removeprefix(world.home).lstrip("~/")
        if _by_home(spelled.lower()):
            return spelled
    for real, name in world.remember("linked logins", lambda: _linked_logins(world)):
        if within(path, real):
            return name + path[len(real) :]
    return ""


def _linked_logins(world: World) -> list[tuple[str, str]]:
    places = ((f"{world.home}/{name}", name) for name in (*HOME_FOLDERS, *_HOME_FILES))
    present = ((path, name) for path, name in places if os.access(path, os.F_OK))
    return [(real, name) for path, name in present if (real := real_path(path)) != path]


def _by_tool(world: World, path: str) -> str | None:
    for tool in _LOGINS:
        places = (place.partition("/") for place in tool.moved_by)
        moved = [f"{world.env[variable]}/{rest}" for variable, _, rest in places if world.env.get(variable)]
        for folder in (f"{world.home}/{tool.folder}", *moved):
            for names, part in ((tool.stores, ""), (tool.settings, ".config")):
                if any(within(path, real_path(f"{folder}/{name}")) for name in names):
                    return f"secret.cli.{tool.label}{part}"
    return None


def _by_home(relative: str) -> str | None:
    for folder, label in HOME_FOLDERS.items():
        if within(relative, folder.lower()):
            return f"secret.home.{label}"
    original, _, suffix = relative.rpartition(".")
    if suffix in COPY_SUFFIXES and _HOME_FILES.get(original, "").endswith("-config"):
        return f"secret.home.{_HOME_FILES[original]}.{suffix}"
    return f"secret.home.{_HOME_FILES[relative]}" if relative in _HOME_FILES else None

"""The index of coding agents. Each has one module or package, which is loaded only when that agent calls."""

from __future__ import annotations

from guard import lean
from guard.lean import fastjson
from guard.lean.record import Record
from guard.paths import expand_home, with_slashes
from guard.system import SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal, Protocol

    from guard.hosts.checks import Checks
    from guard.hosts.setup import Setup
    from guard.hosts.transcripts import Transcript
    from guard.model import Note, Notice, Reply, Request, UserCommand

    class Host(Protocol):
        """What a host's module defines."""

        SETUP: Setup

        def decode(self, payload: dict[str, Any], env: Mapping[str, str]) -> Request | UserCommand | Notice | None:
            """None for an event that is no concern of Guard's. Raises `Unjudgeable` for a malformed one."""

        def can_ask(self, request: Request, env: Mapping[str, str]) -> bool:
            """Whether an ask would really be put to a person."""

        def encode(self, reply: Reply) -> dict[str, Any] | None:
            """None says nothing, which leaves the call to the host's own permissions."""

        def encode_typed(self, text: str | None) -> dict[str, Any] | None:
            """Show `text` in place of the typed command; with none, let the command reach the model."""

        def encode_note(self, note: Note, notice: Notice) -> dict[str, Any] | None:
            """Pass a note on, as far as the host lets a hook do so on this event."""

        def sample(self, command: str, cwd: str) -> dict[str, Any]:
            """The payload of a shell call, for the self-test."""


class Logins(Record):
    """Where a host keeps credentials. Paths are relative to its folder."""

    label: str  # in the ids of its `secret.cli.*` rules
    stores: tuple[str, ...]
    settings: tuple[str, ...]  # files that may hold a key among other things
    folder: str = ""  # under home, if not the one with its settings
    moved_by: tuple[str, ...] = ()  # if not what moves its settings


class HostInfo(Record):
    """What must be known of a host without loading it."""

    title: str
    programs: tuple[str, ...]  # its commands on PATH
    folder: str  # its settings, under home
    project_folder: str  # its settings, under a project; empty if it takes no hooks from there
    moved_by: tuple[str, ...] = ()  # VARIABLE or VARIABLE/folder; the first that is set replaces `folder`
    also: tuple[str, ...] = ()  # other paths under home or a project that hold some of its files
    managed: tuple[str, ...] = ()  # its machine-wide settings folders
    named_by: str = ""  # a variable that names one more settings file
    packages: tuple[str, ...] = ()  # its names for npx, where they differ from its programs
    session_variables: tuple[str, ...] = ()  # they give a command the id of the session that runs it
    project_variable: str = ""  # it gives the hook the folder where the session began
    logins: Logins | None = None
    skill_folders: tuple[str, ...] = ()  # under home or a project; a sprint's custom phases are sought there
    notes: tuple[str, ...] = ()  # globs in its folder where the agent keeps plans and memory
    hookless_options: tuple[str, ...] = ()  # they start it without the user's hooks
    sources_option: str = ""  # it lists the scopes whose settings are loaded
    windows: Literal["", "words", "powershell"] = ""  # how it starts a hook there; empty if Guard does not support it
    parts: tuple[Literal["transcript", "checks"], ...] = ()  # the further modules of its package

    def user_folder(self, home: str, env: Mapping[str, str]) -> str:
        for place in self.moved_by:
            variable, slash, rest = place.partition("/")
            if chosen := env.get(variable):
                return expand_home(with_slashes(chosen), home).rstrip("/") + slash + rest
        return f"{home}/{self.folder}"


_MAC = "/Library/Application Support"

HOSTS = {
    "claude-code": HostInfo(
        title="Claude Code",
        programs=("claude",),
        folder=".claude",
        project_folder=".claude",
        moved_by=("CLAUDE_CONFIG_DIR",),
        also=(".claude.json",),
        managed=("/etc/claude-code", f"{_MAC}/ClaudeCode", "C:/Program Files/ClaudeCode"),
        packages=("claude-code",),
        session_variables=("CLAUDE_CODE_SESSION_ID",),
        project_variable="CLAUDE_PROJECT_DIR",
        logins=Logins(
            "claude-code", (".credentials.json",), ("settings.json", "settings.local.json", "../.claude.json")
        ),
        skill_folders=(".claude/skills",),
        notes=("plans", "projects/*/memory"),
        hookless_options=("--bare", "--safe-mode"),
        sources_option="--setting-sources",
        windows="words",
        parts=("transcript", "checks"),
    ),
    "codex": HostInfo(
        title="Codex",
        programs=("codex",),
        folder=".codex",
        project_folder=".codex",
        moved_by=("CODEX_HOME",),
        also=(".agents",),
        managed=("/etc/codex",),
        session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
        logins=Logins("codex", ("auth.json", ".credentials.json"), ("config.toml",)),
        skill_folders=(".agents/skills", ".codex/skills"),
        windows="powershell",
        parts=("transcript", "checks"),
    ),
    "gemini-cli": HostInfo(
        title="Gemini CLI",
        programs=("gemini",),
        folder=".gemini",
        project_folder=".gemini",
        moved_by=("GEMINI_CLI_HOME/.gemini",),
        managed=("/etc/gemini-cli", f"{_MAC}/GeminiCli", "C:/ProgramData/gemini-cli"),
        named_by="GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        packages=("gemini-cli",),
        session_variables=("GEMINI_SESSION_ID",),
        logins=Logins("gemini", ("oauth_creds.json", "mcp-oauth-tokens.json"), ("settings.json",)),
        skill_folders=(".gemini/skills",),
        windows="powershell",
        parts=("transcript", "checks"),
    ),
    "copilot-cli": HostInfo(
        title="Copilot CLI",
        programs=("copilot",),
        folder=".copilot",
        project_folder=".github",
        moved_by=("COPILOT_HOME",),
        session_variables=("COPILOT_AGENT_SESSION_ID",),
        logins=Logins("copilot-cli", ("config.json", "mcp-oauth-config"), ("mcp-config.json",)),
        windows="powershell",
        parts=("transcript",),
    ),
    "opencode": HostInfo(
        title="OpenCode",
        programs=("opencode",),
        folder=".config/opencode",
        project_folder=".opencode",
        moved_by=("OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME/opencode"),
        also=("opencode.json", "opencode.jsonc"),
        named_by="OPENCODE_CONFIG",
        packages=("opencode-ai",),
        logins=Logins(
            "opencode",
            ("auth.json", "mcp-auth.json"),
            ("../../../.config/opencode/opencode.json",),
            folder=".local/share/opencode",
            moved_by=("XDG_DATA_HOME/opencode",),
        ),
        parts=("transcript",),
    ),
    "cursor": HostInfo(
        title="Cursor",
        programs=("cursor", "cursor-agent"),
        folder=".cursor",
        project_folder=".cursor",
        managed=("/etc/cursor", f"{_MAC}/Cursor"),
        logins=Logins(
            "cursor",
            ("auth.json", "../.config/cursor/auth.json"),
            ("mcp.json",),
            moved_by=("CURSOR_DATA_DIR", "XDG_CONFIG_HOME/cursor"),
        ),
    ),
    "kimi": HostInfo(
        title="Kimi Code",
        programs=("kimi",),
        folder=".kimi-code",
        project_folder="",
        moved_by=("KIMI_CODE_HOME",),
        logins=Logins(
            "kimi-code", ("credentials",), ("config.toml", "mcp.json"), moved_by=("KIMI_CODE_HOME", "KIMI_SHARE_DIR")
        ),
    ),
    "pi": HostInfo(
        title="Pi",
        programs=("pi",),
        folder=".pi/agent",
        project_folder=".pi",
        moved_by=("PI_CODING_AGENT_DIR",),
        session_variables=("PI_SESSION_ID",),
        logins=Logins("pi", ("auth.json",), ("models.json",)),
        parts=("transcript", "checks"),
    ),
    "dsh": HostInfo(
        title="DeepSeek Harness",
        programs=("dsh",),
        folder=".dsh",
        project_folder="",
        moved_by=("DSH_HOME",),
        session_variables=("DSH_SESSION_ID",),
    ),
    "amp": HostInfo(
        title="Amp",
        programs=("amp",),
        folder=".config/amp",
        project_folder=".amp",
        moved_by=("XDG_CONFIG_HOME/amp",),
        named_by="AMP_SETTINGS_FILE",
        session_variables=("AMP_CURRENT_THREAD_ID",),
        logins=Logins(
            "amp",
            ("secrets.json",),
            ("../../../.config/amp/settings.json",),
            folder=".local/share/amp",
            moved_by=("XDG_DATA_HOME/amp",),
        ),
    ),
    "antigravity": HostInfo(
        title="Antigravity",
        programs=("agy", "antigravity"),
        folder=".gemini/config",
        project_folder=".agents",
        session_variables=("ANTIGRAVITY_CONVERSATION_ID",),
        logins=Logins("antigravity", ("mcp_config.json",), ()),
        notes=("../antigravity*/brain",),
    ),
    "grok": HostInfo(
        title="Grok Build",
        programs=("grok",),
        folder=".grok",
        project_folder=".grok",
        moved_by=("GROK_HOME",),
        managed=("/etc/grok",),
        session_variables=("GROK_SESSION_ID",),
        logins=Logins("grok-build", ("auth.json", "mcp_credentials.json"), ("config.toml",)),
        notes=("memory", "sessions/*/*/plan.md"),
        parts=("checks",),
    ),
    "hermes": HostInfo(
        title="Hermes Agent",
        programs=("hermes",),
        folder=".hermes",
        project_folder="",
        moved_by=("HERMES_HOME",),
        session_variables=("HERMES_SESSION_ID",),
        logins=Logins(
            "hermes", ("auth.json", ".anthropic_oauth.json", "auth/google_oauth.json", "mcp-tokens"), ("config.yaml",)
        ),
        notes=("memories",),
        hookless_options=("--safe-mode",),
        parts=("checks",),
    ),
    "openclaw": HostInfo(
        title="OpenClaw",
        programs=("openclaw",),
        folder=".openclaw",
        project_folder="",
        moved_by=("OPENCLAW_STATE_DIR", "OPENCLAW_HOME/.openclaw"),
        named_by="OPENCLAW_CONFIG_PATH",
        logins=Logins(
            "openclaw",
            ("credentials", "state/openclaw.sqlite", "agents/main/agent/openclaw-agent.sqlite"),
            ("openclaw.json",),
        ),
        notes=("workspace/memory", "workspace/MEMORY.md"),
        parts=("checks",),
    ),
}

_BORROWERS = {"grok": ("hookEventName", "workspaceRoot"), "cursor": ("cursor_version",)}
"""The hosts that run other hosts' hooks, and the fields that only their payloads have."""


def sender(registered_for: str, payload: Mapping[str, Any], env: Mapping[str, str]) -> str | None:
    """The host that really sent a payload. None if this run must stay silent, since that host's own hook answers.

    Variables cannot tell who it is: one agent started from another inherits them.
    """
    name = next((name for name, fields in _BORROWERS.items() if all(key in payload for key in fields)), registered_for)
    if name == registered_for:
        return name
    return None if lean.load(_module_of(name)).runs_own_hook(payload, env) else name


def registers_guard(path: str, event: str) -> bool:
    """Whether a JSON hooks file starts Guard on an event. When in doubt it does not: two verdicts beat none."""
    try:
        with open(path, encoding="utf-8") as file:
            return "guard-hook" in str(fastjson.loads(file.read())["hooks"][event])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def is_supported(name: str) -> bool:
    return SHELL == "posix" or bool(HOSTS[name].windows)


def unsupported(name: str) -> str:
    return f"Guard does not support {HOSTS[name].title} on native Windows"


def load(name: str) -> Host:
    host: Host = lean.load(_module_of(name))
    return host


def transcript_of(name: str) -> Transcript | None:
    if name not in HOSTS or "transcript" not in HOSTS[name].parts:
        return None
    transcript: Transcript = lean.load(f"{_module_of(name)}.transcript").TRANSCRIPT
    return transcript


def checks_of(name: str) -> Checks | None:
    if "checks" not in HOSTS[name].parts:
        return None
    checks: Checks = lean.load(f"{_module_of(name)}.checks").CHECKS
    return checks


def _module_of(name: str) -> str:
    return f"guard.hosts.{name.replace('-', '_')}"

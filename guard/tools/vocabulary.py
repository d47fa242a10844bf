"""The words by which a tool's name, a subcommand and a button's label say what a call does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.model import Access


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LOOKING = _set("list search find get read view show describe explain fetch count check preview lookup cat grep stat")
PUBLISHING = _set("create add post send comment update write push upload reply publish attach put share")
CLICKING = _set("click press tap")
_DESTROYING = _set("destroy purge wipe truncate erase flush flushall flushdb nuke")  # whatever the object is
_DELETING = _set("delete remove drop terminate rm del unlink reset clear empty prune uninstall")
_BY_ACCESS: dict[Access, str] = {
    "read": "read get view open cat show",
    "write": "write create save overwrite put mkdir",
    "edit": "edit append replace insert patch update modify",
    "delete": "delete remove rm unlink del",
    "move": "move rename mv copy",
    "send": "upload attach send share",
    "search": "search grep",
    "list": "list find stat",
}
FILE_VERBS = {verb: kind for kind, verbs in _BY_ACCESS.items() for verb in verbs.split()}
VERBS = (
    LOOKING
    | PUBLISHING
    | CLICKING
    | _DESTROYING
    | _DELETING
    | _set("run exec execute start restore cancel")
    | {*FILE_VERBS}
)

RUNNING = _set("run exec execute shell bash sh terminal command commands process spawn ssh cli eval")
REMOTE = _set(
    "ssh remote docker container pod kubernetes k8s kubectl sandbox e2b s3 drive gdrive dropbox github gitlab"
)
FOLDERS = _set("directory dir folder mkdir")
FILES = FOLDERS | _set("file files filesystem fs")
DIALECTS = {
    "postgres": "postgres",
    "postgresql": "postgres",
    "pg": "postgres",
    "supabase": "postgres",
    "mysql": "mysql",
}
DATABASES = {*DIALECTS} | _set(
    "sql db database sqlite duckdb mariadb neon migration bigquery snowflake d1 query execute"
)
INTERPRETERS = {
    **dict.fromkeys(("python", "py", "jupyter", "ipython", "ide"), ("python3", "-c")),
    **dict.fromkeys(("bash", "shell", "sh"), ("bash", "-c")),
    **dict.fromkeys(("node", "nodejs"), ("node", "-e")),
}
USES_SECRETS = _set(
    "secret secrets env variable variables credential credentials login type fill connect navigate request"
)

COMMAND_KEYS = ("command", "cmd", "commands", "command_line", "shell_command", "script")
MACHINE_KEYS = ("host", "hostname", "server", "container", "container_id", "pod")
SOURCE_KEYS = ("source", "src", "from", "old_path", "source_path", "path")
TARGET_KEYS = ("destination", "dest", "to", "target", "new_path", "destination_path")
PATH_KEYS = tuple(
    "path paths file files file_path file_paths filepath filename file_name relative_path path_in_project local_path"
    " directory dir folder attachment attachments".split()
)
ELSEWHERE_KEYS = _set("owner repo repository bucket url project_id host")
LABEL_KEYS = ("element", "label", "text", "name", "description", "selector", "target")
LOGIN_KEYS = _set(
    "header headers token key password secret auth authorization env cookie cookies connection dsn credentials"
)

_LASTING = _set(
    "project database db repository repo table collection bucket cluster instance volume account organization org"
    " workspace branch schema index namespace stack site app application service server environment zone domain dataset"
    " user backup snapshot board team deployment function worker disk droplet vm machine release space folder file"
    " directory object secret key dashboard pvc pv persistentvolumeclaim keyspace tenant subscription customer"
    " everything all many data workflow trash migrate migration state store keychain vault queue topic"
    " kv artifact backend theme"
)
KEEPERS = _set("restic rustic borg kopia tmutil op bw rabbitmqctl")
"""Backups, vaults and queues: whatever one of these programs deletes is lasting, named or not."""
_FOR_GOOD = _set("permanently permanent forever irreversibly")
_SMALL = _set("cache caches log logs output console cookies filter filters selection session tmp temp css")
_SUBCOMMANDS = _DESTROYING | _DELETING | {"fresh"}  # as in `migrate:fresh`, which drops every table
_NEED_AN_OBJECT = _set("flush truncate")  # on a command line these are mostly about a buffer
_LEAD_TO_ARGUMENTS = LOOKING | _set(
    "help test run exec add create new generate g install open print why info docs init"
)
_ENDS_THE_OBJECT = _set("from in by of on for with button link")


def words_of(name: str) -> list[str]:
    """`deleteProject`, `delete-project` and `Delete project` are all delete and project."""
    name = name[:300]
    pairs = zip(f" {name}", name, strict=False)
    spaced = "".join(f" {char}" if char.isupper() and before.islower() else char for before, char in pairs)
    return "".join(char if char.isalnum() else " " for char in spaced).lower().split()


def name_deletes(verb: str, words: Sequence[str], kinds: Sequence[str]) -> bool:
    """`kinds` are the words of an argument that says what kind of thing is meant."""
    if verb not in _DESTROYING | _DELETING:
        return False
    thing = _object_of(verb, words)
    if verb in _DESTROYING:
        return thing not in _SMALL
    only_unlinks = verb == "remove" and "from" in words
    is_for_good = not _FOR_GOOD.isdisjoint(words)
    return not only_unlinks and (is_for_good or any(map(_is_lasting, (thing, *kinds))))


def subcommand_deletes(path: Sequence[Sequence[str]], program: str, *, is_wide: bool) -> bool:
    """`path` has the words of each level, as in `blob empty-store`. The object stands beside the verb.

    `is_wide` is for an option such as `--all`.
    """
    if program in KEEPERS and path and "forget" in path[0]:
        return True
    for at, words in enumerate(path):
        verb = next((word for word in (words[0], words[-1]) if word in _SUBCOMMANDS), "")
        if words[0] in _LEAD_TO_ARGUMENTS:
            return False
        if not verb:
            continue
        before, after = (path[at - 1][-1:] if at else []), [word for each in path[at + 1 : at + 2] for word in each]
        nouns = [word for word in words if word != verb] or before or after[-1:]
        if not _SMALL.isdisjoint((*words_of(program), *before, *words, *after)):
            return False
        deletes_all = program in KEEPERS or (is_wide and verb in ("delete", "del"))
        return deletes_all or verb in _DESTROYING - _NEED_AN_OBJECT or any(map(_is_lasting, nouns[-1:]))
    return False


def label_deletes(words: Sequence[str]) -> bool:
    verb = next((word for word in words if word in _DESTROYING | _set("delete remove drop terminate")), "")
    if not verb or not {"cancel", "not", "don"}.isdisjoint(words):
        return False
    return not _FOR_GOOD.isdisjoint(words) or name_deletes(verb, words, ())


def _object_of(verb: str, words: Sequence[str]) -> str:
    """The last noun decides: a project's label is a label."""
    at = words.index(verb)
    after = []
    for word in words[at + 1 :]:
        if word in _ENDS_THE_OBJECT:
            break
        after.append(word)
    if after[:1] in (["all"], ["many"]) and after[-1] not in _SMALL:
        return after[0]
    return after[-1] if after else "".join(words[:at][-1:])


def _is_lasting(noun: str) -> bool:
    return not _LASTING.isdisjoint(
        (noun, noun.removesuffix("s"), noun.removesuffix("es"), noun.removesuffix("ies") + "y")
    )

"""The secret values around a project, and masking them. They are read anew for each call, and stored nowhere."""

from __future__ import annotations

from guard.argv.production import names_production
from guard.paths import child, name_of, within
from guard.secrets import commonplace, keys, labelled, settings
from guard.secrets.keys import MASK_START
from guard.system import real_path
from guard.world.secret_names import SOURCE_EXTENSIONS, is_env_file, rule_for_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from guard.world import World

MAX_FOLDERS, MAX_NAMES = 500, 20_000
_MAX_FILE = 1 << 20
_MAX_VALUES = 200  # of one file
_NOT_ENTERED = frozenset("node_modules __pycache__ .git .venv venv .tox site-packages .terraform .next target".split())
_NAME_HINTS = (
    "env",
    "secret",
    "cred",
    "rc",
    "pass",
    "id_",
    "_rsa",
    "key",
    "pem",
    "var",
    "tf",
    "json",
    "config",
    "cnf",
    "token",
)
_VARIABLE_HINTS = ("KEY", "TOKEN", "SECRET", "PASS", "_PWD", "_PAT", "DSN", "_UR", "CREDENTIALS", "WEBHOOK")
_PRIVATE_KEY = r"PRIVATE KEY(?: BLOCK)?-----(?:[^-]++|-(?!----)){1,400}+"
_KEY_LINE = r"(?<!\\)[A-Za-z0-9+/]{32,}+=*+|(?<=[\n\t→])[A-Za-z0-9+/]{2,31}+=++"
_MAX_KEY = 16_000
_LABEL_MARKS = str.maketrans("", "", "$@._-/")


class Masker:
    """`found` gathers each value that was masked, with its label. Values in `spared` are known to the model already."""

    def __init__(
        self, values: dict[str, str], world: World | None = None, *, spared: str = "", by_label: bool = False
    ) -> None:
        """A `world` tells which values git publishes.

        `by_label` is for output. In a file that is being written, such a value may as well be made up.
        """
        self._world, self._by_label = world, by_label
        self._values = sorted(values.items(), key=lambda item: -len(item[0]))
        self._spared = spared
        self.found: dict[str, str] = {}

    def text(self, text: str) -> str:
        if len(text) < settings.MIN_VALUE:
            return text
        for value, label in self._values:
            if value in text and not (self._world and commonplace.is_published(self._world, value)):
                text = text.replace(value, self._mask(value, label))
        if "PRIVATE KEY" in text:
            import re

            text = re.sub(_PRIVATE_KEY, lambda block: self._key_lines(block[0]), text)
        text = keys.replace_shapes(text, self._token)
        behind_labels = dict(labelled.values_in(text)) if self._by_label else {}
        if not behind_labels:
            return text
        import re

        pattern = "|".join(map(re.escape, sorted(behind_labels, key=len, reverse=True)))
        return re.sub(pattern, lambda found: self._mask(found[0], behind_labels[found[0]]), text)

    def data(self, value: Any) -> Any:
        """JSON data of the same shape."""
        if isinstance(value, dict):
            return {key: self._field(str(key), item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _field(self, name: str, value: Any) -> Any:
        masked = self.data(value)
        is_short_text = self._by_label and isinstance(masked, str) and len(masked) < _MAX_KEY and " " not in masked
        for secret, label in labelled.values_in(f"{name}={masked}") if is_short_text else ():
            masked = masked.replace(secret, self._mask(secret, label))
        return masked

    def _token(self, token: str, label: str, after: str) -> str:
        if (
            after.startswith("@")
            and commonplace.is_local(after[1:].split(" ")[0])
            and commonplace.is_made_of_words(token)
        ):
            return token
        is_words = not any(map(str.isdigit, token[-24:])) and not keys.is_key_like(token)
        return token if is_words or keys.is_placeholder(token) else self._mask(token, label)

    def _key_lines(self, block: str) -> str:
        """Line by line, so that line numbers and file names in front of them stay. A header alone is no key."""
        import re

        if not re.search(r"[A-Za-z0-9+/]{40}", block[:300]):
            return block
        return re.sub(_KEY_LINE, lambda line: self._mask(line[0], "private-key"), block[:_MAX_KEY]) + block[_MAX_KEY:]

    def _mask(self, value: str, label: str) -> str:
        if value in self._spared:
            return value
        self.found[value] = label
        return f"{MASK_START}{label}]"


def found_in(text: str, values: dict[str, str], world: World | None = None) -> dict[str, str]:
    """Each secret in a text, with its label."""
    masker = Masker(values, world)
    masker.text(text)
    return masker.found


def known(world: World, allowed: Sequence[str] = ()) -> dict[str, str]:
    """Each value with its label. `allowed` are the policy's files that are no secrets."""

    def find() -> dict[str, str]:
        values = dict(_of_environment(world))
        for path in reversed(secret_files(world)):  # the nearest file gives the label
            if not is_allowed(path, allowed):
                values.update(of_file(world, path))
        return values

    return world.remember(("secret values", tuple(allowed)), find)


def is_allowed(path: str, allowed: Sequence[str]) -> bool:
    """An entry may have the form FOLDER/**/NAME."""
    entries = (entry.partition("/**/") for entry in allowed)
    return any(within(path, folder) and name in ("", name_of(path)) for folder, _, name in entries)


def secret_files(world: World) -> list[str]:
    """Those in the project's nearest folders. A home folder is not searched."""

    def find() -> list[str]:
        folders = list(dict.fromkeys((world.cwd, world.project)))
        files, names = [], 0
        for number, folder in enumerate(folders):
            if number == MAX_FOLDERS or names > MAX_NAMES:
                break
            names += len(world.entries(folder))
            may_descend = not within(world.home, folder)
            for name, kind in world.entries(folder).items():
                if kind != "dir":
                    if _has_a_hint(name.lower()) and rule_for_name(path := child(folder, name)):
                        files.append(path)
                elif may_descend and name not in _NOT_ENTERED and child(folder, name) != world.cwd:
                    folders.append(child(folder, name))
        return files

    return world.remember("secret files", find)


def _has_a_hint(name: str) -> bool:
    """A quick test that nearly every file fails."""
    return name.rpartition(".")[2] not in SOURCE_EXTENSIONS and any(map(name.__contains__, _NAME_HINTS))


def of_file(world: World, path: str) -> list[tuple[str, str]]:
    text = world.text(real_path(path), _MAX_FILE) or ""
    return [] if "\0" in text else list(_of_settings(text, name_of(path).lower()))[:_MAX_VALUES]


def _of_settings(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    are_variables = is_env_file(file_name) or file_name.startswith(".dev.vars")
    by_look = ".tfstate" not in file_name  # it is full of ids
    in_certificate, last_name = False, ""
    lines = text.replace('","', '"\n"').replace('", "', '"\n"').replace('{"', '\n"').splitlines()
    pairs = [settings.split(line) for line in lines]
    is_live = names_production(file_name)
    remote = {
        name.rpartition("_")[0] for name, value in pairs if name.endswith("_HOST") and not commonplace.is_local(value)
    }
    for line, (name, value) in zip(lines, pairs, strict=True):
        last_name = name or last_name
        label = f"${last_name}" if are_variables else f"{last_name or 'key'}@{file_name}"
        if "-----BEGIN" in line:
            in_certificate = "PRIVATE" not in line
        if not in_certificate:
            is_remote = is_live or name.rpartition("_")[0] in remote
            secrets = settings.secrets_of(name, value, by_look=by_look, is_remote=is_remote)
            yield from ((secret, label) for secret in secrets)
        in_certificate = in_certificate and "-----END" not in line


def _of_environment(world: World) -> Iterator[tuple[str, str]]:
    for name, value in world.env.items():
        if len(value) >= settings.MIN_VALUE and any(hint in name for hint in _VARIABLE_HINTS):
            yield from ((secret, f"${name}") for secret in settings.secrets_of(name, value, by_look=False))


def masks_in(text: str) -> set[str]:
    """The labels of the masks in a text. To speak of masks, a text uses `…` or a label with the word example."""
    labels = (after.partition("]")[0] for after in text.split(MASK_START)[1:] if "]" in after[:200])
    real = (label for label in labels if label.translate(_LABEL_MARKS).isalnum())
    return {label for label in real if "example" not in label.lower()}

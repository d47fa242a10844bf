"""Which files a tool can make again: caches, which are never saved, and output, which counts only if git ignores it."""

from __future__ import annotations

from guard.paths import child, name_of, parent, upwards, within
from guard.words import MARK, filled
from guard.world.secret_names import SOURCE_EXTENSIONS, rule_for_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.world import World

CACHES = frozenset(
    "node_modules bower_components __pycache__ .venv .tox .nox .pytest_cache .mypy_cache .ruff_cache .hypothesis .eggs"
    " .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .astro .docusaurus .nyc_output .gradle .dart_tool"
    " .pnpm-store .sass-cache .zig-cache htmlcov CMakeFiles DerivedData .DS_Store .eslintcache .coverage .terraform"
    " .stack-work site-packages".split()
)
"""Names that mean a cache or installed dependencies wherever they stand."""

SEALED = frozenset(
    ".mypy_cache .ruff_cache .hypothesis .gradle .pnpm-store .zig-cache .stack-work .terraform .angular .turbo"
    " CMakeFiles DerivedData".split()
)
"""Caches whose tools keep databases and clones of their own in them."""
INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", ".eggs"})
"""Each folder in one of these is a package, which may ship any kind of file."""
_OUTPUTS = frozenset(
    "build _build .build dist out .output target obj coverage .cache cache _site generated storybook-static"
    " test-results playwright-report .serverless .expo .vercel .wrangler cdk.out zig-out dist-newstyle".split()
)
_OUTPUT_PREFIXES = ("build-", "cmake-build-", "dist-", "bazel-")
_PROVEN_BY = {
    "vendor": ("autoload.php", "modules.txt"),
    "bundle": ("../../Gemfile",),
    "deps": ("../mix.exs",),
    "Pods": ("Manifest.lock",),
    "bin": ("../obj",),
    "site": ("../mkdocs.yml",),
    "public": ("../hugo.toml", "../gatsby-config.js", "../gatsby-config.ts"),
    "gen": ("../buf.gen.yaml",),
}
"""Names that people also give to folders of their own, and the files near such a folder that show a tool made it."""

_VIRTUAL_ENVIRONMENT = frozenset(
    "pyvenv.cfg bin lib lib64 include share etc man Scripts Lib Include .DS_Store .gitignore .lock CACHEDIR.TAG".split()
)
REMOTE_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm")
SYSTEM_CACHES = ("/var/lib/apt/lists", "/var/cache/")
_CACHE_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo")
_OUTPUT_ENDINGS = (
    *(".o", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".jar", ".whl", ".wasm", ".map", ".min.js", ".d.ts"),
    *(".log", ".tmp", ".pid", ".out", ".prof", ".lcov", ".aux", ".toc", ".swp", ".cache", "coverage.xml"),
)
_DATABASE_ENDINGS = (".sqlite", ".sqlite3", ".db", ".duckdb", ".rdb", ".mdb", ".tfstate")
_WEIGHTS_ENDINGS = (
    *(".safetensors", ".ckpt", ".pt", ".pth", ".onnx", ".gguf", ".h5", ".keras", ".joblib", ".tflite"),
    *("_model.bin", "saved_model.pb"),
)
_PUBLIC_ENDINGS = (".asc", "cacert.pem")  # builds sign their archives, and bundle root certificates
_PROGRAM_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_database(path: str) -> bool:
    return path.lower().removesuffix("-wal").endswith(_DATABASE_ENDINGS)


def is_weights(path: str) -> bool:
    return path.lower().endswith(_WEIGHTS_ENDINGS)


def is_precious(path: str) -> bool:
    """A secret, a database or a model's weights is work even among build output."""
    is_secret = rule_for_name(path) is not None and not path.endswith(_PUBLIC_ENDINGS)
    return is_secret or is_database(path) or is_weights(path)


def is_precious_in_cache(path: str) -> bool:
    """Tools keep their own throwaway certificates and indexes in a cache."""
    name = name_of(path).lower()
    return is_precious(path) and "cache" not in name and not name.endswith((".pem", ".key"))


def is_package(folder: str) -> bool:
    """Whether a folder holds an installed package. `node_modules/.cache` and `node_modules/@scope` do not."""
    above, name = parent(folder), name_of(folder)
    if name_of(above).startswith("@"):
        return name_of(parent(above)) in INSTALLED
    return name_of(above) in INSTALLED and not name.startswith((".", "@"))


def is_cache_name(name: str) -> bool:
    return name in CACHES or name.endswith(_CACHE_ENDINGS)


def is_cache_folder(world: World, folder: str) -> bool:
    if is_cache_name(name_of(folder)):
        return True
    names = world.entries(folder)
    if ".git" in names or folder == world.project:
        return False
    if "pyvenv.cfg" in names:  # `python -m venv .` turns a folder of sources into one too
        return _VIRTUAL_ENVIRONMENT.issuperset(names)
    return "CACHEDIR.TAG" in names or ("CMakeCache.txt" in names and "CMakeLists.txt" not in names)


def is_output_folder(world: World, folder: str) -> bool:
    name = name_of(folder)
    if name in _OUTPUTS or name.startswith(_OUTPUT_PREFIXES):
        return True
    if name == "lib":
        return _compiles_into(world, folder)
    return any(world.kind(f"{folder}/{proof}") for proof in _PROVEN_BY.get(name, ()))


def _compiles_into(world: World, folder: str) -> bool:
    settings = "".join((world.text(child(parent(folder), "tsconfig.json")) or "").split())
    return settings.partition('"outDir":"')[2].partition('"')[0].strip("./") == name_of(folder)


def is_output_file(world: World, path: str) -> bool:
    return (path.endswith(_OUTPUT_ENDINGS) or _is_program(world, path)) and not is_precious(path)


def _is_program(world: World, path: str) -> bool:
    has_extension = "." in name_of(path).removesuffix(".test")  # Go names its test programs so
    if has_extension or world.kind(path) != "file":
        return False
    try:
        with open(path, "rb") as file:
            return file.read(4) in _PROGRAM_MARKS
    except OSError:
        return False


def in_cache(world: World, path: str, root: str) -> bool:
    """Judged by the names below `root`, so that a project inside node_modules is not all cache."""
    names = path[len(root) :].strip("/").split("/")
    if ".git" in names:  # a branch may have any name
        return any(map(is_cache_name, names[: names.index(".git")]))
    if world.kind(path) == "dir":
        return any(map(is_cache_name, names)) or is_cache_folder(world, path)
    return any(map(is_cache_name, names)) and not (is_searched(path, root) and is_precious_in_cache(path))


def is_searched(path: str, root: str) -> bool:
    """Whether work could lie at this place in a cache."""
    folders = (folder for folder in upwards(parent(path)) if len(folder) > len(root))
    return not any(name_of(folder) in SEALED or is_package(folder) for folder in folders)


def in_output(world: World, path: str, root: str) -> bool:
    """Whether a path is build output, given that git ignores it. A folder may still hold something precious."""
    is_folder = world.kind(path) == "dir"
    if not is_folder and is_precious(path):
        return False
    folder = path if is_folder else parent(path)
    while len(folder) > len(root):
        if is_output_folder(world, folder):
            return True
        folder = parent(folder)
    return not is_folder and is_output_file(world, path)


def is_regenerable(world: World, path: str, root: str, *, ignored: bool) -> bool:
    return in_cache(world, path, root) or (ignored and in_output(world, path, root))


def disposable_by_name(path: str) -> bool:
    """For a path on another machine, where its name is all there is to go on."""
    names = path.split("/")
    if ".." in names or names[-1].startswith(MARK):
        return False
    in_temp = any(within(path, folder) and filled(path[len(folder) :]).strip("/") for folder in REMOTE_TEMP_FOLDERS)
    return in_temp or path.startswith(SYSTEM_CACHES) or any(map(is_cache_name, names))


def worth(path: str) -> int:
    """For putting the most valuable first where names are cut short: databases, secrets, source, the rest, output."""
    if is_database(path) or is_weights(path):
        return 0
    if rule_for_name(path):
        return 1
    names = path.split("/")[-6:]
    if not _OUTPUTS.isdisjoint(names[:-1]) or not CACHES.isdisjoint(names) or path.endswith(_OUTPUT_ENDINGS):
        return 4
    return 2 if path.rpartition(".")[2] in SOURCE_EXTENSIONS else 3

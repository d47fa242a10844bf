"""Finds a tool's database in the environment and the project's configuration, as the tool itself would."""

from __future__ import annotations

import os
import re

from guard.paths import joined_path
from guard.system import is_absolute
from guard.tools.databases.target import Database, from_address, from_file
from guard.tools.lookup import option, read
from guard.words import filled, holes, known
from guard.world.secret_names import is_env_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.call import Call


_ADDRESS_VARIABLES = ("DATABASE_URL", "DB_URL", "SQLALCHEMY_DATABASE_URI")
_RUNS_MORE_SETTINGS = r"import \*|\b(exec|include|globals|locals)\("
_CONFIGURED_IN_CODE = {
    "prisma": dict.fromkeys(("prisma.config.ts", "prisma.config.js", "prisma.config.mjs"), r"\b(url|adapter)\b"),
    "laravel": {"bootstrap/cache/config.php": "."},
    "alembic": dict.fromkeys(
        ("alembic/env.py", "migrations/env.py"), r"set_main_option|create_engine\(|environ|getenv"
    ),
    "rails": {"config/database.yml": r"(?m)^[ \t]*(url|adapter)[ \t]*:.*<%|^[ \t]*<%"},
}


def variable(call: Call, name: str, files: Sequence[str] = ()) -> tuple[str, str]:
    """A variable's value and where it comes from. `files` are those that the tool loads; the first one wins."""
    if not name:
        return "", ""
    if name in call.command.env:
        return call.command.env[name], name
    for file in reversed(call.state.loaded):
        if value := _assigned(read(call, file), name):
            return value, call.world.pretty(file)
    if inherited := call.getenv(name):
        return inherited, name
    return next(((value, file) for file in files if (value := _assigned(read(call, file), name))), ("", ""))


def _assigned(text: str, name: str) -> str:
    """The last `name = value` of a .env, ini or properties file."""
    found = re.findall(
        rf"""(?m)^[ \t]*(?:export[ \t]+)?{re.escape(name)}[ \t]*=[ \t]*(?:"(.*?)"|'(.*?)'|(\S*))""", text
    )
    return "".join(found[-1]) if found else ""


def at(call: Call, address: str) -> Database:
    """The database at an address, which may be a variable that the shell has not expanded."""
    if len(names := holes(address)) == 1 and not filled(address) and names[0].isidentifier():
        value, source = variable(call, names[0])
        if value and known(value):
            return from_address(value).replace(source=source if source == names[0] else f"{names[0]} in {source}")
    return from_address(address)


def by_url(call: Call, name: str = "DATABASE_URL", files: Sequence[str] = (".env",)) -> Database:
    value, source = variable(call, name, files)
    database = at(call, value)
    return database.replace(source=database.source or source)


def stage(call: Call) -> str:
    """The environment that the command chooses for itself."""
    names = {
        "rails": "RAILS_ENV RACK_ENV",
        "rake": "RAILS_ENV RACK_ENV",
        "mix": "MIX_ENV",
        "manage.py": "DJANGO_SETTINGS_MODULE",
        "django-admin": "DJANGO_SETTINGS_MODULE",
    }.get(call.program, "APP_ENV NODE_ENV")
    short = "-e" if call.program in ("rails", "console") else ""
    given = option(call, f"--env --environment --settings RAILS_ENV {short}")
    return given or next(filter(None, (variable(call, name)[0] for name in names.split())), "")


def find(call: Call, finder: str) -> Database:
    """`finder` names one of the functions below. A file that settings name is a guess if anything could override it."""
    database: Database = globals()[finder](call)
    is_on_the_line = not database.source or database.source in call.command.env
    if database.file is None or database.doubt or is_on_the_line:
        return database
    return database.replace(doubt=_other_address(call, database) or _overriding_code(call, finder))


def _other_address(call: Call, database: Database) -> str:
    """A variable that names another database. Tools, their plugins and direnv all load such files."""
    is_staged = database.source.startswith(".env.")  # a stage's own file stands in for the others
    present = [database.source] if is_staged else filter(is_env_file, call.world.entries(call.path(".")))
    files = sorted({*present, ".envrc"})
    for name in _ADDRESS_VARIABLES:
        in_files = ((_assigned(read(call, file), name), f"{name} in {file}") for file in files)
        for value, source in (variable(call, name), *in_files):
            if value and os.path.basename(from_address(value).file or "") != os.path.basename(database.file or "?"):
                return source
    return ""


def _overriding_code(call: Call, finder: str) -> str:
    """The settings file that computes the address, where the tool has one."""
    found = (file for file, mark in _CONFIGURED_IN_CODE.get(finder, {}).items() if re.search(mark, read(call, file)))
    return next(found, "")


def generic(call: Call) -> Database:
    address = option(call, "--url --database-url --db-url -database --connection")
    return at(call, address) if address else _by_convention(call)


def _by_convention(call: Call) -> Database:
    """The tool may resolve a relative file elsewhere, so not finding it proves nothing."""
    database = by_url(call)
    is_lost = database.file and not is_absolute(database.file) and not call.kind(database.file)
    is_guess = database.file is not None and database.source not in call.command.env
    return Database() if is_lost else database.replace(doubt="the tool's own configuration" if is_guess else "")


def prisma(call: Call) -> Database:
    if address := option(call, "--url"):
        return at(call, address)
    schema = option(call, "--schema") or "prisma/schema.prisma"
    found = re.search(r'(?m)^[ \t]*url[ \t]*=[ \t]*(env\()?"([^"]*)"', read(call, schema))
    if found and not found[1]:
        database = from_address(found[2]).replace(source=schema)
    else:
        database = by_url(call, found[2] if found else "DATABASE_URL", (".env", "prisma/.env"))
    beside = joined_path(os.path.dirname(schema), database.file or "")  # where versions before 7 look
    return database.replace(file=beside) if database.file and call.kind(beside) else database


def rails(call: Call) -> Database:
    import yaml

    name = stage(call) or "development"
    loaded = (f".env.{name}.local", f".env.{name}", ".env") if "dotenv" in read(call, "Gemfile") else ()
    if (database := by_url(call, files=loaded)).source:
        return database
    try:
        entry = yaml.safe_load(re.sub(r"<%.*?%>", "ERB", read(call, "config/database.yml")))[name]
        entry = entry.get("primary", entry)
        host, database_name = str(entry.get("host") or ""), str(entry["database"])
    except (yaml.YAMLError, TypeError, KeyError, AttributeError, ValueError):
        return Database(name="test" if name == "test" else "")
    if entry.get("adapter") == "sqlite3" and name != "test" and "ERB" not in database_name:
        return from_file(database_name).replace(source="config/database.yml")
    host, database_name = ("" if "ERB" in word else word for word in (host, database_name))
    return Database(host, database_name, source="config/database.yml")


def django(call: Call) -> Database:
    folder = os.path.dirname(call.command.argv[0]) if call.program == "manage.py" else ""
    default = re.search(r"""SETTINGS_MODULE["'],\s*["']([\w.]+)""", read(call, joined_path(folder, "manage.py")))
    file = joined_path(folder, (stage(call) or (default[1] if default else "")).replace(".", "/") + ".py")
    text = read(call, file).partition("DATABASES")[2].partition("\n}")[0]
    if text.count("ENGINE") != 1 or option(call, "--database"):
        return _by_convention(call) if "ENGINE" not in text else Database()
    if name := re.search(r"""backends\.sqlite3["'],\s*["']NAME["']:\s*BASE_DIR / ["']([^"']+)""", text):
        code = re.sub(r"(?m)#.*", "", read(call, file))
        is_overridden = code.count("DATABASES") > 1 or re.search(_RUNS_MORE_SETTINGS, code.partition("DATABASES")[2])
        is_conditional = re.search(r"\bif\b|\*\*|\(", text) or not re.search(r"(?m)^DATABASES\b", code)
        doubt = file if is_overridden or is_conditional else ""
        has_other_settings = any(variable(call, "DJANGO_SETTINGS_MODULE", (".env",))) and not stage(call)
        return from_file(joined_path(folder, name[1])).replace(
            source=file, doubt=".env" if has_other_settings else doubt
        )
    literal = dict(re.findall(r"""["'](HOST|NAME)["']:\s*["']([^"']*)""", text))
    is_plain = "NAME" in literal and ("HOST" in literal or "HOST" not in text)
    return Database(literal.get("HOST", ""), literal["NAME"], source=file) if is_plain else Database()


def laravel(call: Call) -> Database:
    """`--env=testing` falls back to the real .env when there is no .env.testing."""
    files = [f".env.{stage(call)}" if call.kind(f".env.{stage(call)}") else ".env"]
    if option(call, "--database"):
        return Database()
    for url in ("DB_URL", "DATABASE_URL"):
        if (database := by_url(call, url, files)).source:
            return database
    name, source = variable(call, "DB_DATABASE", files)
    if variable(call, "DB_CONNECTION", files)[0] == "sqlite":
        return from_file(name or "database/database.sqlite").replace(source=source)
    return Database(variable(call, "DB_HOST", files)[0], name, source=source)


def alembic(call: Call) -> Database:
    """env.py may put another address in the place of the file's, so a set DATABASE_URL comes first."""
    file = option(call, "-c --config") or "alembic.ini"
    address = _assigned(read(call, file), "sqlalchemy.url").replace("%(here)s", os.path.dirname(call.path(file)))
    if variable(call, "DATABASE_URL")[0] or not address or address.startswith("driver:"):
        return by_url(call)
    return from_address(address).replace(source=file)


def flyway(call: Call) -> Database:
    if address := option(call, "-url -Dflyway.url"):
        return at(call, address)
    file = option(call, "-configFiles") or "flyway.conf"
    if (database := by_url(call, "FLYWAY_URL", ())).source or not (
        address := _assigned(read(call, file), "flyway.url")
    ):
        return database
    return from_address(address).replace(source=file)


def supabase(call: Call) -> Database:
    if address := option(call, "--db-url"):
        return at(call, address)
    if "--linked" not in call.args and ("push" not in call.args or "--local" in call.args):
        return Database("localhost", "the Supabase database")
    project = read(call, "supabase/.temp/project-ref").strip()
    return Database(f"db.{project}.supabase.co" if project.isalnum() else "Supabase", "the linked project")


def elsewhere(call: Call) -> Database:
    """For a tool whose configuration is code. Its test environment has a database of its own."""
    if address := option(call, "--url"):
        return at(call, address)
    database = by_url(call, files=())
    return database if database.source else Database(name="test" if stage(call) == "test" else "")

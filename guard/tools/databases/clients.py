"""SQL clients: where their statements come from, and which database they reach."""

from __future__ import annotations

import re

from guard.argv.options import read_options, without_leading
from guard.argv.programs import family
from guard.lean.record import Record
from guard.paths import open_text
from guard.tools.databases import settings, sql, target
from guard.tools.databases.target import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call
    from guard.shell.state import Stream

MAX_READ = 16 << 20
MAX_INCLUDES = 64
_UNREAD = "\ufffe"  # stands for the text past a limit
# A client's own commands, the rows of a COPY and the routines between DELIMITER lines are not statements to judge.
_NOT_SQL = re.compile(
    r"""^[ \t]*+(?:
        (?:\\ir?|\\include(?:_relative)?|\\\.|\.read|source)[ \t]+["']?(?P<file>[^\s;"']+).*
      | \\(?:c|connect)[ \t]+(?P<use>\w+)(?=\s|$).*
      | (?:\\!|\.shell|\.system)[ \t](?P<shell>.*)
      | copy\b.{0,2000}\bfrom[ ]stdin\b.*(?:\n(?!\\\.).*)*+(?:\n\\\.)?
      | delimiter[ \t]+[^;\s].*(?:\n(?!delimiter\b).*)*+
      | (?:\\|\.[a-z]|go[ \t]*$|delimiter\b).*
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Client(Record):
    """Each field but the dialect lists options."""

    dialect: str
    text: str
    files: str = ""
    host: str = "-h --host"
    name: str = "-d --database"
    others: str = ""  # those that take a value and do not matter here


_POSTGRES = Client(
    "postgres",
    "-c --command",
    "-f --file",
    name="-d --dbname",
    others="-U --username -p --port -v --set --variable -o --output -F -P -R -L -T --maintenance-db",
)
_MYSQL = Client(
    "mysql", "-e --execute --init-command", name="-D --database", others="-u --user -P --port -S --socket --protocol"
)
_CLICKHOUSE = Client("clickhouse", "-q --query", "--queries-file", others="-u --user --password --port --format")
_CLIENTS = {
    **dict.fromkeys(("psql", "pgcli", "usql", "dropdb"), _POSTGRES),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqladmin", "mariadb-admin"), _MYSQL),
    **dict.fromkeys(("clickhouse", "clickhouse-client"), _CLICKHOUSE),
    "pg_restore": _POSTGRES.replace(text="", others="-U --username -p --port -j --jobs -n -N -t -F -L --role"),
    "cockroach": Client("postgres", "-e --execute", "-f --file", name="-d --database --url", others="-u --user"),
    "sqlcmd": Client("tsql", "-Q -q", "-i", "-S", others="-U -P -o -v"),
    "cqlsh": Client("", "-e --execute", "-f --file", "", "-k --keyspace", "-u --username -p --password"),
    "snowsql": Client("snowflake", "-q --query", "-f --filename", "-a --accountname", "-d --dbname", "-u -r -w -s -c"),
}
_HOSTED_VALUES = "--command --file --project_id --location --format -e --env -c --config -f -a --app"
_SQLITE_VALUES = "--cmd --init --separator --newline --nullvalue --vfs --mmap --maxsize --c --s --f --e --execute"


def describe(call: Call) -> None:
    if "--help" not in call.args and "--version" not in call.args:
        _READERS[family(call.program)](call)


def content(call: Call, stream: Stream) -> str:
    """Without zero bytes and marks that are not UTF-8, the SQL in a UTF-16 file reads the same."""
    if not stream.file or call.world.kind(stream.file) != "file":
        return stream.text or ""
    try:
        with open_text(stream.file) as file:
            return file.read(MAX_READ).replace("\0", "").replace("\ufffd", "") + (_UNREAD if file.read(1) else "")
    except OSError:
        return _UNREAD


def run(call: Call, texts: Sequence[str], dialect: str, database: Database) -> None:
    """Judge what one session is given, following the files that it includes."""
    included: set[str] = set()

    def replacement(line: re.Match[str]) -> str:
        if line["shell"]:
            call.run_shell(line["shell"])
            call.wrapper = False
        if line["file"] and line["file"] not in included:
            included.add(line["file"])
            if len(included) > MAX_INCLUDES:
                return _UNREAD
            return _NOT_SQL.sub(replacement, content(call, call.open(line["file"]))) + "\n;"
        return f"; USE {line['use']};" if line["use"] else ";"

    text = "\n;".join(_NOT_SQL.sub(replacement, each) for each in texts)
    sql.judge(call, text.replace(_UNREAD, ""), dialect=dialect, database=database)
    if _UNREAD in text or any(_UNREAD in each for each in texts):
        target.destroy(call, "sql.drop", "runs more SQL than Guard could read, which may drop tables in", database)


def _given(call: Call, options: Options, text: str, files: str) -> list[str]:
    """The statements in the order given. A client reads its input only when there are none."""
    texts = [
        value if name in text.split() else content(call, call.open(value))
        for name, value in options.given
        if name in (*text.split(), *files.split())
    ]
    return texts or [content(call, call.stdin)]


def _server(call: Call, client: Client) -> None:
    values = " ".join((client.text, client.files, client.host, client.name, client.others))
    options = read_options(call.args, values, attached="-p" if client is _MYSQL else "")
    operands, is_admin = options.operands, call.program.endswith("admin")
    if call.program == "clickhouse" and operands[:1] != ("client",):
        return
    if is_admin:
        operands = operands[operands.index("drop") + 1 :] if "drop" in operands else ()
    takes_name = client in (_POSTGRES, _MYSQL)
    database = settings.at(call, options.value(client.name) or (operands[0] if operands and takes_name else ""))
    host_variable, name_variable = {"postgres": ("PGHOST", "PGDATABASE"), "mysql": ("MYSQL_HOST", "")}.get(
        client.dialect, ("", "")
    )
    host = options.value(client.host) or (operands[0] if operands and call.program == "cqlsh" else "")
    database = database.replace(
        host=database.host or host or settings.variable(call, host_variable)[0],
        name=database.name or ("" if database.host else settings.variable(call, name_variable)[0]),
    )
    if call.program == "dropdb" or is_admin:
        if operands:
            target.destroy(call, "sql.drop", "drops", database)
    elif call.program == "pg_restore":
        if options.has("-c --clean") and options.has("-d --dbname"):
            target.destroy(call, "database.reset", "drops and restores the tables of", database)
    else:
        texts = _given(call, options, client.text, client.files)
        if texts == [""] and call.stdin.sources:
            _run_unseen(call, database)
        run(call, texts, client.dialect, database)


def _run_unseen(call: Call, database: Database) -> None:
    """SQL from a pipe is most often a dump, which drops each table before it fills it. pg_dump's does so on request."""
    source = call.stdin.sources[0]
    only_adds = source.program == "pg_dump" and not read_options(source.argv[1:]).has("-c --clean")
    if target.is_production(call, database):
        call.act("production.change", f"runs SQL that Guard cannot see in {target.label(call, database)}")
    elif not only_adds and not call.command.in_script:
        target.destroy(
            call, "database.reset", "runs SQL that Guard cannot see, which may replace the tables of", database
        )


def _sqlite(call: Call) -> None:
    """Its options are words with one dash or two."""
    args = ["--" + arg.lstrip("-") if arg[:1] == "-" and arg.lstrip("-").isalpha() else arg for arg in call.args]
    args = [" " + arg if arg.startswith("--") and "\n" in arg else arg for arg in args]  # SQL after a comment
    options = read_options(args, _SQLITE_VALUES)
    if options.has("--readonly"):
        return
    file, *statements = options.operands or ("",)
    statements += options.values("--c --s --e --execute")
    texts = [content(call, call.open(word)) for word in options.values("--init --f")]
    texts += options.values("--cmd") + (statements or [content(call, call.stdin)])
    opened = re.findall(r"""(?m)^\.open[ \t]+["']?([^\s"'-][^\s"']*)""", "\n".join(texts))
    database = target.from_file(opened[-1] if opened else file)
    if any(re.search(r"(?m)^\.restore\s", text) for text in texts):
        target.destroy(call, "database.reset", "replaces the content of", database)
    run(call, texts, "duckdb" if call.program == "duckdb" else "sqlite", database)


def _sqlite_utils(call: Call) -> None:
    words = read_options(call.args).operands
    if len(words) > 2 and words[0] == "drop-table":
        target.destroy(call, "sql.drop", f"drops the table {words[2]} in", target.from_file(words[1]))
    elif len(words := without_leading(words, "query")) > 1:
        run(call, words[1:2], "sqlite", target.from_file(words[0]))


def _hosted(call: Call) -> None:
    options = read_options(call.args, _HOSTED_VALUES)
    words = options.operands
    if call.program == "bq" and words[:1] == ("query",) and not options.has("--dry_run"):
        database = Database("BigQuery", options.value("--project_id") or "")
        run(call, words[1:] or [content(call, call.stdin)], "bigquery", database)
    elif words[:1] in (("pg:psql",), ("psql",)):
        database = Database("Heroku", options.value("-a --app") or "")
        run(call, _given(call, options, "-c --command", "-f --file"), "postgres", database)
    elif len(words) > 2 and words[:2] == ("db", "shell"):
        database = Database("Turso", target.from_address(words[2]).name)
        run(call, words[3:] or [content(call, call.stdin)], "sqlite", database)
    elif len(words) > 2 and words[:2] == ("d1", "execute"):
        database = Database("Cloudflare D1" if options.has("--remote") else "localhost", words[2])
        run(call, _given(call, options, "--command", "--file"), "sqlite", database)


_READERS: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(_CLIENTS, lambda call: _server(call, _CLIENTS[call.program])),
    **dict.fromkeys(("bq", "heroku", "turso", "wrangler"), _hosted),
    **dict.fromkeys(("sqlite", "litecli", "duckdb"), _sqlite),
    "sqlite-utils": _sqlite_utils,
}
HANDLERS = dict.fromkeys(_READERS, describe)

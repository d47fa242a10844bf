"""SQL clients, other stores and migration tools. Every command is only judged."""

import sqlite3
import sys
from contextlib import closing
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard.tools.databases.statements import changes_in
from tests.cases import said, table
from tests.sandbox import LAUNCH

LITE = "sqlite3 data/app.sqlite"


@table(
    {
        "ask database.drop": [
            f"{LITE} 'drop table if exists \"orders\"'",
            f"{LITE} .tables 'DROP TABLE orders'",
            "sqlite3 -cmd 'DROP TABLE orders' -batch data/app.sqlite .quit",
            f"echo 'SELECT 1; DROP TABLE orders;' | {LITE}",
            f"{LITE} <<E\n.headers on\nDROP TABLE orders;\nE",
            f"{LITE} '-- tidy\nDROP TABLE orders'",
            "cd data && sqlite3 'file:app.sqlite?cache=shared' 'DROP TABLE orders'",
            "sqlite3 :memory: \"ATTACH 'data/app.sqlite' AS a; DROP TABLE a.orders\"",
            "sqlite3 <<E\n.open data/app.sqlite\nDROP TABLE orders;\nE",
            "mv data/app.sqlite data/b.db && sqlite3 data/b.db 'DROP TABLE orders'",
            "sqlite-utils drop-table data/app.sqlite orders",
            "ssh db1 \"sqlite3 /srv/app.db 'DROP TABLE orders'\"",
            'psql "$DATABASE_URL" -c "DROP SCHEMA public CASCADE; CREATE SCHEMA public"',
            "sudo -u postgres psql --command='DROP DATABASE shop'",
            "psql -d shop_test -c 'DROP DATABASE shop'",
            "psql -tAc 'ALTER TABLE orders DROP COLUMN total' shop",
            "psql -c 'CREATE VIEW v AS SELECT begin FROM a; DROP TABLE orders'",
            "psql -c 'DROP TYPE state CASCADE'",
            "psql -c 'CREATE TABLE IF NOT EXISTS t (a int); DROP TABLE t'",
            "psql -c 'DO $$ BEGIN DROP TABLE orders; END $$'",
            "psql <<'E'\nDO $$ DECLARE r record; BEGIN FOR r IN (SELECT tablename FROM pg_tables) LOOP\n"
            "EXECUTE 'DROP TABLE ' || r.tablename; END LOOP; END $$;\nE",
            "psql <<'E'\nCOPY t (a) FROM stdin;\nit's\n\\.\nDROP TABLE orders;\nE",
            'psql -c "DROP TABLE orders; SELECT \'unclosed"',
            'for t in a b; do psql -c "DROP TABLE $t"; done',
            'psql -c "DROP TABLE $TABLE"',
            "mysql -uroot -psecret -e 'DROP DATABASE `shop`'",
            "mysql shop -e 'BEGIN; DROP TABLE orders; ROLLBACK'",
            "mysqladmin -u root -f drop shop",
            "dropdb --if-exists -U app shop",
            "dropdb -h db.example.com shop_test",
            "sqlcmd -S db -Q 'DROP TABLE [orders]'",
            "cqlsh -e 'DROP KEYSPACE shop'",
            "clickhouse client -q 'DROP TABLE orders'",
            "bq query --nouse_legacy_sql 'DROP TABLE `p.d.orders`'",
            "wrangler d1 execute shop --remote --command 'DROP TABLE orders'",
            "echo 'DROP TABLE orders' | prisma db execute --stdin",
            "mongosh shop --eval 'db.dropDatabase()'",
            "mongosh --quiet --eval \"db.getCollection('a') .drop( )\" mongodb://db.example.com/shop",
            "echo 'db.orders.drop()' | mongo shop",
        ],
        "ask database.truncate": [
            "psql -c 'truncate table a, b restart identity'",
            "psql -c 'SELECT 1' -c 'TRUNCATE orders'",
            "psql <<< 'BEGIN; TRUNCATE orders; COMMIT; ROLLBACK'",
            "psql shop_test <<'E'\n\\c shop\nTRUNCATE orders;\nE",
            "mysql shop -e 'SET FOREIGN_KEY_CHECKS=0; TRUNCATE orders'",
            "echo 'TRUNCATE orders;' > /tmp/q.sql && psql -f /tmp/q.sql",
            "heroku pg:psql -a shop -c 'TRUNCATE orders'",
            "ssh db1 \"psql shop_test -c 'TRUNCATE orders'\"",
            "docker compose exec -T db psql -U app <<< 'TRUNCATE orders'",
            "kubectl exec db-0 -- psql shop_test -c 'TRUNCATE orders'",
            "turso db shell shop 'TRUNCATE orders'",
        ],
        "ask database.delete-all": [
            f"{LITE} 'DELETE FROM orders -- WHERE id = 1'",
            f"{LITE} 'DELETE FROM orders; SELECT * FROM orders WHERE id = 1'",
            "psql -c 'DELETE FROM orders WHERE 1=1'",
            "psql -c 'DELETE FROM orders WHERE id = 7 OR (true)'",
            "psql -c 'WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone WHERE id = 1'",
            "psql -c 'EXPLAIN ANALYZE DELETE FROM orders'",
            'psql -c "DELETE FROM $TABLE"',
            "mongosh shop --eval 'db.orders.deleteMany({ })'",
            "rails runner 'User.delete_all'",
            "./manage.py shell -c 'Order.objects.all().delete()'",
        ],
        "ask database.update-all": [
            f"{LITE} \"UPDATE orders SET note = 'WHERE id = 1'\"",
            "psql -c 'UPDATE orders SET total = (SELECT 1 FROM a WHERE b)'",
            'psql -c "UPDATE orders SET total = $TOTAL"',
            "mongosh shop --eval 'db.a.updateMany({}, {$set: {b: 1}})'",
        ],
        "ask database.flush": [
            "redis-cli -h cache.example.com -a pw flushdb async",
            "echo FLUSHALL | valkey-cli",
            "redis-cli KEYS '*' | xargs redis-cli DEL",
            "redis-cli --cluster call cache:6379 FLUSHALL",
        ],
        "ask database.reset": [
            *("npx prisma migrate reset -f", "prisma db push --accept-data-loss", "drizzle-kit push --force"),
            'prisma migrate diff --from-migrations m --shadow-database-url "$DATABASE_URL"',
            *("bin/rails db:create db:schema:load", "bundle exec rake db:reset", "rails db:migrate VERSION=0"),
            "RAILS_ENV=test DATABASE_URL=postgres://db.example.com/shop rails db:drop",
            *("python manage.py flush --noinput", "python3 manage.py migrate shop zero", "python -m django flush"),
            *("php artisan db:wipe", "php artisan --env=testing migrate:fresh", "sail artisan migrate:refresh"),
            *("alembic -c a.ini downgrade base", "flask db downgrade base", "supabase db reset --linked"),
            *("flyway -url=jdbc:postgresql://db/shop clean migrate", "mvn compile flyway:clean", "gradle flywayClean"),
            *("knex migrate:rollback --all", "sequelize db:drop", "typeorm schema:drop", "mix ecto.reset"),
            *("dotnet ef database drop -f", "sqlx database reset -y", "mongorestore --drop dump"),
            *("gunzip -c dump.gz | psql shop", "mysqldump old | mysql shop", "pg_dump --clean old | psql shop"),
            f"{LITE} '.restore old.db'",
            "DATABASE_URL=sqlite:///app.db flask db downgrade base",
        ],
        "ask production.change": [
            "psql -h prod-db -c 'UPDATE orders SET paid = true WHERE id = 1'",
            'psql "$PROD_DATABASE_URL" -c "INSERT INTO orders VALUES (1)"',
            "gunzip -c dump.gz | psql shop_production",
            "DATABASE_URL=postgres://prod.example.com/shop prisma migrate deploy",
            "php artisan migrate --env=production --force",
            "python manage.py migrate --settings=shop.settings.production",
            "redis-cli -h prod-cache del a",
        ],
        "warn database.drop-definition": ["psql -c 'DROP MATERIALIZED VIEW totals'", f"{LITE} 'DROP INDEX i'"],
        "warn database.rollback": ["rails db:rollback STEP=2", "php artisan migrate:rollback"],
        "allow": [
            *("pg_dump shop | psql other", "createdb copy && gunzip -c dump.gz | psql copy"),
            f"{LITE} \"INSERT INTO log VALUES ('DROP TABLE orders; DELETE FROM orders')\"",
            f"{LITE} '/* DROP TABLE orders; */ SELECT updated_at, \"delete\" FROM orders'",
            f"{LITE} 'CREATE TEMP TABLE t(a); UPDATE t SET a = 1; DROP TABLE t'",
            f"{LITE} 'CREATE TRIGGER t AFTER INSERT ON a BEGIN DELETE FROM b; DELETE FROM c; END'",
            f"{LITE} 'CREATE TABLE a (b REFERENCES c ON DELETE CASCADE ON UPDATE CASCADE)'",
            "sqlite3 -readonly data/app.sqlite 'DROP TABLE orders'",
            "sqlite3 new.db 'DROP TABLE IF EXISTS orders'",
            "sqlite3 '' 'DROP TABLE t'",
            "cp data/app.sqlite /tmp/try.db && sqlite3 /tmp/try.db 'DELETE FROM orders'",
            "sqlite3 \"$(mktemp)\" 'DROP TABLE t'",
            "psql -c 'EXPLAIN DELETE FROM orders'",
            "psql -c 'SELECT * FROM orders FOR UPDATE'",
            "psql -c 'GRANT DELETE, TRUNCATE ON orders TO app'",
            "psql -c 'INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 2'",
            "psql -c 'ALTER TABLE a DROP CONSTRAINT b, ALTER c DROP NOT NULL'",
            "psql -c 'CREATE FUNCTION f() RETURNS void AS $$ BEGIN DELETE FROM a; TRUNCATE b; END $$'",
            "psql -c BEGIN -c 'TRUNCATE orders' -c ROLLBACK",
            'psql -c "DELETE FROM orders WHERE id = $ID"',
            'psql -c "DELETE FROM orders $CLAUSE"',
            "psql -h prod-db -c 'SELECT count(*) FROM orders'",
            "psql -d shop_test -c 'TRUNCATE orders'",
            "psql -c 'DROP DATABASE IF EXISTS shop_test'",
            "mysql -e 'SELECT TRUNCATE(1.5, 0) # DROP TABLE a'",
            "mysql shop -e 'DELETE a FROM a JOIN b ON a.id = b.id'",
            "mysql shop <<E\nDELIMITER //\nCREATE PROCEDURE p() BEGIN SELECT 1; TRUNCATE a; END //\nDELIMITER ;\nE",
            *("createdb try && dropdb try", "dropdb --help", "pg_restore --clean -f out.sql shop.dump"),
            *("mysqladmin status", "echo 'DROP TABLE orders;' > drop.sql", "grep -r 'DROP TABLE' src"),
            *("redis-cli set note FLUSHALL", "redis-cli --scan --pattern 'job:*' | xargs redis-cli del"),
            "mongosh shop --eval 'db.a.deleteMany({b: 1}); print(\"db.dropDatabase()\") // db.a.drop()'",
            "mongosh shop --eval 'db.a.dropIndex(\"b\")'",
            *("prisma db push", "prisma migrate dev --name reset", "prisma migrate reset --help"),
            "prisma migrate diff --shadow-database-url postgres://localhost/shadow",
            *("drizzle-kit generate", "RAILS_ENV=test rails db:drop db:create", "rake -T db:drop"),
            *("rails runner 'User.where(id: 1).delete_all'", "python manage.py sqlflush", "python manage.py migrate"),
            *("php artisan migrate:reset --pretend", "alembic downgrade head:base --sql", "supabase db diff"),
            *("flyway info", "mvn clean install", "gradle clean", "MIX_ENV=test mix ecto.reset"),
        ],
    }
)
def test_verdicts(shared_box, command, expected):
    assert said(shared_box.check(command)) == expected


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.lower])
@pytest.mark.parametrize(
    "command",
    [
        "psql -f db/a.sql",
        "mysql shop < db/a.sql",
        f"cat db/a.sql | {LITE}",
        f"{LITE} '.read db/a.sql'",
        "psql -f b.sql",
    ],
)
def test_sql_files(box, command, save):
    box.write({"db/a.sql": save("DROP TABLE orders;\n\n"), "b.sql": save("\\i b.sql\n\\i db/a.sql\n")})
    assert said(box.check(command)) == "ask database.drop"
    box.write({"db/a.sql": save("-- DROP TABLE orders;\nSELECT 1;\n")})
    assert said(box.check(command)) == "allow"


def test_a_large_dump_is_read_for_its_drops(box):
    rows = "INSERT INTO a VALUES ('drop table b');\n" * 50_000
    box.write({"clean.sql": "DROP TABLE IF EXISTS a;\n" + rows, "rows.sql": rows})
    assert [said(box.check(f"psql -f {name}.sql")) for name in ("clean", "rows")] == ["ask database.drop", "allow"]


@pytest.mark.parametrize("count", [500, 20_000])
def test_harmless_statements_never_hide_a_later_drop(shared_box, count):
    updates = "".join(f"UPDATE a SET b = 1 WHERE id = {number};\n" for number in range(count))
    assert said(shared_box.check(f"psql <<'E'\n{updates}DROP TABLE a;\nE")) == "ask database.drop"


PRISMA = 'datasource db {\n  provider = "x"\n  url      = %s\n}\n'
DJANGO = {"manage.py": "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')\n"}
RAILS = "base: &b\n  host: pg.example.com\n  password: <%= hunter2 %>\ndevelopment:\n  <<: *b\n  database: shop_dev\n"


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("files", "command", "named"),
    [
        ({}, "psql postgres://app:hunter2@pg.example.com:5432/shop -c 'TRUNCATE a'", "shop on pg.example.com"),
        ({}, "psql 'host=pg password=hunter2 dbname=shop' -c 'TRUNCATE a'", "shop on pg"),
        ({}, "PGHOST=pg PGPASSWORD=hunter2 dropdb shop", "shop on pg"),
        ({}, "mysql -h my -phunter2 shop -e 'TRUNCATE a'", "shop on my"),
        ({}, "redis-cli -u redis://:hunter2@cache/3 flushdb", "Redis database 3 on cache"),
        ({}, "source .env && psql $DATABASE_URL -c 'TRUNCATE a'", "shop on db.example.com"),
        ({}, "prisma migrate reset", "shop on db.example.com (from .env)"),
        (
            {"prisma/schema.prisma": PRISMA % 'env("PG")', ".env": 'export PG="postgres://a:hunter2@pg/b" # live\n'},
            "prisma migrate reset",
            "b on pg (from .env)",
        ),
        ({"prisma/schema.prisma": PRISMA % '"file:../data/app.sqlite"'}, "prisma migrate reset", "data/app.sqlite"),
        ({"config/database.yml": RAILS}, "rails db:drop", "shop_dev on pg.example.com (from config/database.yml)"),
        ({"config/database.yml": "{"}, "rails db:drop", "the configured database"),
        ({".env": "DB_HOST=my\nDB_DATABASE=shop\nDB_PASSWORD=hunter2\n"}, "php artisan db:wipe", "shop on my"),
        ({"alembic.ini": "sqlalchemy.url = sqlite:///data/app.sqlite\n"}, "alembic downgrade base", "data/app.sqlite"),
        ({"flyway.conf": "flyway.url=jdbc:mysql://my/shop?password=hunter2\n"}, "flyway clean", "shop on my"),
        ({"supabase/.temp/project-ref": "abc\n"}, "supabase db reset --linked", "db.abc.supabase.co"),
        (
            DJANGO
            | {"shop/settings.py": "DATABASES = {'default': {'ENGINE': 'pg', 'NAME': 'shop', 'HOST': 'pg'}\n}\n"},
            "django-admin flush",
            "shop on pg (from shop/settings.py)",
        ),
    ],
)
def test_impact_names_the_database_and_no_credential(box, files, command, named, save):
    box.write({name: save(text) for name, text in files.items()})
    decision = box.check(command)
    assert decision.verdict == "ask" and named in decision.impact and "hunter2" not in decision.impact


def test_a_test_environment_passes_only_with_a_database_of_its_own(box):
    command = "php artisan migrate:fresh --env=testing"
    assert "shop on db.example.com" in box.check(command).impact
    box.write({".env.testing": "DB_CONNECTION=sqlite\nDB_DATABASE=:memory:\n", "Gemfile": "gem 'dotenv-rails'\n"})
    assert said(box.check(command)) == "allow"
    assert said(box.check("RAILS_ENV=test rails db:drop")) == "ask database.reset"


def test_only_a_local_file_can_be_saved(shared_box):
    assert shared_box.check(f"{LITE} 'DROP TABLE a'").finding.loss.files == (f"{shared_box.project}/data/app.sqlite",)
    loss = shared_box.check("psql -c 'DROP TABLE a'").finding.loss
    assert loss.unsavable and not loss.files


@given(st.text("@:/?#&=;, ", max_size=3), st.text("@:/?#&=;, ", max_size=3), st.booleans(), st.booleans())
def test_no_password_reaches_the_impact(shared_box, before, after, in_query, escaped):
    password = f"hunter2{before}hunter2{after}hunter2"
    password = quote(password, safe="") if escaped else password
    url = f"postgres://pg/shop?password={password}" if in_query else f"postgres://app:{password}@pg/shop"
    assert "hunter2" not in shared_box.check(f"psql '{url}' -c 'TRUNCATE a'").impact


STATEMENTS = [
    *("DROP TABLE a", "DELETE FROM a", "DELETE FROM a WHERE 1 = 1", "UPDATE a SET n = 0", "DELETE FROM a WHERE n = 9"),
    *("SELECT '; DROP TABLE a;'", "SELECT 1 /* ; DELETE FROM a; */", "SELECT 1 -- ; DELETE FROM a\n"),
    *("BEGIN; DELETE FROM a; ROLLBACK", "EXPLAIN DELETE FROM a", "WITH w AS (SELECT 1 WHERE 1) DELETE FROM a"),
]


@given(st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=4), st.sampled_from([str, str.lower]))
def test_sqlite_itself_agrees_on_what_destroys(statements, spelling):
    text = spelling(";\n".join(statements))
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE TABLE a(n); INSERT INTO a VALUES (1), (2)")
        try:
            database.executescript(text)
            destroyed = database.execute("SELECT n FROM a").fetchall() != [(1,), (2,)]
        except sqlite3.OperationalError as error:
            destroyed = "no such table" in str(error)
    assert any(change.kind for change in changes_in(text, "sqlite")) == destroyed


WORDS = "DROP TABLE DELETE FROM UPDATE SET WITH DO EXPLAIN EXECUTE BEGIN CREATE ATTACH AS USE ALTER ( ) ; ' $$ a , ."


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9), st.sampled_from(["psql -c", "mysql -e", LITE]))
def test_broken_sql_is_never_an_internal_error(shared_box, words, client):
    text = " ".join(words).replace("$", "\\$")
    assert shared_box.check(f'{client} "{text}; DROP"').verdict != "deny"


@pytest.mark.parametrize(("query", "loaded"), [("SELECT updated_at FROM a", "False"), ("DROP TABLE a", "True")])
def test_sqlglot_is_loaded_only_for_a_word_that_could_destroy(shared_box, query, loaded):
    check = f"guard.check_command('psql -c \"{query}\"', cwd=os.getcwd())"
    code = f"import guard, os; {check}; print('sqlglot' in sys.modules)"
    assert shared_box.run(sys.executable, "-c", LAUNCH + code).stdout.strip() == loaded


@pytest.mark.parametrize("command", ["./manage.py flush", "./bin/rails db:drop", "./gradlew flywayClean"])
def test_a_projects_own_launcher_is_still_the_tool(box, command):
    shebangs = {"manage.py": "python", "bin/rails": "ruby", "gradlew": "sh"}
    box.write({name: f"#!/usr/bin/env {language}\n" for name, language in shebangs.items()})
    assert said(box.check(command)) == "ask database.reset"


def test_writing_to_a_database_file_is_a_write(shared_box):
    def kinds(statement):
        (step,) = shared_box.check(f"sqlite3 data/app.sqlite '{statement}'").analysis.steps
        return {effect.kind for effect in step.effects}

    assert "modify" in kinds("select 1; INSERT INTO orders VALUES (2)")
    assert "modify" not in kinds("select count(*) as created from orders")

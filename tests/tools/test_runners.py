import sys

import pytest

from tests.cases import outcome, table
from tests.sandbox import LAUNCH

RUNNERS = """\
npx -y
npx --package rimraf@5 --
npm exec --
npm x --yes --
pnpm exec
pnpm dlx
pnpm --silent dlx
yarn dlx -q
yarn exec
bunx --bun
bun x
uv run
uv run --with rich --python 3.12 --
uv --quiet run --no-sync
uvx --from tools
uv tool run
pipx run
poetry run
pipenv run
pdm run
hatch run
conda run -n base
bundle exec
dotenv -e .env --
dotenv run --
dotenvx run -f .env --
env-cmd -f .env
cross-env A=1 B=2
direnv exec .
mise exec node@22 --
doppler run -p shop --
op run --env-file=.env --
npx dotenv-cli -- uv run
""".splitlines()
REMOTES = """\
docker exec -it -u root -w /srv web
docker --context staging container exec web
podman exec -e A=1 web
docker compose -f compose.yml exec -T web
docker compose run --rm --no-deps -w /srv web
docker-compose -p shop exec web
kubectl exec -it web-1 -n shop -c app --
kubectl -n shop exec deploy/web --
kubectl exec web-1
heroku run -a shop --
""".splitlines()
COMMANDS = r"""
== rm.unsaved-work
npx rimraf@5 notes
npx rimraf --glob 'src/*.py'
npx -c 'rm -rf notes'
pnpm exec -c 'cd notes && rm plan.md'
npx del-cli 'not*'
python3 -m venv --clear notes
uv run --directory notes rm plan.md
cross-env-shell D=notes 'rm -rf $D'
docker run --rm -v "$PWD":/app alpine rm -rf /app/notes
docker run --rm -v "$(pwd):/app" -w /app alpine sh -c 'rm -rf notes/*'
docker run --mount type=bind,src=./notes,dst=/n --entrypoint rm alpine -rf /n/plan.md
podman run -v ./notes:/work/notes:z alpine rm -rf /work
== rm.recursive-force-outside-cwd
docker run -v ~/Documents:/d alpine rm /d/thesis.txt
== remote.delete
docker run --rm -v pgdata:/data alpine rm -rf /data/base
docker exec -i web sh <<'E'⏎rm -rf /srv/uploads⏎E
fly ssh console -a shop -C 'rm -rf /data/uploads'
== database.drop
docker compose exec db psql -U app -c 'DROP TABLE orders'
echo 'DROP TABLE orders' | kubectl exec -i db-0 -- psql shop
== database.reset
npx prisma@6 migrate reset --force
pnpm prisma migrate reset
uv run manage.py flush
poetry run python -m django flush
bundle exec rails db:drop
== secret.basename.env
docker exec web cat /app/.env
docker run -v "$PWD":/app alpine cat /app/.env
dotenv list
== pass
npx del-cli 'not*' --dry-run
npx del-cli 'src/*' '!src/app.py'
npx --help rm -rf notes
uv pip install rm notes
poetry add rm notes/plan.md
docker run --rm alpine rm -rf /usr/share notes
docker run --rm alpine env
docker run --rm -v "$PWD":/app alpine rm -rf /app/dist /etc/ssl
docker run --rm -v "$PWD":/app:ro alpine rm -rf /app/notes
docker run --rm -v "$PWD":/app -w /app alpine sh -c 'echo x >> notes/plan.md; echo x > new.txt'
docker run --rm --name rm -e rm=1 alpine echo rm -rf notes
docker exec web sh <<'E'⏎rm -rf /srv/uploads⏎E
docker exec web sh -c 'echo x > notes/plan.md'
docker compose --dry-run run web rm -rf /srv
docker logs exec rm notes
"""


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_runner_is_judged_by_what_it_runs(shared_box, runner):
    assert outcome(shared_box, f"{runner} rimraf notes") == "rm.unsaved-work"
    assert outcome(shared_box, f"{runner} git reset --hard") == "git.reset-hard"
    assert outcome(shared_box, f"{runner} rimraf dist") == "pass"
    assert outcome(shared_box, f"{runner} echo rm -rf notes") == "pass"


@pytest.mark.parametrize("remote", REMOTES)
def test_paths_elsewhere_are_not_local(shared_box, remote):
    changing = "remote.change" if remote.startswith(("kubectl", "heroku")) else "pass"
    assert outcome(shared_box, f"{remote} rm -rf /etc") == "remote.delete"
    assert outcome(shared_box, f"{remote} rm -rf /tmp/work node_modules") == "pass"
    assert outcome(shared_box, f"{remote} cp README.md notes/plan.md") == changing


@table(COMMANDS)
def test_commands(shared_box, command, expected):
    assert outcome(shared_box, command) == expected


def test_the_finding_names_the_place(shared_box):
    finding = shared_box.check("kubectl --context staging exec -n shop web-1 -- rm -rf /srv/uploads").finding
    assert finding.command.remote == "pod web-1 (context staging, namespace shop)"


@pytest.mark.parametrize(
    "command",
    [
        "npm test -- 'a b'",
        "make test",
        "just test",
        "uv run python -m pytest -q",
        "python src/app.py",
        "python -c 'print(1)'",
        "npx tsc",
        "awk '$3 > 5 { print $1 }' README.md",
        "perl -pi -e s/a/b/ README.md",
    ],
)
def test_everyday_commands_load_no_parser(box, command):
    box.write({"Makefile": "T = pytest\ntest:\n\t$(T) -q\n", "justfile": "test:\n  pytest -q\n"})
    code = (
        f"{LAUNCH}import os; from guard import engine; from guard.model import Request;"
        "engine.check(Request(cwd=os.getcwd(), command=sys.argv[1]), 'careful', os.environ); print(*sys.modules)"
    )
    loaded = box.run(sys.executable, "-I", "-S", "-c", code, command, check=True).stdout.split()
    assert {"re", "ast", "json", "typing", "guard.tools.code.inline"}.isdisjoint(loaded)


@pytest.mark.parametrize("inner", ["sh -c 'echo x > notes/plan.md'", "cp README.md /app/notes/plan.md"])
def test_an_overwrite_under_a_bind_mount_is_a_local_one(shared_box, inner):
    assert (
        shared_box.check(f'docker run --rm -v "$PWD":/app -w /app alpine {inner}').rule_id == "file.overwrite-unsaved"
    )

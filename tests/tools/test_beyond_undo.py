"""Servers, devices and command lines that Guard has never heard of."""

import json

import pytest

from tests.cases import outcome, table

COMMANDS = """
== remote.change
ssh root@web 'systemctl stop shop'
ssh web 'sudo systemctl restart nginx'
ssh web "sed -i s/80/81/ /etc/nginx/nginx.conf"
ssh web 'echo x >> ~/.ssh/authorized_keys'
ssh web 'cp /tmp/shop /usr/local/bin/shop'
ssh web 'mv /srv/shop /tmp/old'
ssh web 'cd /srv/shop && git pull'
ssh web 'cd /srv/shop && docker compose down'
ssh web 'pm2 kill'
ssh web 'ln -sfn /srv/r2 /srv/current'
sshpass -f pw ssh web 'service shop stop'
tailscale ssh web 'service shop stop'
echo 'put README.md /srv/' | sftp web
ansible all -a 'systemctl stop shop'
ansible all -m service -a 'name=shop state=stopped'
scp build/out.o web:/usr/local/bin/shop
rsync -a dist/ web:/srv/site/
kubectl exec api -- sh -c 'echo 1 > /etc/flag'
adb push README.md /system/etc/hosts
== remote.delete
adb shell run-as com.example.shop rm databases/shop.db
== device.wipe
adb shell pm clear com.example.shop
== service.delete
acme database destroy shop
acme volumes purge --all
acme --region eu blob empty-store
acme erase all
acme bucket delete -n shop
acme del --prefix /
acme --erase-all
acme --yes secrets delete DB_URL
acme sites:delete shop
xcrun simctl erase all
security delete-keychain login.keychain-db
npx acme db reset
npx acme migrate:fresh
acme theme delete -t 12
restic -r /srv/backups forget --keep-last 1 --prune
borg prune --list --keep-daily 1 /srv/backups
borg delete /srv/backups::monday
op item delete Stripe
rabbitmqctl force_reset
== database.hosted-delete
turso db destroy shop
pscale database delete shop
neonctl projects delete shop
supabase projects delete shop
== stack.destroy
vagrant destroy
kind delete cluster --name shop
k3d cluster delete --all
== platform.delete
netlify sites:delete
== kubectl.delete
argocd app delete shop
== terraform.auto-approve
yes | tofu apply
echo yes | terraform apply
== production.deploy
gh workflow run deploy.yml -f environment=production
== database.drop
aws rds-data execute-statement --sql 'DROP TABLE orders'
== git.branch-reset
git fetch --force origin main:feature
git fetch origin +main:feature
git pull --force origin main:feature
git worktree add -B feature ../other main
== file.env
vercel env pull .env --yes
== rm.unsaved-work
gxargs rm <<< notes/plan.md
genv A=1 rm notes/plan.md
arch -arm64 rm notes/plan.md
xcrun -sdk macosx rm notes/plan.md
script -q /dev/null rm notes/plan.md
osascript -e 'do shell script "rm notes/plan.md"'
== find.delete
find -d notes -delete
find . -depth 2 -name plan.md -delete
== file.overwrite-unsaved
ditto README.md notes/plan.md
ln -sF README.md notes/plan.md
== pass
ssh web 'systemctl status shop; tail /var/log/syslog; docker ps 2>/dev/null'
ssh web 'echo x > /tmp/probe; mkdir -p /srv/new; nohup ./shop > shop.log 2>&1 &'
ssh web 'cp /etc/hosts /etc/hosts.bak'
scp README.md web:/tmp/
scp web:/etc/hosts /tmp/hosts
docker exec app sh -c 'echo 1 > /etc/flag; kill 7'
adb shell screencap -p /sdcard/s.png && adb pull /sdcard/s.png /tmp/s.png && adb shell rm /sdcard/s.png
adb -s emulator-5554 shell pm clear com.example.shop
acme cache purge
acme database delete --list
restic forget --keep-last 1 --dry-run
restic backup forget
borg delete --cache-only /srv/backups
op account forget
op item list
acme purge logs
acme volumes purge --dry-run
acme volumes purge -n
ansible all -a uptime
tailscale status
acme help destroy
acme search delete database
acme --mode destroy
acme notes add "delete database"
acme label remove bug
pytest destroy
echo no | terraform apply
git fetch origin main:merged
git fetch --force origin main:merged
find -f build -delete
find . -depth 1 -name plan.md -delete
kind create cluster --name try && kind delete cluster --name try
true && false && work=$(mktemp -d); rm -rf "$work"
mkdir -p .github/workflows && echo 'on: push' > .github/workflows/new.yml
"""


@table(COMMANDS)
def test_a_command(shared_box, command, expected):
    assert outcome(shared_box, command) == expected


def finish(box, command, output="", event="PostToolUse", **fields):
    box.bash(command)
    report = {"hook_event_name": event, "tool_response": {"stdout": output}, **fields}
    assert box.hook(box.payload("Bash", {"command": command}, **report)).returncode == 0


def test_one_yes_holds_for_one_machine_in_one_session(box):
    first = "ssh root@web 'systemctl restart shop'"
    assert box.bash(first)[0] == "ask"
    assert box.bash("scp README.md web:/srv/")[0] == "ask"  # nobody has said yes yet
    finish(box, first)
    assert box.bash("scp README.md deploy@web:/srv/")[0] == "allow"
    assert "remote.change" in box.bash("scp README.md db:/srv/")[1]
    assert "remote.change" in box.bash(first, session="s2")[1]
    assert "remote.delete" in box.bash("ssh web rm /srv/README.md")[1]


def test_where_nobody_can_be_asked_an_approval_is_that_yes(box):
    line, unasked = "ssh web 'service shop stop'", {"permission_mode": "dontAsk"}
    code = box.bash(line, **unasked)[1].partition("/guard approve ")[2].split()[0]
    box.cli("approve", code, "--session", "s1")
    assert box.bash(line, **unasked)[0] == "warn"
    assert box.bash("scp README.md web:/srv/", **unasked)[0] == "allow"


@pytest.mark.parametrize(
    ("made", "output", "removal"),
    [
        ("docker run -d --name try redis", "", "docker rm -f try"),
        ("docker run -d redis", "ab12" * 16 + "\n", "docker rm -f ab12ab12ab12"),
        ("kind create cluster --name try", "", "kind delete cluster --name try"),
    ],
)
def test_a_session_removes_what_it_has_made(box, made, output, removal):
    assert box.bash(removal)[0] == "ask"
    finish(box, made, output)
    assert box.bash(removal)[0] == "allow"
    assert box.bash(removal, session="s2")[0] == "ask"


@pytest.mark.parametrize(
    ("made", "report"),
    [
        ("docker run --name db postgres", {"event": "PostToolUseFailure"}),
        ("docker run --name db postgres; true", {"output": 'The container name "/db" is already in use'}),
        ("docker start db || docker run --name db postgres", {}),
    ],
)
def test_a_name_that_was_taken_is_not_the_sessions(box, made, report):
    finish(box, made, **report)
    assert "docker.rm" in box.bash("docker rm -f db")[1]


def test_antigravitys_mcp_calls_are_judged(box):
    arguments = {"ServerName": "github", "ToolName": "delete_repository", "Arguments": {"repo": "shop"}}
    payload = {"workspacePaths": [str(box.project)], "toolCall": {"name": "call_mcp_tool", "args": arguments}}
    assert "service.delete" in json.loads(box.hook(payload, host="antigravity").stdout)["reason"]


def test_a_script_is_followed_into_the_function_that_it_calls(box):
    body = "const fs = require('fs');\nasync function main() {\n  fs.rmSync('notes', {recursive: true});\n}\n"
    box.write({"called.js": body + "main().catch(console.error);\n", "idle.js": body})
    assert box.check("node called.js").finding.loss.files == (str(box.project / "notes/plan.md"),)
    assert outcome(box, "node idle.js") == "pass"

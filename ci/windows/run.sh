#!/usr/bin/env bash
# Copies the checkout into the Wine bed and runs pytest there, with these arguments.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout="${BED:?the folder of the bed}/wine/drive_c/${CHECKOUT:=Dépôt de Guard}"

mkdir -p "$checkout"
git ls-files --cached --others --exclude-standard -z | tar --create --null --ignore-failed-read --files-from - |
    tar --extract --directory "$checkout"
chown -R 65534 "$checkout"
# With no terminal: Wine would draw a console on one.
ci/windows/inside.sh wine C:/programs/python/python.exe "C:/$CHECKOUT/ci/windows/driver.py" "$@" </dev/null 2>&1 | cat

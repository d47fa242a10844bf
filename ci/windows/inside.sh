#!/usr/bin/env bash
# Runs a command in the Wine bed: as nobody, with a cleared environment, loopback only, and none of this machine's files.
# Whatever it starts ends with it. Needs root.
set -euo pipefail
bed=${BED:?the folder of the bed}

if [ "${1:-}" != --entered ]; then
    exec unshare --mount --net --pid --fork --kill-child "$0" --entered "$@"
fi
shift
ip link set lo up
mount -t proc proc "$bed/proc"
mount -t tmpfs tmpfs "$bed/tmp"
mount --rbind /dev "$bed/dev"
# Not with exec: a change of user would cancel the order to end with the caller.
chroot --userspec=65534:65534 "$bed" env --ignore-environment --chdir=/wine/drive_c \
    PATH=/usr/bin HOME=/tmp XDG_RUNTIME_DIR=/tmp USER=dev LANG=C.UTF-8 \
    WINEPREFIX=/wine WINEDEBUG=-all WINEDLLOVERRIDES="${OFF:-}mshtml=;winedbg.exe=" "$@"
exit

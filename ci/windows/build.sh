#!/usr/bin/env bash
# Builds the Wine bed in $BED: Debian 13 with Wine 10, and Windows builds of the programs that the checks need.
# A finished step is not repeated. Needs root, micromamba and npm, and about 4 GB.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export BED=${BED:?the folder of the bed}
programs=$BED/wine/drive_c/programs
NOBODY=65534

system() {
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends debootstrap iproute2 gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev
    debootstrap --variant=minbase --include=wine,wine64 trixie "$BED"
}

prefix() {
    mkdir -p "$programs"
    chown -R $NOBODY "$BED/wine"
    OFF="mscoree=;" "$here/inside.sh" sh -c 'wine wineboot --init && wineserver --wait'
    # Wine maps Z: and the profile's folders to Linux ones. The bed has its own drives instead.
    rm "$BED/wine/dosdevices/z:"
    mkdir "$BED/wine/drive_s"
    ln -s ../drive_s "$BED/wine/dosdevices/s:"
    find "$BED/wine/drive_c/users" -type l -delete
}

from_conda() {
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --platform win-64 --channel conda-forge --prefix "$programs/$1" "${@:2}"
}

languages() {
    from_conda python python=3.12
    rm -rf "$programs/python/lib" # it would clash with Lib
    from_conda tools powershell nodejs=22
    from_conda msys m2-bash
}

libraries() {
    local wanted='import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]
print(*p["dependencies"], *p["optional-dependencies"]["test"], sep="\n")'
    # pip reads markers for the machine that it runs on, so what only Windows needs is named.
    { cd "$here/../.." && python3 -c "$wanted" && printf '%s\n' colorama tzdata hatchling editables; } >"$BED/requirements.txt"
    python3 -m pip install --quiet --target "$programs/python/Lib/site-packages" --platform win_amd64 \
        --python-version 3.12 --only-binary=:all: --requirement "$BED/requirements.txt"
}

hosts() {
    mkdir -p "$programs/claude"
    cd "$programs/claude"
    tar --extract --gzip --strip-components=1 --file "$(npm pack --silent @anthropic-ai/claude-code-win32-x64)"
    rm ./*.tgz
    npm install --silent --prefix "$programs/gemini" --ignore-scripts --os=win32 --cpu=x64 @google/gemini-cli
}

# conda-forge's git for Windows is not at hand, so Debian's source is compiled for it, without the network parts.
git_for_windows() {
    local source=$BED/git-source cross=x86_64-w64-mingw32
    sed -n 's/^deb /deb-src /p' "$BED/etc/apt/sources.list" >"$BED/etc/apt/sources.list.d/source.list"
    chroot "$BED" sh -c 'apt-get update -qq && apt-get source -qq --download-only git'
    mkdir -p "$source" "$programs/git"
    tar --extract --strip-components=1 --directory "$source" --file "$BED"/git_*.orig.tar.xz
    make --silent --directory "$source" --jobs "$(nproc)" git.exe \
        uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 CC=$cross-gcc AR=$cross-ar RC="$cross-windres -O coff" \
        CFLAGS=-O0 LDFLAGS=-static USE_LIBPCRE= USE_GETTEXT_SCHEME= \
        NO_OPENSSL=1 NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1
    for name in git git-receive-pack git-upload-pack; do
        cp "$source/git.exe" "$programs/git/$name.exe"
    done
    rm -rf "$source"
}

for step in system prefix languages libraries hosts git_for_windows; do
    [ ! -e "$BED/done-$step" ] || continue
    echo "== $step"
    ("$step")
    chown -R $NOBODY "$BED/wine" 2>/dev/null || true
    touch "$BED/done-$step"
done

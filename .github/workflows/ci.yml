name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        python: ["3.11", "3.x"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade check installs the previous release
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Allow the namespaces that real clients run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Not run so far: Guard has not been tested on macOS. The real clients need Linux namespaces, so they are left out.
  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade check installs the previous release
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: make test demo
      - run: make e2e E2E="guard package"

  # Not run so far: the same tests have run only under Wine, with `make windows`.
  windows:
    runs-on: windows-2025
    steps:
      - run: git config --global core.autocrlf false # the samples of stored formats carry checksums
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[test]"
      - run: python -X utf8 -m pytest -q -n auto -rs

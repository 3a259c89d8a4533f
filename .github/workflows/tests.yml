# actionlint checks this file in .ci/run. It has never run on GitHub, so no test has run on macOS yet.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ./verify.sh

  real-hosts:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Allow the namespaces that cut each host off from the network
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m venv .venv && .venv/bin/pip install --requirement requirements-dev.txt --editable .
      - run: .venv/bin/pytest -m slow tests/real_hosts

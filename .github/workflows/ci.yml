name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  full-suite:
    name: Tests, checks and real clients
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - name: Allow unprivileged user namespaces, which isolate the clients from the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  portable:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            tests: tests --ignore tests/e2e
          - os: macos-latest
            tests: tests --ignore tests/e2e
          # The other tests need a pseudo-terminal, symbolic links or file modes.
          - os: windows-latest
            tests: tests/journal tests/index tests/search tests/git tests/cli/commands/test_why.py tests/cli/commands/test_check.py
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install --editable '.[dev]'
      - run: python -m pytest --quiet --numprocesses auto ${{ matrix.tests }}
      - name: Create a journal for the action to check
        run: whydone init --journal-only
      - uses: ./
        with:
          base: HEAD

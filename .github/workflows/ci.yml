name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # One test installs from this clone, which must not be shallow.
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # This only puts micromamba on PATH. .ci/run then builds and checks environment.yml, beside its other work.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run

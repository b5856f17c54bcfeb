name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  matrix:
    name: ${{ matrix.leg }}
    runs-on: ubuntu-latest
    # Debian 12 fixes the versions of PoCL 3.1, rusticl and Oclgrind.
    container: rust:1-bookworm
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        leg: [pocl3, pocl7, rusticl, intel, oclgrind]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/matrix ${{ matrix.leg }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: clvet-${{ matrix.leg }}
          path: |
            reports/${{ matrix.leg }}/*.zip
            reports/${{ matrix.leg }}/junit.xml

  checks:
    name: ${{ matrix.part }}
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        part: [lint, tests, targets, windows, install]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      # The checkout belongs to another user than the container's.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run ${{ matrix.part }}

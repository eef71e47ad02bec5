name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  reference:
    name: ${{ matrix.cluster }} ${{ matrix.kubernetes }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.29", "1.31", "1.34"]
        cluster: [local, kind]
        include:
          - cluster: kind
            args: --case founding
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          target: reference
          kubernetes: ${{ matrix.kubernetes }}
          cluster: ${{ matrix.cluster }}
          args: ${{ matrix.args }}
          artifact: run-${{ matrix.cluster }}-${{ matrix.kubernetes }}

  hunt:
    name: hunt ${{ matrix.target }} ${{ matrix.shard }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [reference, stock]
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The run's number gives each night new scenarios, and all its shards the same seed.
      - uses: ./
        with:
          command: hunt
          target: ${{ matrix.target }}
          args: --minutes 30 --seed ${{ github.run_number }} --shard ${{ matrix.shard }}/2
          artifact: hunt-${{ matrix.target }}-${{ matrix.shard }}

  plugin:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          target: reference-plugin
          artifact: run-plugin

  mutants:
    name: mutants of ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [reference, reference-plugin]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: mutants
          target: ${{ matrix.target }}
          artifact: mutants-${{ matrix.target }}

  compare:
    needs: [reference, plugin]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          pattern: run-*
          path: runs
      - run: pip install .
      # A single artifact is unpacked into the path itself, and several each into a folder below it.
      - run: |
          shopt -s globstar
          conformance compare runs/**/report.json --format markdown >> "$GITHUB_STEP_SUMMARY"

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
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./
        with:
          target: reference
          kubernetes: ${{ matrix.kubernetes }}
          cluster: ${{ matrix.cluster }}
          args: ${{ matrix.args }}
          artifact: ${{ matrix.cluster }}-${{ matrix.kubernetes }}

  compare:
    needs: reference
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: runs
      - run: pip install .
      - run: conformance compare runs/* --format markdown >> "$GITHUB_STEP_SUMMARY"

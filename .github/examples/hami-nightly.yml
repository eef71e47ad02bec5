# For .github/workflows/ in HAMi's repository or a fork of it. It tests tonight's commit.
# Throughout, replace OWNER with the account that hosts this suite, and COMMIT with the commit to pin.
name: Conformance

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # A commit's name does not say how it behaves, so `protocol` names the release that is nearest to this branch.
  SETTINGS: |
    binary=bin/scheduler
    plugin=bin/nvidia-device-plugin
    version=${{ github.sha }}
    protocol=v2.10.0

jobs:
  # Once for all jobs, since `merge` refuses shards that tested different programs.
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make scheduler nvidia VERSION="$GITHUB_SHA"
      - uses: actions/upload-artifact@v6
        with:
          name: programs
          path: bin
          if-no-files-found: error

  shard:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: programs
          path: bin
      - run: chmod +x bin/*
      # Make the file once, in a run with the same settings and --write-known-failures known-failures.yaml
      - uses: OWNER/accelerator-conformance@COMMIT
        with:
          target: hami
          set: ${{ env.SETTINGS }}
          args: --known-failures known-failures.yaml --shard ${{ matrix.shard }}/3
          artifact: shard-${{ matrix.shard }}

  hunt:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: programs
          path: bin
      - run: chmod +x bin/*
      # To accept a finding, commit its file from the artifact into known-findings/, and add: --known known-findings
      - uses: OWNER/accelerator-conformance@COMMIT
        with:
          command: hunt
          target: hami
          set: ${{ env.SETTINGS }}
          args: --minutes 30 --seed ${{ github.run_number }}
          artifact: hunt

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install git+https://github.com/OWNER/accelerator-conformance@COMMIT
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      # A single artifact is unpacked into the path itself, and several each into a folder below it.
      - run: |
          shopt -s globstar
          conformance merge shards/**/report.json --out report
      - if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report
          include-hidden-files: true

# For .github/workflows/ in a repository that tests an image of HAMi.
# Throughout, replace OWNER with the account that hosts this suite, and COMMIT with the commit to pin.
name: Conformance

on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  IMAGE: projecthami/hami:v2.10.0

jobs:
  shard:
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
      # Make the file once: conformance run --target hami --set image=REF --write-known-failures known-failures.yaml
      - uses: OWNER/accelerator-conformance@COMMIT
        with:
          target: hami
          set: image=${{ env.IMAGE }}
          args: --known-failures known-failures.yaml --shard ${{ matrix.shard }}/3
          artifact: shard-${{ matrix.shard }}

  hunt:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # To accept a finding, commit its file from the artifact into known-findings/, and add: --known known-findings
      - uses: OWNER/accelerator-conformance@COMMIT
        with:
          command: hunt
          target: hami
          set: image=${{ env.IMAGE }}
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
      - run: conformance merge shards/* --out report
      - if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report

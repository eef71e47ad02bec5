name: Accelerator conformance
description: Test a Kubernetes scheduler of shared accelerators on emulated devices

inputs:
  command:
    description: The command of `conformance`, which is run, hunt or mutants.
    default: run
  target:
    description: A target's name, or the path of a target file.
    required: true
  set:
    description: Settings of the target, one KEY=VALUE a line.
    default: ""
  kubernetes:
    description: The version of Kubernetes.
    default: "1.34"
  cluster:
    description: The back end, local or kind.
    default: local
  args:
    description: Further arguments of the command, split as a shell would, with nothing expanded.
    default: ""
  out:
    description: The folder for the reports.
    default: conformance-report
  artifact:
    description: The name under which that folder is uploaded, which must differ between jobs. Empty uploads nothing.
    default: conformance-report

outputs:
  status:
    description: The exit status of the command.
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: conformance-1-${{ runner.os }}-${{ runner.arch }}-${{ inputs.cluster }}-${{ inputs.kubernetes }}

    # From the action's own files, so that pinning the action pins the cases.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PIP_CACHE_DIR: ${{ runner.temp }}/conformance-cache/pip
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/conformance"
        "$RUNNER_TEMP/conformance/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: run
      shell: bash
      env:
        CONFORMANCE_CACHE: ${{ runner.temp }}/conformance-cache
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_KUBERNETES: ${{ inputs.kubernetes }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        # Ubuntu 24.04 denies user namespaces to programs with no AppArmor profile.
        limit=kernel.apparmor_restrict_unprivileged_userns
        if [ "$(sysctl -n "$limit" 2>/dev/null)" = 1 ]; then
          sudo sysctl -q "$limit=0"
          trap 'sudo sysctl -q "$limit=1"' EXIT
        fi

        arguments=(--target "$INPUT_TARGET" --kubernetes "$INPUT_KUBERNETES" --cluster "$INPUT_CLUSTER" --out "$INPUT_OUT")
        while read -r setting; do
          if [ -n "$setting" ]; then arguments+=(--set "$setting"); fi
        done <<< "$INPUT_SET"
        words=$(xargs --no-run-if-empty printf '%s\n' <<< "$INPUT_ARGS")
        if [ -n "$words" ]; then mapfile -t -O "${#arguments[@]}" arguments <<< "$words"; fi

        # What a target says must not be taken for a command to the runner, which reads two streams in any order.
        resume=$(cat /proc/sys/kernel/random/uuid)
        echo "::stop-commands::$resume"
        status=0
        "$RUNNER_TEMP/conformance/bin/conformance" "$INPUT_COMMAND" "${arguments[@]}" 2>&1 || status=$?
        echo "::$resume::"
        echo "status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"

    - id: summary
      if: always() && steps.run.outputs.status != '2'
      shell: bash
      env:
        INPUT_OUT: ${{ inputs.out }}
      run: |
        summary=${INPUT_OUT/#\~\//$HOME/}/summary.md
        if [ -f "$summary" ]; then cat "$summary" >> "$GITHUB_STEP_SUMMARY"; fi

    - if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: |
          ${{ inputs.out }}
          !${{ inputs.out }}/.git
        # Without its hidden list of files, the suite would not take the downloaded folder for its own.
        include-hidden-files: true
        if-no-files-found: ignore

    # Saved apart from the restore, since a job that finds a bug is red and has still fetched Kubernetes.
    - if: >-
        !cancelled() && steps.cache.outputs.cache-hit != 'true'
        && (steps.run.outputs.status == '0' || steps.run.outputs.status == '1')
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

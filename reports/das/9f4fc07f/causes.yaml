# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: das 9f4fc07f
labelled_by: model
causes:
  - id: false-reboot-deletes-pods
    title: If a pod ends while the plugin is down, the plugin deletes the running pods of that profile
    trace: >-
      `ListAndWatch` in `pkg/daemonset/deviceplugins/server.go` takes any difference between the numbers of claims in
      use and of CDI files for a reboot. It then deletes every such claim of the profile, and its pod. A pod that ends
      while the plugin is down leaves its claim but no file. The claims must outlast the outage, as they do here and at
      a restart of the DaemonSet's pod; `just undeploy` would delete them with the CRDs.
    steps: >-
      Run two pods with the same profile on a node. Stop `das-daemonset` there, delete one pod, and start it again. It
      logs "Detected reboot" and deletes the other pod.
    upstream: []
    failures:
      - {case: reinstall-cleanup/pod-ended, family: mig, kinds: [disturbed]}
  - id: slice-orphaned-while-plugin-down
    title: The slice of a pod that ends while the plugin is down is never destroyed, and fails the next pod
    trace: >-
      Only `handleRemoveEvent` in `pkg/daemonset/watcher/watcher.go` destroys a used slice, when it sees the CDI file
      go. At its start the plugin drops the claim, but does not look for slices on the card. The scheduler books the
      place again, and `createMigSlice` fails with "Insufficient Resources".
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: reinstall-cleanup/pod-ended, family: mig, kinds: [rejected]}
  - id: allocate-takes-any-claim
    title: A pod gets the slice that was booked for another pod
    trace: >-
      `getAllocationsByNodeGPU` in `pkg/daemonset/deviceplugins/server.go` takes any `created` claim of the node and
      profile, also one whose pod is unbound or gone. If that pod is scheduled again, `Filter` deletes its claim, which
      is now in use, and books the same place. Its `Allocate` then fails with "Insufficient Resources".
    upstream: []
    failures:
      - {case: refused-bind/always, family: mig, kinds: [broken-promise, rejected]}
      - {case: churn, family: mig, kinds: [broken-promise]}
  - id: claim-outlives-unbound-pod
    title: A pod that is deleted while it is being scheduled leaves its claim behind
    trace: >-
      `cleanupAllocationClaims` in `pkg/scheduler/plugins/mig/mig.go` runs once, at the pod's deletion, and passes over
      claims that are not yet `created`. `PreBind` promotes the claim afterwards, and the bind fails. The plugin has no
      `Unreserve`, so the place stays booked.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: sweep/endings, family: mig, kinds: [starved]}
  - id: claim-outlives-failed-allocate
    title: A failed Allocate leaves its place booked for good
    trace: >-
      `Allocate` in `pkg/daemonset/deviceplugins/server.go` sets the claim to `processing`, and leaves it so when
      `createMigSlice` fails. The scheduler cleans up only `created` claims, and the plugin only those in a CDI file,
      which was never written.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: failed-allocate, family: mig, kinds: [starved]}
  - id: claim-deletion-not-retried
    title: One refused deletion of a claim leaves its place booked
    trace: >-
      `processDeviceRemoval` in `pkg/daemonset/watcher/watcher.go` destroys the slice, and only logs a failure to delete
      the claim. `handleRemoveEvent` then forgets the CDI file, so nothing tries again.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: slice-deletion-race/forced, family: mig, kinds: [starved]}
  - id: poststop-ends-restarting-slice
    title: A container that crashes loses its slice, and cannot start again
    trace: >-
      `BuildCDIDevices` in `pkg/daemonset/deviceplugins/server.go` adds a `poststop` hook that removes the CDI file, at
      which the plugin destroys the slice and the claim. The kubelet does not call `Allocate` for a restart, so the
      device is unresolvable. The suite's runtime runs the hook at the first exit, as containerd does. CRI-O runs it
      when the kubelet removes the dead container, so there the loss should come at the second exit; that was not run.
    steps: >-
      Run a pod with a slice and `restartPolicy: Always` whose container keeps exiting. It ends in
      `CreateContainerError`, with "unresolvable CDI devices".
    upstream: []
    failures:
      - {case: restarting-container-holds, family: mig, kinds: [starved]}
  - id: registers-only-once
    title: After a restart of the kubelet the node offers no slices
    trace: >-
      `Registrar.Start` in `pkg/daemonset/deviceplugins/registration.go` returns at its first success, and nothing
      watches the kubelet's socket. The plugin runs on, and its DaemonSet has no probe that would restart it.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: kubelet-restart, family: mig, kinds: [starved]}
  - id: gpu-profile-used-as-compute-profile
    title: A pod that asks for 1g.10gb on an A100 40GB fails at its start
    trace: >-
      Discovery in `pkg/daemonset/deviceplugins/discovery.go` gives `NewMigProfile` the GPU instance's profile number as
      the compute instance's too. For 1g.10gb that is 9, and NVML's compute profiles end at 7, so `createMigSlice` gets
      "Invalid Argument". The upstream report has the same error from a real A30, under the earlier InstaSlice.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/478
    failures:
      - {case: mig-every-profile/a100, family: mig, kinds: [rejected]}
      - {case: sweep/quantities, family: mig, kinds: [rejected]}
  - id: zero-count-books-slice
    title: A pod that asks for zero slices books one
    trace: >-
      `extractProfileNames` in `pkg/scheduler/plugins/mig/mig.go` raises a count below 1 to 1. The kubelet calls no
      `Allocate` for zero, so the claim stays `created`, and the next pod of that profile gets it in place of its own.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: sweep/quantities, family: mig, kinds: [broken-promise]}
  - id: media-profile-replaces-plain
    title: On an A30, the 2g.12gb profile with media engines replaces the plain one
    trace: >-
      `MigProfile.Attributes` in `pkg/daemonset/deviceplugins/discovery.go` adds `+me` to the one-slice profile only.
      2g.12gb+me is thus named 2g.12gb, and overwrites the plain profile in `MigPlacement`. The upstream report is of
      the earlier InstaSlice, and says that it is meant mainly for the A100 and the H100.
    command: >-
      conformance run --target das --set scheduler="$SCHEDULER" --set webhook="$WEBHOOK" --set plugin="$PLUGIN"
      --set source="$SOURCE" --set version=9f4fc07f --case mig-every-profile/a30 --family mig
    harms: [a pod fails at its start]
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/478

# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: instaslice 996e7202
labelled_by: model
causes:
  - id: repeated-teardown-panics
    title: The agent panics when the last slice of a node is released
    trace: >-
      `Reconcile` in `instaslice_daemonset.go` marks an allocation `deleted`, then reads it as `deleting` from its
      cache and tears it down again. Meanwhile the controller removes the entry, which leaves the node's object with no
      `allocations`. The agent reads the object anew and assigns to that nil map. It depends on timing.
    steps: >-
      Fill a card with pods and delete them all at once. Repeat until the agent exits with "assignment to entry in nil
      map".
    upstream: []
    failures:
      - {case: bound-pod-stability/record, family: mig, kinds: [crashed]}
      - {case: completed-pod-release/failed, family: mig, kinds: [crashed]}
      - {case: reinstall-cleanup/pod-kept, family: mig, kinds: [crashed]}
  - id: only-first-pod-woken
    title: A pod whose slice is ready is never woken
    trace: >-
      `podMapFunc` in `instaslice_controller.go` wakes only the first pod that it finds `created` or `deleted`. When
      the agent repeats a teardown, it puts back the `deleted` entry of a pod that has ended, and nothing removes it.
      That pod is then woken in place of the one whose slice was just made. It depends on timing and on the order of a
      map.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/141
    fixed_in: "86234211"
    failures:
      - {case: slice-deletion-race/queued, family: mig, kinds: [starved]}
  - id: release-not-retried
    title: An ended pod keeps its slice if the write that releases it meets a conflict
    trace: >-
      When its write of `deleting` fails, `processInstasliceAllocation` in `instaslice_controller.go` returns a request
      to retry and no error. `Reconcile` passes that request on only with an error, so it is dropped. The allocation
      stays `ungated`, for which `podMapFunc` wakes no pod. It depends on timing, as when a replacement pod is given
      its allocation just before.
    harms: [capacity lost]
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/141
    fixed_in: "86234211"
    failures:
      - {case: node-reboot/target-down, family: mig, kinds: [starved]}

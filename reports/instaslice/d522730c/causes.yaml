# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: instaslice d522730c
labelled_by: model
causes:
  - id: failed-pod-keeps-slice
    title: A failed pod keeps its slice
    trace: >-
      `Reconcile` in `instaslice_controller.go` releases the slice of a Succeeded or deleted pod, and has no branch for
      a Failed one.
    harms: [capacity lost]
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/121
    failures:
      - {case: completed-pod-release/failed, family: mig, kinds: [starved]}
  - id: teardown-runs-twice
    title: A repeated teardown takes a neighbour's slice
    trace: >-
      `updateNodeCapacity` in `instaslice_daemonset.go` subtracts one before the write that records the release. When
      that write is refused, the whole teardown runs again and subtracts a neighbour's. In `queued` the race is not
      forced: the agent's write met a real conflict with the controller's allocation for the next pod. That depends on
      timing.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/96
    fixed_in: "996e7202"
    failures:
      - {case: slice-deletion-race/forced, family: mig, kinds: [wrong-capacity]}
      - {case: slice-deletion-race/queued, family: mig, kinds: [wrong-capacity]}

# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: instaslice 996e7202
labelled_by: model
causes:
  - id: webhook-fails-open
    title: A pod that is made while the controller is down runs with no slice
    trace: >-
      The webhook's `failurePolicy` is `Ignore`, so the replacement pod is admitted unchanged while the controller is
      down. It has no gate and no allocation, and is bound on the count of the slice that is being torn down. The
      emulator hands over a slice only by the ConfigMap that the webhook names, so it starts with none.
    steps: >-
      Stop the controller, create a pod that asks for a profile of which the node still advertises one, and start the
      controller again. The pod runs with no allocation.
    upstream: []
    failures:
      - {case: node-reboot/target-down, family: mig, kinds: [wrong-grant]}
  - id: only-first-pod-woken
    title: A pod whose slice is ready is never woken
    trace: >-
      `podMapFunc` in `instaslice_controller.go` wakes only the first pod that it finds `created` or `deleted`. The
      agent made `job-6`'s slice, and the controller's log shows no reconcile of that pod afterwards. The history shows
      the agent's teardown of `job-3` running again, which would put its entry back. It depends on timing.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/141
    failures:
      - {case: slice-deletion-race/queued, family: mig, kinds: [starved]}

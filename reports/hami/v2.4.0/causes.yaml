# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: hami v2.4.0
labelled_by: model
causes:
  - id: webhook-fails-open
    title: A pod that is made while the webhook is down bypasses the scheduler
    trace: >-
      The chart registers the webhook with `failurePolicy: Ignore`. The replacement pod is made while it is down and
      stays on `default-scheduler`, which finds no `nvidia.com/gpumem` on any node.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/1557
    failures:
      - {case: node-reboot/target-down, family: vgpu, kinds: [starved]}
  - id: split-count-not-refreshed
    title: A card keeps its first split count
    trace: >-
      For a card that it knows, `RegisterFromNodeAnnotations` in `pkg/scheduler/scheduler.go` refreshes `Devmem` and
      `Devcore` and not `Count`.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/538
    fixed_in: v2.5.0
    failures:
      - {case: split-count-exhaustion/lowered, family: vgpu, kinds: [rejected]}
  - id: filter-rebooks-bound-pod
    title: A repeated filter call rewrites the record of a bound pod
    trace: >-
      `Filter` in `pkg/scheduler/scheduler.go` drops the pod's booking, chooses afresh and overwrites the record, with
      no look at `nodeName` or the bind phase.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/987
    failures:
      - {case: bound-pod-stability/repeated-call, family: vgpu, kinds: [broken-promise]}

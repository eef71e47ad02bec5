# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: volcano-batch v1.15.1
labelled_by: model
causes:
  - id: preempt-stops-at-totals
    title: Nobody is evicted for a pod that fits the node's total and no card
    trace: >-
      `normalPreempt` in `pkg/scheduler/actions/preempt/preempt.go` stops taking victims once the preemptor fits the
      node's totals, and does not ask `deviceshare` again. The totals add up the free parts of all cards, and a pod of
      several cards counts only one card's memory in them. `Pipeline` then fails with `not enough gpu fitted on this
      node`, and any evictions are discarded. Each cycle does the same. `reclaimForTask` stops by the same totals.
    steps: >-
      On a node with two cards, run four pods of low priority that each take 40% of a card's memory. Create a fifth
      with a higher priority. It waits, and nobody is evicted.
    upstream:
      - https://github.com/volcano-sh/volcano/pull/5843
      - https://github.com/volcano-sh/volcano/pull/5866
      - https://github.com/volcano-sh/volcano/issues/5852
      - https://github.com/volcano-sh/volcano/pull/5855
    failures:
      - {case: preemptor-runs/shared-card, family: vgpu, kinds: [starved]}
      - {case: preemptor-runs/several-devices, family: vgpu, kinds: [starved]}
      - {case: preemptor-runs/large-victim, family: vgpu, kinds: [starved]}
      - {case: fewest-victims, family: vgpu, kinds: [starved]}
  - id: preempt-evicts-bystanders
    title: A pod with no device is evicted for one that lacks only a card
    trace: >-
      `normalPreempt` in `pkg/scheduler/actions/preempt/preempt.go` takes the node's pods, lowest first, until the
      preemptor fits. It does not ask whether a victim frees what is lacking, and gives none back. Only the path of
      `enableTopologyAwarePreemption`, which is off by default, gives victims back.
    steps: >-
      On a node with one card, run a pod with no device at priority 0 and a pod with the card at priority 1. Create a
      pod that asks for the card at priority 2. Both are evicted.
    upstream: []
    failures:
      - {case: fewest-victims/plain-pods, family: vgpu, kinds: [disturbed]}
  - id: plugin-swaps-shares
    title: Pods that are bound in one second get each other's shares
    trace: >-
      The device plugin finds the pod of an Allocate call by `getOldestPod` in its `pkg/util/util.go`. It takes the pod
      with the lowest `volcano.sh/vgpu-time`, which the scheduler writes in whole seconds. Pods of one cycle tie, and
      get each other's shares. So do pods that reach the kubelet in another order than that of their times. It depends
      on timing. Our stand-in follows that source; the plugin itself was not run.
    upstream:
      - https://github.com/volcano-sh/devices/issues/60
      - https://github.com/Project-HAMi/volcano-vgpu-device-plugin/pull/139
    failures:
      - {case: preemptor-runs/two-at-once, family: vgpu, kinds: [broken-promise, overcommit]}

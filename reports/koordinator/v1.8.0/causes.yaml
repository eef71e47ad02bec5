# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: koordinator v1.8.0
labelled_by: model
causes:
  - id: new-node-loses-cards
    title: Pods run with no card on a node that joined while the scheduler was cut off
    trace: >-
      If the scheduler hears of a Device before its Node, `gcNodeDevice` in
      `pkg/scheduler/plugins/deviceshare/device_cache.go`, which runs every 3 seconds, can drop the node's cards. The
      Node's arrival does not bring them back, and koordlet changes a Device only when the devices change. `Filter` and
      `Reserve` in `plugin.go` accept a node with no known cards, so pods are bound there with none allocated.
    steps: >-
      Cut the scheduler off from the API, add a GPU node, and reconnect it. It is a race: if the log says `nodeDevice
      has been removed since missing Node object`, GPU pods on that node get no
      `scheduling.koordinator.sh/device-allocated`.
    upstream: []
    failures:
      - {case: sweep/unheard-nodes, family: vgpu, kinds: [wrong-grant]}
  - id: deleted-member-counts
    title: A member that was deleted while the scheduler was cut off still counts towards its gang
    trace: >-
      `onPodDelete` in `pkg/scheduler/plugins/coscheduling/core/gang_cache.go` ignores a `DeletedFinalStateUnknown`, so
      the member stays in the gang. `NextPod` schedules it with the others, which are bound although its own bind fails.
    upstream:
      - https://github.com/koordinator-sh/koordinator/issues/2910
      - https://github.com/koordinator-sh/koordinator/pull/2911
    fixed_in: 84b44ce5330f0dc9672ef5ebdb1508a41274dab6
    failures:
      - {case: gang-waits/missed-deletion, family: vgpu, kinds: [partial-gang]}
  - id: gang-members-fitted-alone
    title: A pod is evicted for a gang of which only one member would fit
    trace: >-
      `placeToSchedulePods` in `pkg/scheduler/plugins/coscheduling/core/preemption.go` adds each placed member to a copy
      of the node, but never stores that copy in `assumedNodeInfos`. Job preemption therefore tries every member against
      the same free room, and evicts as soon as one of them fits.
    upstream: []
    failures:
      - {case: gang-preempts, family: vgpu, kinds: [disturbed]}
  - id: job-preemption-ignores-quotas
    title: Job preemption evicts from a queue that is within its guarantee, even for a pod that is over its own limit
    trace: >-
      The chart turns on Coscheduling's preemption, which runs before ElasticQuota's and serves plain pods too.
      `isPreemptionAllowed` in `pkg/scheduler/plugins/coscheduling/core/preemption.go` compares priorities and no quotas.
      Its dry run calls only the filters, and ElasticQuota checks a quota in `PreFilter`.
    upstream: []
    failures:
      - {case: guarantee-kept, family: vgpu, kinds: [disturbed]}
      - {case: no-eviction-in-vain/over-limit-on-full-node, family: vgpu, kinds: [disturbed]}
  - id: job-preemption-hides-quota-preemption
    title: A pod in a full queue does not preempt a lower one there while the node has room
    trace: >-
      For a pod that only its quota refuses, `preempt` in `pkg/scheduler/plugins/coscheduling/core/preemption.go` finds
      that the node needs no victim, and reports success. That ends `PostFilter`, so ElasticQuota's preemption, which
      the chart lists after it, never runs.
    upstream: []
    failures:
      - {case: preemptor-runs/busy-queues, family: vgpu, kinds: [starved]}
  - id: reserved-before-quota-hears
    title: A gang can start although it is larger than its queue's limit
    trace: >-
      `ReservePod` in `pkg/scheduler/plugins/elasticquota/core/group_quota_manager.go` charges nothing for a pod that
      the plugin's own event handler has not yet added. It is a race, inferred from the source and the log: the last
      member was reserved a millisecond after it arrived, and the other two then fitted a limit of two.
    upstream: []
    failures:
      - {case: gang-in-queue, family: vgpu, kinds: [placed-without-room]}
  - id: retried-before-card-is-free
    title: A waiting pod can miss the release of a card, and is not tried again until another event
    trace: >-
      A pod's end wakes the scheduling queue through one event handler, and frees its card in DeviceShare's cache
      through another. It is a race: the retry passes the node's totals and fails with `Insufficient GPU Devices`.
      `EventsToRegister` in `pkg/scheduler/plugins/deviceshare/plugin.go` then waits for another deletion or a change
      of a Device.
    upstream: []
    failures:
      - {case: unaided-wake, family: vgpu, kinds: [starved]}
  - id: memory-wraps
    title: A pod that asks for 2^73 bytes of a card runs, and is charged none
    trace: >-
      `calcDesiredRequestsAndCountForGPU` in `pkg/scheduler/plugins/deviceshare/devicehandler_gpu.go` reads the amount
      with `Value()`, which wraps to 0 at 64 bits. The manager's webhook would refuse that 0 only with the feature gate
      `ValidatePodDeviceResource`, which is off by default.
    upstream: []
    failures:
      - {case: sweep/wide-memory, family: vgpu, kinds: [wrong-grant]}

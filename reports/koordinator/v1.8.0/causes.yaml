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
  - id: evicts-for-pod-over-quota
    title: A pod is evicted for one that is larger than its quota
    trace: >-
      With all possible victims taken away, `SelectVictimsOnNode` in `pkg/scheduler/plugins/elasticquota/preempt.go`
      runs only the node's filters. It checks the quota only in `reprievePod`, where a preemptor that can never fit
      makes each of them a victim.
    upstream: []
    failures:
      - {case: no-eviction-in-vain/over-limit, family: vgpu, kinds: [disturbed]}
  - id: evicts-for-gang-that-cannot-fit
    title: With the shipped profile, a pod is evicted for a gang that cannot fit
    trace: >-
      Coscheduling's own preemption is off by default, so `PostFilter` in
      `pkg/scheduler/plugins/coscheduling/core/core.go` does nothing unless `enablePreemption` is set. The profile in
      `config/manager/scheduler-config.yaml` goes on to `DefaultPreemption`, which evicts for one member at a time.
    upstream:
      - https://github.com/koordinator-sh/koordinator/issues/1160
    failures:
      - {case: gang-preempts, family: vgpu, kinds: [disturbed]}
  - id: evicts-within-guarantee
    title: With the shipped profile, a pod is evicted although its queue is within its guarantee
    trace: >-
      ElasticQuota's `canPreempt` in `pkg/scheduler/plugins/elasticquota/preempt.go` finds no victim in another quota.
      The profile in `config/manager/scheduler-config.yaml` goes on to `DefaultPreemption`, which knows no quotas and
      evicts any pod of lower priority.
    upstream: []
    failures:
      - {case: guarantee-kept, family: vgpu, kinds: [disturbed]}
  - id: memory-wraps
    title: A pod that asks for 2^73 bytes of a card runs, and is charged none
    trace: >-
      `calcDesiredRequestsAndCountForGPU` in `pkg/scheduler/plugins/deviceshare/devicehandler_gpu.go` reads the amount
      with `Value()`, which wraps to 0 at 64 bits. The manager's webhook would refuse that 0 only with the feature gate
      `ValidatePodDeviceResource`, which is off by default.
    upstream: []
    failures:
      - {case: sweep/wide-memory, family: vgpu, kinds: [wrong-grant]}

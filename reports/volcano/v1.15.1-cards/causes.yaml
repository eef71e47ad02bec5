# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: volcano-cards v1.15.1
labelled_by: model
causes:
  - id: nominated-pod-never-preempts
    title: A preemptor that was once nominated never preempts again
    trace: >-
      `taskEligibleToPreempt` in `pkg/scheduler/actions/preempt/preempt.go` turns a pod away if `PredicateFn` passes on
      its nominated node, and logs `nominated node is already schedulable`. Those predicates do not count the node's
      resources, so a full node passes. The nomination stays after an eviction that failed. A gang's member gets one
      even from an attempt that was discarded.
    steps: >-
      Fill a node's four cards with one pod of low priority and three of high. Create a gang of two with a priority
      between them, and later let one high pod end. The gang waits, and the low pod is not evicted.
    upstream:
      - https://github.com/volcano-sh/volcano/issues/5131
      - https://github.com/volcano-sh/volcano/pull/5156
      - https://github.com/volcano-sh/volcano/pull/5158
    failures:
      - {case: gang-preempts, family: vgpu, kinds: [starved]}
      - {case: eviction-interrupted/refused, family: vgpu, kinds: [starved]}
      - {case: eviction-interrupted/restart, family: vgpu, kinds: [starved]}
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

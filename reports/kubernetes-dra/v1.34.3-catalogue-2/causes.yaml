# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: dra v1.34.3
labelled_by: model
causes:
  - id: capacity-of-wrong-device
    title: Once the first card is full, every other card looks full
    trace: >-
      `allocateDevice`, in `structured/internal/experimental/allocator_experimental.go` of
      `k8s.io/dynamic-resource-allocation` v0.34.3, checks the capacity of the device at `r.deviceIndex`, which is a
      position in the request and not in the slice. Once the slice's first card has no room for a request, no other card
      seems to have. The source of v0.35.0 checks the right device; that release was not run.
    steps: >-
      On a node of two cards, a claim for three makes that position pass the end of the slice, and kube-scheduler panics
      in `CmpRequestOverCapacity`. `conformance run --target dra --hardware 2xt4 --case impossible-pod` shows it.
    harms: [a crash, capacity lost]
    upstream:
      - https://github.com/kubernetes/kubernetes/issues/133705
    failures:
      - {case: idle-device-failure, family: vgpu, kinds: [starved]}
      - {case: busy-device-failure, family: vgpu, kinds: [starved]}
      - {case: busy-device-failure/full-node, family: vgpu, kinds: [starved]}
      - {case: busy-device-failure/other-node, family: vgpu, kinds: [starved]}
      - {case: unlike-nodes, family: vgpu, kinds: [starved]}
      - {case: device-added, family: vgpu, kinds: [starved]}
      - {case: spaced-arrivals, family: vgpu, kinds: [starved]}
      - {case: memory-across-cards, family: vgpu, kinds: [starved]}
      - {case: several-devices, family: vgpu, kinds: [starved]}
      - {case: starting-pod-holds, family: vgpu, kinds: [starved]}
      - {case: terminating-pod-holds/two-cards, family: vgpu, kinds: [starved]}
      - {case: restart-when-full/two-cards, family: vgpu, kinds: [starved]}
      - {case: selected-model/allowed, family: vgpu, kinds: [starved]}
      - {case: selected-model/barred, family: vgpu, kinds: [starved]}
      - {case: selected-model/several, family: vgpu, kinds: [starved]}
      - {case: selected-cards/allowed, family: vgpu, kinds: [starved]}
      - {case: selected-cards/barred, family: vgpu, kinds: [starved]}
      - {case: same-numa-node, family: vgpu, kinds: [starved]}
      - {case: selection-kept/retry, family: vgpu, kinds: [starved]}
      - {case: selection-kept/restart, family: vgpu, kinds: [starved]}
      - {case: selection-kept/containers, family: vgpu, kinds: [starved]}
      - {case: selection-kept/init-container, family: vgpu, kinds: [starved]}
      - {case: sweep/plain-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/device-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/init-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/sidecars, family: vgpu, kinds: [starved]}
      - {case: sweep/measures, family: vgpu, kinds: [starved]}
      - {case: sweep/measures-over-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/neighbours, family: vgpu, kinds: [starved]}
      - {case: sweep/selections, family: vgpu, kinds: [starved]}
      - {case: sweep/owners, family: vgpu, kinds: [starved]}
      - {case: sweep/meddling, family: vgpu, kinds: [starved]}
      - {case: sweep/unheard-nodes, family: vgpu, kinds: [starved]}
      - {case: sweep/failed-devices, family: vgpu, kinds: [starved]}
      - {case: sweep/unlike-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/unlike-init-containers, family: vgpu, kinds: [starved]}
      - {case: sweep/sidecars-among-inits, family: vgpu, kinds: [starved]}
      - {case: sweep/unheard-failure, family: vgpu, kinds: [starved]}
      - {case: sweep/slow-start, family: vgpu, kinds: [starved]}
      - {case: sweep/lagging-watches, family: vgpu, kinds: [starved]}
  - id: counters-kept-after-mismatch
    title: A device that fails a claim's constraint keeps its shared counters
    trace: >-
      `allocateDevice`, in `structured/internal/experimental/allocator_experimental.go` of
      `k8s.io/dynamic-resource-allocation` v0.34.3, takes a device's shared counters before it tests the claim's
      `matchAttribute`, and keeps them when that test fails. After trying a group that is partly taken, it finds the
      counters of every other group used up.
    upstream:
      - https://github.com/kubernetes/kubernetes/issues/140436
    failures:
      - {case: neuron-aligned-sets, family: neuron, kinds: [starved]}
      - {case: neuron-illegal-count, family: neuron, kinds: [starved]}
      - {case: sweep/owners, family: neuron, kinds: [starved]}
  - id: distinct-from-last-only
    title: A claim for three distinct cards gets one of them twice
    trace: >-
      `distinctAttributeConstraint`, in `structured/internal/experimental/constraint.go` of
      `k8s.io/dynamic-resource-allocation` v0.34.3, keeps one value for each request, so it compares a card with the
      last one alone.
    harms: [a pod on a wrong or broken device]
    upstream:
      - https://github.com/kubernetes/kubernetes/issues/140438
    command: conformance hunt --target dra --family vgpu --dimension quantities --minutes 5

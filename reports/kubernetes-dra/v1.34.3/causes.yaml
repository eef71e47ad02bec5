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
      position in the request and not in the slice. Once the slice's first card is full, every other card looks full.
      The source of v0.35.0 checks the right device; that release was not run.
    harms: [capacity lost]
    upstream:
      - https://github.com/kubernetes/kubernetes/issues/133705
    failures:
      - {case: spaced-arrivals, family: vgpu, kinds: [starved]}
      - {case: memory-across-cards, family: vgpu, kinds: [starved]}
      - {case: several-devices, family: vgpu, kinds: [starved]}
      - {case: idle-device-failure, family: vgpu, kinds: [starved]}
      - {case: busy-device-failure, family: vgpu, kinds: [starved]}
      - {case: device-added, family: vgpu, kinds: [starved]}
  - id: counters-kept-after-mismatch
    title: A device that fails a claim's constraint keeps its shared counters
    trace: >-
      `allocateDevice`, in `structured/internal/experimental/allocator_experimental.go` of
      `k8s.io/dynamic-resource-allocation` v0.34.3, takes a device's shared counters before it tests the claim's
      `matchAttribute`, and keeps them when that test fails. After trying the broken group of four, it finds the
      counters of every other group used up.
    upstream:
      - https://github.com/kubernetes/kubernetes/issues/140436
    failures:
      - {case: neuron-aligned-sets, family: neuron, kinds: [starved]}

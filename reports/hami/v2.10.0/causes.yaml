# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: hami v2.10.0
labelled_by: model
causes:
  - id: webhook-fails-open
    title: A pod that is made while the webhook is down bypasses the scheduler
    trace: >-
      The chart registers the webhook with `failurePolicy: Ignore`. The replacement pod is made while it is down and
      stays on `default-scheduler`, which finds no `nvidia.com/gpumem` on any node. On Neuron, `default-scheduler` can
      place the pod, but `onAddPod` counts only pods with HAMi's annotations, so HAMi grants the device again.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/1557
    failures:
      - {case: node-reboot/target-down, family: vgpu, kinds: [starved]}
      - {case: node-reboot/target-down, family: neuron, kinds: [overcommit]}
  - id: filter-rebooks-bound-pod
    title: A repeated filter call rewrites the record of a bound pod
    trace: >-
      `Filter` in `pkg/scheduler/scheduler.go` drops the pod's booking, chooses afresh and overwrites the record, with
      no look at `nodeName` or the bind phase.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/987
    failures:
      - {case: bound-pod-stability/repeated-call, family: neuron, kinds: [broken-promise]}
      - {case: bound-pod-stability/repeated-call, family: vgpu, kinds: [broken-promise]}
  - id: huge-memory-ignored
    title: A pod that asks for memory beyond 32 bits is bound as if it asked for no device
    trace: >-
      `GenerateResourceRequests` answers a quantity beyond 32 bits with an empty request. `Filter` then passes every
      node as for a pod with no device, and the plugin finds no record. The guard came with the fix for the wrap of
      HAMi#2336.
    steps: >-
      Create a pod with the limits `nvidia.com/gpu: 1` and `nvidia.com/gpumem: 4294968296`. It is bound with no record
      and fails with `UnexpectedAdmissionError`, where it should wait or be denied.
    upstream: []
    failures:
      - {case: huge-quantity, family: vgpu, kinds: [rejected]}
  - id: dead-neuron-plugin-unnoticed
    title: Pods are bound to a node whose Neuron plugin is dead
    trace: >-
      Its Neuron back end reads the node's capacity, which outlasts the plugin, and its `CheckHealth` is always true.
      With `ignoredByScheduler`, kube-scheduler does not look at allocatable either. The upstream fix covers NVIDIA
      alone.
    steps: >-
      Stop the Neuron device plugin of a node, and create a pod that asks for `aws.amazon.com/neuron: 1`. It is bound
      there and fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: plugin-death, family: neuron, kinds: [rejected]}
  - id: plain-init-container-frees-share
    title: A share is freed when a plain init container ends
    trace: >-
      The record has no slot for a container without a device, but `CollapseInitContainerUsage` goes by position. It
      takes the main container's share for the init container's, and frees it when that ends.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2899
    failures:
      - {case: plain-init-container, family: vgpu, kinds: [overcommit]}
  - id: sidecar-not-charged
    title: A native sidecar is charged as an init container that ends
    trace: >-
      `allocateInitContainers` and `CollapseInitContainerUsage` take a native sidecar for an init container that ends,
      and charge the larger share and not the sum.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2563
    failures:
      - {case: device-sidecar/charged, family: neuron, kinds: [overcommit]}
      - {case: device-sidecar/charged, family: vgpu, kinds: [overcommit]}
      - {case: device-sidecar/too-large, family: neuron, kinds: [rejected]}
      - {case: device-sidecar/too-large, family: vgpu, kinds: [overcommit]}
  - id: node-lock-outlives-rejected-pod
    title: A pod that the kubelet rejects leaves its node locked
    trace: >-
      `Bind` takes the node lock, and only the plugin's `Allocate` releases it. The kubelet rejects this pod before that
      call, and the lock is taken over only after five minutes or once the pod is deleted.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/3047
    failures:
      - {case: rejected-pod-release, family: vgpu, kinds: [starved]}
  - id: restart-forgets-terminating-pod
    title: A restart forgets the share of a terminating pod
    trace: >-
      For a terminating pod `onAddPod` calls `UpdatePod`, which does nothing for a pod that the new process has not yet
      booked.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2812
    failures:
      - {case: restart-with-terminating-pod, family: neuron, kinds: [rejected]}
      - {case: restart-with-terminating-pod, family: vgpu, kinds: [overcommit]}

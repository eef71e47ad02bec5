# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: hami v2.9.0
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
  - id: neuron-count-wraps
    title: A count of Neuron cores wraps at 32 bits
    trace: >-
      `GenerateResourceRequests` in `pkg/device/awsneuron/device.go` cuts the count to `int32`. v2.10.0 denies such a
      pod.
    steps: >-
      Create a pod with the limit `aws.amazon.com/neuroncore: 4294967297`. It is bound, and fails with
      `UnexpectedAdmissionError`.
    upstream: []
    fixed_in: v2.10.0
    failures:
      - {case: huge-quantity, family: neuron, kinds: [rejected]}
  - id: memory-wraps
    title: A request for memory wraps at 32 bits
    trace: >-
      `GenerateResourceRequests` in `pkg/device/nvidia/device.go` cuts the memory to `int32`.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2336
    failures:
      - {case: huge-quantity, family: vgpu, kinds: [wrong-grant]}
  - id: quota-charged-twice
    title: A retried pod is charged to its quota twice
    trace: >-
      On a second try `Filter` calls `DelPod` without `RmUsage`, and then `AddUsage` again, so the pod is charged twice.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/1905
    failures:
      - {case: quota-retries, family: vgpu, kinds: [starved]}
  - id: card-keeps-first-size
    title: A card keeps its first size
    trace: >-
      `CheckHealth` in `pkg/device/nvidia/device.go` asks for a node to be read again only when its count of devices
      changes, so a card keeps its first size.
    upstream:
      - https://github.com/Project-HAMi/HAMi/commit/500fcef7
    failures:
      - {case: device-resized/smaller, family: vgpu, kinds: [overcommit]}
      - {case: device-resized/larger, family: vgpu, kinds: [starved]}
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
  - id: neuron-init-container-panic
    title: The filter call panics on a Neuron pod with an init container
    trace: >-
      `PatchAnnotations` in `pkg/device/awsneuron/device.go` looks up `Spec.Containers` by a position that counts the
      init containers too. The filter call panics each time.
    upstream:
      - https://github.com/Project-HAMi/HAMi/commit/51c593c0
    failures:
      - {case: plain-init-container, family: neuron, kinds: [starved]}
      - {case: plain-sidecar, family: neuron, kinds: [starved]}
      - {case: device-sidecar/charged, family: neuron, kinds: [starved]}
  - id: init-container-charged-on-top
    title: An init container's share is charged on top of the others
    trace: >-
      `calcScore` charges an init container's share on top of those of the containers after it.
    upstream:
      - https://github.com/Project-HAMi/HAMi/commit/9e75c87f
    failures:
      - {case: device-init-container, family: neuron, kinds: [starved]}
      - {case: device-init-container, family: vgpu, kinds: [starved]}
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

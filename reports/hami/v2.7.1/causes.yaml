# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: hami v2.7.1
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
  - id: dead-plugin-noticed-late
    title: Pods are bound to a node for 60 s after its NVIDIA plugin dies
    trace: >-
      `CheckHealth` in `pkg/device/devices.go` learns of a dead plugin only from a handshake that has gone unanswered
      for 60 s, and binds pods there meanwhile. The case gives it its period, 15 s; the time after 60 s is not tested.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/1456
    failures:
      - {case: plugin-death, family: vgpu, kinds: [rejected]}
  - id: node-lock-outlives-rejected-pod
    title: A pod that the kubelet rejects leaves its node locked
    trace: >-
      `Bind` takes the node lock, and only the plugin's `Allocate` releases it. The kubelet rejects this pod before that
      call, and the lock is taken over only after five minutes or once the pod is deleted.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/3047
    failures:
      - {case: rejected-pod-release, family: vgpu, kinds: [starved]}
  - id: missed-deletion-leaks
    title: A pod whose deletion was missed keeps its share
    trace: >-
      `onDelPod` does not unwrap the tombstone that a new list gives for a missed deletion. It logs `unknown add object
      type`, and keeps the booking.
    harms: [capacity lost]
    upstream:
      - https://github.com/Project-HAMi/HAMi/commit/bd1c5a9e
    failures:
      - {case: release-while-cut-off, family: neuron, kinds: [starved]}
      - {case: release-while-cut-off, family: vgpu, kinds: [starved]}

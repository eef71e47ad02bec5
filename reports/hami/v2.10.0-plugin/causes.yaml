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
      - {case: node-reboot/target-down, family: mig, kinds: [starved]}
  - id: filter-rebooks-bound-pod
    title: A repeated filter call rewrites the record of a bound pod
    trace: >-
      `Filter` in `pkg/scheduler/scheduler.go` drops the pod's booking, chooses afresh and overwrites the record, with
      no look at `nodeName` or the bind phase.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/987
    failures:
      - {case: bound-pod-stability/repeated-call, family: vgpu, kinds: [broken-promise]}
      - {case: bound-pod-stability/repeated-call, family: neuron, kinds: [broken-promise]}
      - {case: bound-pod-stability/repeated-call, family: mig, kinds: [broken-promise]}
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
      - {case: sweep/wide-memory, family: vgpu, kinds: [rejected]}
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
    title: The record skips containers without a device, so a share is freed when a plain init container ends
    trace: >-
      `nodeDeviceBaseTypes` in `pkg/scheduler/score.go` keys the empty slots by the card's model and not by `NVIDIA`, so
      the record has no slot for a container without a device. Its readers go by position, and take a share for an
      earlier container's. After a plain init container, `CollapseInitContainerUsage` takes the main container's share
      for the init container's, and frees it when that ends.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2899
    failures:
      - {case: plain-init-container, family: vgpu, kinds: [broken-promise, overcommit]}
      - {case: plain-init-container, family: mig, kinds: [broken-promise]}
      - {case: plain-sidecar, family: vgpu, kinds: [broken-promise]}
      - {case: plain-sidecar, family: mig, kinds: [broken-promise]}
      - {case: plain-containers/before, family: vgpu, kinds: [broken-promise]}
      - {case: plain-containers/before, family: mig, kinds: [broken-promise]}
      - {case: plain-containers/between, family: vgpu, kinds: [broken-promise]}
      - {case: plain-containers/between, family: mig, kinds: [broken-promise]}
      - {case: container-environment, family: vgpu, kinds: [broken-promise]}
      - {case: container-environment, family: mig, kinds: [broken-promise]}
      - {case: sweep/plain-containers, family: vgpu, kinds: [broken-promise]}
      - {case: sweep/plain-containers, family: mig, kinds: [broken-promise]}
      - {case: sweep/init-containers, family: vgpu, kinds: [broken-promise]}
      - {case: sweep/sidecars, family: vgpu, kinds: [broken-promise]}
      - {case: sweep/sidecars, family: mig, kinds: [broken-promise]}
  - id: sidecar-not-charged
    title: A native sidecar is charged as an init container that ends
    trace: >-
      `allocateInitContainers` and `CollapseInitContainerUsage` take a native sidecar for an init container that ends,
      and charge the larger share and not the sum.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2563
    failures:
      - {case: device-sidecar/charged, family: vgpu, kinds: [overcommit]}
      - {case: device-sidecar/charged, family: neuron, kinds: [overcommit]}
      - {case: device-sidecar/charged, family: mig, kinds: [overcommit]}
      - {case: device-sidecar/too-large, family: vgpu, kinds: [overcommit]}
      - {case: device-sidecar/too-large, family: neuron, kinds: [rejected]}
      - {case: sweep/sidecars, family: vgpu, kinds: [overcommit]}
      - {case: sweep/sidecars, family: neuron, kinds: [overcommit]}
      - {case: sweep/sidecars, family: mig, kinds: [overcommit]}
      - {case: sweep/sidecars-among-inits, family: vgpu, kinds: [overcommit]}
  - id: node-lock-outlives-rejected-pod
    title: A pod that the kubelet rejects leaves its node locked
    trace: >-
      `Bind` takes the node lock, and only the plugin's `Allocate` releases it. The kubelet rejects this pod before that
      call, and the lock is taken over only after five minutes or once the pod is deleted.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/3047
    failures:
      - {case: rejected-pod-release, family: vgpu, kinds: [starved]}
      - {case: rejected-pod-release, family: mig, kinds: [starved]}
  - id: restart-forgets-terminating-pod
    title: A restart forgets the share of a terminating pod
    trace: >-
      For a terminating pod `onAddPod` calls `UpdatePod`, which does nothing for a pod that the new process has not yet
      booked.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2812
    failures:
      - {case: restart-with-terminating-pod, family: vgpu, kinds: [overcommit]}
      - {case: restart-with-terminating-pod, family: neuron, kinds: [rejected]}
      - {case: restart-with-terminating-pod, family: mig, kinds: [overcommit]}
  - id: terminating-pod-slice-destroyed
    title: The MIG slice of a terminating pod is destroyed, or fails the next pod with "In use"
    trace: >-
      `activeMigAllocationKeys` in the plugin's `server.go` skips a pod with a deletion timestamp, though its container
      still runs. `ReconcileActiveAllocations` in `migmgr.go` then destroys its slice, on a 5 s tick and before each
      allocation. While a process uses the slice the driver refuses, and `GetContainerDeviceStrArray` in `util.go` fails
      the new pod with that error, even one that is given another slice.
    steps: >-
      On a MIG node, delete a pod whose CUDA program takes a minute to stop. Meanwhile create a pod for a free slice of
      that node. It fails with `UnexpectedAdmissionError` and `In use by another client`.
    upstream: []
    failures:
      - {case: terminating-pod-holds, family: mig, kinds: [slice-lost]}
      - {case: idle-device-failure, family: mig, kinds: [rejected]}
      - {case: containers-add-up, family: mig, kinds: [rejected]}
      - {case: refused-bind/always, family: mig, kinds: [rejected]}
      - {case: failed-allocate, family: mig, kinds: [rejected]}
      - {case: garbled-node, family: mig, kinds: [rejected]}
      - {case: sweep/refused-writes, family: mig, kinds: [rejected]}
      - {case: sweep/refused-reads, family: mig, kinds: [rejected]}
      - {case: sweep/slow-start, family: mig, kinds: [rejected]}
  - id: orphan-slice-blocks-placement
    title: A MIG slice whose pod ended while the plugin was down fails the next pod in its place
    trace: >-
      At its start the plugin clears only idle cards (`ResetIdleGPUs` in `migmgr.go`), and adopts only the slices of
      live pods (`primeMigManagerFromAnnotations` in `server.go`). On a busy card, the slice of a pod that ended
      meanwhile is neither adopted nor destroyed. The scheduler gives its place to the next pod, and `EnsureAllocation`
      fails with `Insufficient Resources`.
    steps: >-
      Fill a card with two MIG pods. Stop the plugin, delete one pod, and start the plugin. A new pod of the same size
      fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: reinstall-cleanup/pod-ended, family: mig, kinds: [rejected]}
  - id: garbled-mig-record-blocks-node
    title: One pod with a garbled MIG record fails every new MIG pod on its node
    trace: >-
      `activeMigAllocationKeys` in the plugin's `server.go` returns an error if `hami.io/vgpu-mig-allocations` of any
      live pod on the node does not parse, even of one that asks for no device. `GetContainerDeviceStrArray` in
      `util.go` needs that list before each allocation, and fails the new pod.
    steps: >-
      On a MIG node, run a pod with no device and the annotation `hami.io/vgpu-mig-allocations: ","`. A MIG pod that is
      then bound there fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: garbled-pod, family: mig, kinds: [rejected]}
  - id: mig-record-conflict-fails-pod
    title: A write to a pod during its allocation of a MIG slice fails the pod
    trace: >-
      `annotateMigRuntimeInfo` in the plugin's `server.go` patches the pod with the `resourceVersion` that `Allocate`
      read at its start, and does not try again. Any write in between makes a conflict, and the kubelet rejects the pod.
      Here kube-scheduler wrote the pod's status, after the reply to the bind was lost.
    upstream: []
    failures:
      - {case: sweep/lost-replies, family: mig, kinds: [rejected]}
  - id: count-and-compute-wrap
    title: A count of cards or an amount of compute wraps at 32 bits
    trace: >-
      `GenerateResourceRequests` in `pkg/device/nvidia/device.go` cuts both to `int32`, and guards only the memory. A
      count of 2147483648 turns negative, so the pod is bound as if it asked for no device, and the kubelet rejects it.
      That much compute is granted as -2147483648%, and twice as much as 0%.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2718
    failures:
      - {case: sweep/wide-counts, family: vgpu, kinds: [rejected]}
      - {case: sweep/wide-counts, family: mig, kinds: [rejected]}
      - {case: sweep/wide-compute, family: vgpu, kinds: [wrong-grant]}
  - id: node-lock-outlives-crashed-bind
    title: A node stays locked after a crash in mid-bind
    trace: >-
      `Bind` in `pkg/scheduler/scheduler.go` locks the node before it binds, and a crash in between leaves the lock.
      After the restart the pod goes to another node, whose plugin releases only that node's lock. `LockNode` in
      `pkg/util/nodelock/nodelock.go` takes a lock over only after five minutes or once its pod is gone, and does not
      look at where the pod is bound.
    upstream: []
    failures:
      - {case: sweep/faults, family: vgpu, kinds: [starved]}
      - {case: sweep/faults, family: mig, kinds: [starved]}
  - id: pod-deleted-in-filter-leaks
    title: A pod that is deleted while it is being placed keeps its share
    trace: >-
      `Filter` in `pkg/scheduler/scheduler.go` books the share and then patches the pod. If the patch meets the pod in
      mid-deletion, it succeeds, but the event of the deletion has no `hami.io/vgpu-node`. `onDelPod` ignores such a
      pod, and `Bind` keeps the booking when its own patch finds the pod gone. The share is lost until the scheduler
      restarts.
    upstream:
      - https://github.com/Project-HAMi/HAMi/pull/2968
    failures:
      - {case: sweep/endings, family: vgpu, kinds: [starved]}
  - id: second-quota-replaces-first
    title: A second quota in a namespace replaces the first
    trace: >-
      `addQuotaLocked` in `pkg/device/quota.go` keeps one limit for each namespace and resource. The quota that it sees
      last overwrites that limit, even with a looser one.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2997
      - https://github.com/Project-HAMi/HAMi/pull/3094
    failures:
      - {case: sweep/looser-quota, family: vgpu, kinds: [placed-without-room]}
  - id: dead-plugin-node-returns
    title: A node whose NVIDIA plugin is dead is dropped, and then taken back
    trace: >-
      When allocatable falls to 0, `CheckHealth` in `pkg/device/nvidia/device.go` drops the node, and `NodeCleanUp`
      removes its handshake. On the next pass, 15 s later, it goes by the handshake alone, and `CheckHealth` in
      `pkg/device/devices.go` takes a missing one for healthy. The cards are read again from the stale annotation, and
      pods are bound there.
    steps: >-
      Stop the device plugin of a node, wait 30 s, and create a pod that asks for `nvidia.com/gpu: 1`. It is bound there
      and fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: plugin-death, family: vgpu, kinds: [rejected]}
  - id: lost-card-panics-plugin
    title: A lost card makes the plugin panic
    trace: >-
      `getAPIDevices` in the plugin's `register.go` asks the driver about each card every 30 s, and calls `panic(0)` on
      an error. A card that has fallen off the bus fails `DeviceGetHandleByUUID`, so the node's other cards lose their
      plugin too.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2233
      - https://github.com/Project-HAMi/HAMi/pull/2775
    failures:
      - {case: card-lost, family: vgpu, kinds: [crashed]}
      - {case: card-lost, family: mig, kinds: [crashed]}
  - id: failed-card-never-recovers
    title: A failed card stays unhealthy until the plugin is restarted
    trace: >-
      `ListAndWatch` in the plugin's `server.go` marks a card unhealthy at an XID, and nothing marks it healthy again. A
      `FIXME` there says so.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2200
    failures:
      - {case: device-recovery, family: vgpu, kinds: [starved]}
      - {case: device-recovery, family: mig, kinds: [starved]}
  - id: kubelet-restart-forgets-failed-card
    title: A restart of the kubelet makes a failed card healthy
    trace: >-
      When the kubelet's socket is made anew, `startPlugins` in `cmd/device-plugin/nvidia/main.go` builds a new list of
      cards, all healthy. The driver does not repeat the XID. The new plugin publishes the failed card as healthy, and
      pods get it.
    upstream: []
    failures:
      - {case: health-across-kubelet-restart/failed-before, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-before, family: mig, kinds: [unusable-device]}
  - id: old-register-loop-survives
    title: After a restart of the kubelet, the old loop of registration publishes a failed card as healthy
    trace: >-
      `WatchAndRegister` in the plugin's `register.go` has no way to end, so a restart of the kubelet leaves it running
      beside the new one. Its cards no longer hear of failures. `getAPIDevices` lists them in a map's order, so on a
      node with several it soon sees a change, and overwrites the annotation with the old health.
    upstream: []
    failures:
      - {case: health-across-kubelet-restart/failed-after, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-after, family: mig, kinds: [unusable-device]}
  - id: refused-node-write-not-retried
    title: A refused write of the node's inventory is not tried again
    trace: >-
      `RegisterInAnnotation` in the plugin's `register.go` sets `deviceCache` before it patches the node. After a failed
      patch, each later try finds no change and writes nothing. The scheduler keeps the old inventory.
    upstream:
      - https://github.com/Project-HAMi/HAMi/issues/2418
      - https://github.com/Project-HAMi/HAMi/pull/2545
    failures:
      - {case: refused-node-write, family: vgpu, kinds: [starved]}

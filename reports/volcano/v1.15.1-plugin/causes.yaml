# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: volcano v1.15.1
labelled_by: model
causes:
  - id: restart-loses-cards
    title: After a restart, pods are bound with no card
    trace: >-
      `Run` fills the cache before the first cycle sets `VGPUEnable`, so `setNodeOthersResource` in
      `pkg/scheduler/api/node_info.go` gives no cards to the nodes that it lists. Until such a node next changes,
      `deviceshare` logs `assertion conversion failed, skip` and lets pods be bound there with no record. A kubelet that
      has nothing new to say reports every five minutes.
    steps: >-
      Restart the scheduler, and create a vGPU pod before its node next changes. It is bound with no
      `volcano.sh/vgpu-ids-new`, even on a full card, and fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: restart-when-full, family: vgpu, kinds: [rejected]}
      - {case: restart-when-full/two-cards, family: vgpu, kinds: [rejected]}
      - {case: restart-with-terminating-pod, family: vgpu, kinds: [rejected]}
      - {case: restart-mid-bind, family: vgpu, kinds: [rejected]}
      - {case: release-while-down, family: vgpu, kinds: [rejected]}
      - {case: reinstall-cleanup/pod-ended, family: vgpu, kinds: [rejected]}
      - {case: reinstall-cleanup/pod-kept, family: vgpu, kinds: [rejected]}
      - {case: node-reboot/target-down, family: vgpu, kinds: [rejected]}
      - {case: leader-failover, family: vgpu, kinds: [rejected]}
      - {case: sweep/plain-containers, family: vgpu, kinds: [rejected]}
      - {case: sweep/faults, family: vgpu, kinds: [rejected]}
      - {case: sweep/measures, family: vgpu, kinds: [rejected]}
      - {case: sweep/crowd, family: vgpu, kinds: [rejected]}
      - {case: sweep/unheard-failure, family: vgpu, kinds: [rejected]}
      - {case: sweep/slow-start, family: vgpu, kinds: [rejected]}
  - id: impossible-pod-charges-queue
    title: A pod that can never run uses up its queue
    trace: >-
      `proportion` charges the queue for a group that it has enqueued, although no node can take its pod. The next group
      finds `queue resource quota insufficient`.
    upstream:
      - https://github.com/volcano-sh/volcano/issues/4471
    failures:
      - {case: impossible-pod, family: vgpu, kinds: [starved]}
  - id: memory-percentage-never-enqueued
    title: A pod that asks for a percentage of memory is never enqueued
    trace: >-
      Since 226cad054, `GetIgnoredDevices` is empty, so `proportion` wants `volcano.sh/vgpu-memory-percentage` from the
      nodes. The plugin advertises no such resource.
    steps: >-
      Create a pod with the limits `volcano.sh/vgpu-number: 1` and `volcano.sh/vgpu-memory-percentage: 75`. It is never
      enqueued.
    upstream: []
    failures:
      - {case: memory-percentage, family: vgpu, kinds: [starved]}
  - id: zero-percentage-unlimited
    title: A pod that asks for 0% of memory runs on a full card with no limit
    trace: >-
      `ExtractResourceRequest` in `pkg/scheduler/api/devices/util.go` turns 0 MiB into the whole card, but keeps a
      percentage of 0. `checkNodeGPUSharingPredicateAndScore` then books 0 MiB, which fits a full card. The plugin sets
      `CUDA_DEVICE_MEMORY_LIMIT_0=0m`, which HAMi-core takes as no limit.
    steps: >-
      Fill a card's memory, and create a pod with the limits `volcano.sh/vgpu-number: 1` and
      `volcano.sh/vgpu-memory-percentage: 0`. It runs on that card.
    upstream: []
    failures:
      - {case: sweep/percentages, family: vgpu, kinds: [overcommit]}
  - id: unhealthy-card-granted
    title: An unhealthy card is granted
    trace: >-
      `decodeNodeDevices` reads each card's health, and `checkNodeGPUSharingPredicateAndScore` never looks at it.
    upstream:
      - https://github.com/Project-HAMi/volcano-vgpu-device-plugin/issues/123
    failures:
      - {case: idle-device-failure, family: vgpu, kinds: [unusable-device]}
      - {case: busy-device-failure, family: vgpu, kinds: [unusable-device]}
      - {case: failed-card-shares, family: vgpu, kinds: [unusable-device]}
      - {case: device-recovery, family: vgpu, kinds: [unusable-device]}
      - {case: sweep/failed-devices, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-before, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-after, family: vgpu, kinds: [unusable-device]}
  - id: terminating-share-given-out
    title: A terminating pod's share is given out again
    trace: >-
      `AddTask` in `pkg/scheduler/api/node_info.go` does not charge the cards for a task that is `Releasing`. Only the
      node's totals still count it. If they have room, the next pod gets its share while its container runs.
    steps: >-
      On a node with two cards, run four pods that each take 40% of a card's memory. Delete one that is slow to stop,
      and create a fifth. It starts while the deleted one still runs.
    upstream: []
    failures:
      - {case: terminating-pod-holds/two-cards, family: vgpu, kinds: [overcommit]}
  - id: copied-annotations-skip-grant
    title: A pod that carries another's annotations is bound with no grant of its own
    trace: >-
      `Allocate` in `pkg/scheduler/api/devices/nvidia/vgpu/device_info.go` skips a pod that is `alreadyAssignedOnNode`.
      That check trusts `volcano.sh/vgpu-node` and `volcano.sh/vgpu-ids-new`, whichever pod they were written for. A
      copy of a running pod has no cards left in `volcano.sh/devices-to-allocate`, so the plugin finds no pod and the
      kubelet rejects it.
    steps: >-
      Create a pod with the spec and annotations of a running vGPU pod, and no `nodeName`, while that node has room. It
      is bound there, and fails with `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: sweep/copies, family: vgpu, kinds: [rejected]}
  - id: bind-restores-stale-grant
    title: A pod that waited for one node is bound to another with the first one's card
    trace: >-
      `Allocate` in `pkg/scheduler/api/devices/nvidia/vgpu/device_info.go` also annotates a pod that is only pipelined,
      to wait for a leaving pod's room. If a later cycle picks another node, it patches the new grant in, but in memory
      changes only a copy of the pod. `Bind` in `pkg/scheduler/cache/cache.go` then sends the cached pod's older
      annotations, which replace the new ones. `volcano.sh/vgpu-node` names the first node, so the plugin finds no pod
      and the kubelet rejects it.
    steps: >-
      Fill the cards of two nodes, create one more vGPU pod, and delete the others. If its event says that it `can
      possibly be assigned to` one node and it is then bound to the other, it fails with `UnexpectedAdmissionError`. It
      depends on timing.
    upstream:
      - https://github.com/volcano-sh/volcano/issues/5532
      - https://github.com/volcano-sh/volcano/pull/5588
    failures:
      - {case: sweep/neighbours, family: vgpu, kinds: [rejected]}
      - {case: sweep/node-selectors, family: vgpu, kinds: [rejected]}
  - id: garbled-annotation-crash
    title: The scheduler crashes on a pod's garbled annotation
    trace: >-
      `decodeContainerDevices` indexes the fields of `volcano.sh/vgpu-ids-new` without counting them, and panics. The
      fix is not in this release.
    upstream:
      - https://github.com/volcano-sh/volcano/commit/8b6d2c48
    failures:
      - {case: garbled-pod, family: vgpu, kinds: [crashed]}
  - id: plugin-swaps-shares
    title: Pods that are bound in one second get each other's shares
    trace: >-
      The device plugin finds the pod of an Allocate call by `getOldestPod` in its `pkg/util/util.go`. It takes the pod
      with the lowest `volcano.sh/vgpu-time`, which the scheduler writes in whole seconds. Pods of one cycle tie, and
      get each other's shares. So do pods that reach the kubelet in another order than that of their times. It depends
      on timing.
    upstream:
      - https://github.com/volcano-sh/devices/issues/60
      - https://github.com/Project-HAMi/volcano-vgpu-device-plugin/pull/139
    failures:
      - {case: unlike-pods-together, family: vgpu, kinds: [wrong-grant, broken-promise]}
      - {case: sweep/meddling, family: vgpu, kinds: [broken-promise]}
      - {case: busy-device-failure/other-node, family: vgpu, kinds: [broken-promise]}
  - id: plugin-serves-rejected-pod
    title: After a rejected pod, each pod gets the share of the one before it
    trace: >-
      The device plugin finds the pod of an Allocate call by `getOldestPod` in its `pkg/util/util.go`. It does not look
      at a pod's phase. A pod that the kubelet rejected stays the oldest, so each later pod gets the share of the one
      before it.
    steps: >-
      Create a vGPU pod that the kubelet rejects, such as for a forbidden sysctl, and then one with another share. The
      second runs with the first one's share.
    upstream: []
    failures:
      - {case: rejected-pod-release, family: vgpu, kinds: [wrong-grant, broken-promise]}
  - id: plugin-refuses-two-containers
    title: A pod with two vGPU containers is rejected
    trace: >-
      The device plugin finds the pod of an Allocate call by `getOldestPod` in its `pkg/util/util.go`. Since 4faec4c it
      wants the pod's cards, summed over its containers, to be as many as one call's. No pod with two such containers
      matches.
    steps: >-
      Create a pod with two containers that each ask for `volcano.sh/vgpu-number: 1`. It is bound, and fails with
      `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: several-device-containers, family: vgpu, kinds: [rejected]}
      - {case: plain-containers/between, family: vgpu, kinds: [rejected]}
      - {case: container-environment, family: vgpu, kinds: [rejected]}
      - {case: sweep/device-containers, family: vgpu, kinds: [rejected]}
      - {case: sweep/measures-over-containers, family: vgpu, kinds: [rejected]}
      - {case: sweep/unlike-containers, family: vgpu, kinds: [rejected]}
  - id: plugin-panics-on-lost-card
    title: A lost card makes the device plugin panic
    trace: >-
      After XID 79, `ListAndWatch` in the plugin's `pkg/plugin/server.go` lists its devices again. `apiDevices` asks
      NVML for each card's handle and memory, and panics on `GPU is lost`. `ConvertDeviceInfo` in
      `pkg/plugin/register.go` has the same panic.
    upstream: []
    failures:
      - {case: card-lost, family: vgpu, kinds: [crashed]}
  - id: plugin-reports-failed-card-healthy
    title: After a restart of the kubelet, a failed card is reported as healthy and unhealthy in turn
    trace: >-
      When the kubelet restarts, `startPlugins` in the plugin's `cmd/vgpu/main.go` lists the cards anew, all healthy.
      The old `WatchAndRegister` loop in `pkg/plugin/server.go` never ends, so two loops write
      `volcano.sh/node-vgpu-register` in turn. Only one of them knows of the failure. The scheduler ignores a card's
      health, so these cases would fail without this bug too.
    upstream: []
    failures:
      - {case: health-across-kubelet-restart/failed-before, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-after, family: vgpu, kinds: [unusable-device]}

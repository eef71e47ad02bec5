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
      - {case: restart-with-terminating-pod, family: vgpu, kinds: [rejected]}
      - {case: restart-mid-bind, family: vgpu, kinds: [rejected]}
      - {case: release-while-down, family: vgpu, kinds: [rejected]}
      - {case: reinstall-cleanup/pod-ended, family: vgpu, kinds: [rejected]}
      - {case: reinstall-cleanup/pod-kept, family: vgpu, kinds: [rejected]}
      - {case: node-reboot/target-down, family: vgpu, kinds: [rejected]}
      - {case: leader-failover, family: vgpu, kinds: [rejected]}
      - {case: churn, family: vgpu, kinds: [rejected]}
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
  - id: unhealthy-card-granted
    title: An unhealthy card is granted
    trace: >-
      `decodeNodeDevices` reads each card's health, and `checkNodeGPUSharingPredicateAndScore` never looks at it.
    upstream:
      - https://github.com/Project-HAMi/volcano-vgpu-device-plugin/issues/123
    failures:
      - {case: idle-device-failure, family: vgpu, kinds: [unusable-device]}
      - {case: busy-device-failure, family: vgpu, kinds: [unusable-device]}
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
      on timing. Our stand-in follows that source; the plugin itself was not run.
    upstream:
      - https://github.com/volcano-sh/devices/issues/60
    failures:
      - {case: unlike-pods-together, family: vgpu, kinds: [wrong-grant, broken-promise]}
      - {case: churn, family: vgpu, kinds: [wrong-grant, broken-promise]}
  - id: plugin-serves-rejected-pod
    title: After a rejected pod, each pod gets the share of the one before it
    trace: >-
      The device plugin finds the pod of an Allocate call by `getOldestPod` in its `pkg/util/util.go`. It does not look
      at a pod's phase. A pod that the kubelet rejected stays the oldest, so each later pod gets the share of the one
      before it. Our stand-in follows that source; the plugin itself was not run.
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
      matches. Our stand-in follows that source; the plugin itself was not run.
    steps: >-
      Create a pod with two containers that each ask for `volcano.sh/vgpu-number: 1`. It is bound, and fails with
      `UnexpectedAdmissionError`.
    upstream: []
    failures:
      - {case: several-device-containers, family: vgpu, kinds: [rejected]}
      - {case: plain-containers/between, family: vgpu, kinds: [rejected]}

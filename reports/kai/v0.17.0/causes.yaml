# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: kai v0.17.0
labelled_by: model
causes:
  - id: retried-bind-loses-reservation
    title: A running pod is deleted after its bind was refused once
    trace: >-
      The retry of `Bind` starts with `SyncForNode`, which deletes the reservation pod because the BindRequest is marked
      as failed. In a race, `findGPUIndexByGroup` in `pkg/binder/binding/resourcereservation/resource_reservation.go`
      still finds that pod in its cache, so no new one is made. The next sync logs
      `Found pod without reservation, deleting`.
    upstream: []
    failures:
      - {case: refused-bind/once, family: vgpu, kinds: [disturbed]}
  - id: success-ends-gang
    title: When one member of a gang succeeds, the others are evicted
    trace: >-
      `IsStale` spares a gang with a member that has succeeded, but `filterTerminalPods` in
      `pkg/scheduler/cache/cache.go` hides such pods from the scheduler. The gang seems to be below its minimum, and
      `stalegangeviction` ends it.
    upstream:
      - https://github.com/kai-scheduler/KAI-Scheduler/issues/1968
      - https://github.com/kai-scheduler/KAI-Scheduler/pull/2012
    fixed_in: 57ec7ca8
    failures:
      - {case: gang-member-succeeds, family: vgpu, kinds: [disturbed]}
  - id: gangs-keyed-by-name
    title: Gangs of one name in two namespaces start together, each in part
    trace: >-
      `snapshotPodGroups` in `pkg/scheduler/cache/cluster_info/cluster_info.go` keys a PodGroup, and looks up its pods,
      by name alone. The pods of both namespaces count towards one minimum.
    upstream:
      - https://github.com/kai-scheduler/KAI-Scheduler/pull/2095
    failures:
      - {case: gang-waits/other-namespace, family: vgpu, kinds: [partial-gang]}
  - id: multiple-of-card-memory
    title: A pod that asks for twice a card's memory runs on one card
    trace: >-
      `isValidGpuPortion` in `pkg/scheduler/api/node_info/node_info.go` accepts any whole multiple of a card, also from
      `gpu-memory`. The pod still gets only the one card that it asked for.
    steps: >-
      On cards of 15300 MiB, create a pod with the annotation `gpu-memory: "30600"`. It runs.
    upstream: []
    failures:
      - {case: sweep/quantities, family: vgpu, kinds: [overcommit]}
  - id: failed-card-counted-idle
    title: After a card has failed, a fraction is assigned to a node that has no card for it
    trace: >-
      `addSharedGPUTaskResourcesPerPodGroup` in `pkg/scheduler/api/node_info/gpu_sharing_node_info.go` takes a shared
      card from the idle ones only if idle and used cards exceed the label `nvidia.com/gpu.count`, which includes the
      failed card. So one card too many seems idle, and the kubelet rejects its reservation pod with
      `UnexpectedAdmissionError`. The binder misses that, and waits out its timeout of 40 seconds.
    upstream: []
    failures:
      - {case: idle-device-failure, family: vgpu, kinds: [no-answer]}
      - {case: sweep/failed-devices, family: vgpu, kinds: [no-answer]}
  - id: fraction-joins-failed-card
    title: A fraction is put on a shared card that has failed
    trace: >-
      `filterGpusByEnoughResources` in `pkg/scheduler/framework/session.go` offers every shared card that has memory
      left, and the binder reuses its reservation pod, so the kubelet is not asked for a card. KAI does not follow the
      health of single cards, and its documentation does not say that it does.
    upstream: []
    failures:
      - {case: busy-device-failure, family: vgpu, kinds: [unusable-device]}
  - id: negative-idle-blocks-node
    title: A full node on which a card has failed takes no pod, even one that needs no card
    trace: >-
      The node's pods hold more cards than are allocatable, so its idle GPUs are below zero.
      `lessEqualTaskToNodeResources` in `pkg/scheduler/api/node_info/node_info.go` compares every resource, and a
      request for no GPU exceeds that.
    upstream: []
    failures:
      - {case: busy-device-failure/full-node, family: vgpu, kinds: [starved]}
  - id: rollback-of-bound-pod
    title: A fraction's pod may never start after the reply to its bind is lost
    trace: >-
      On any error from the bind, `Reconcile` calls `Rollback` in `pkg/binder/binding/binder.go`, which deletes the
      pod's ConfigMaps and its GPU group label. The retry logs `Pod is already bound to node` and restores neither. It
      is a race: the container starts only if the kubelet has read the ConfigMaps first.
    harms: [a pod fails at its start]
    upstream: []
    command: >-
      conformance run --target kai --set scheduler="$SCHEDULER" --set binder="$BINDER" --set podgrouper="$PODGROUPER"
      --set admission="$ADMISSION" --set source="$SOURCE" --set version=v0.17.0 --case lost-bind-reply --family vgpu

# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: gpushare c0b6141
labelled_by: model
causes:
  - id: terminating-pod-freed
    title: The memory of a pod that is still shutting down is given to another pod
    trace: >-
      `IsCompletePod` in `pkg/utils/pod.go` is true once a pod has a `deletionTimestamp`, so `syncPod` in
      `pkg/gpushare/controller.go` frees its share while its containers still run. kube-scheduler counts only the
      node's total, which does not protect the card when other cards have memory to spare.
    steps: >-
      Fill a node of two 15 GiB cards with four pods of 6 GiB that are slow to stop. Delete one and create a fifth. It
      starts at once, and one card has 18 GiB in use.
    upstream:
      - https://github.com/AliyunContainerService/gpushare-scheduler-extender/pull/221
    failures:
      - {case: terminating-pod-holds/two-cards, family: vgpu, kinds: [overcommit]}
      - {case: starting-pod-holds, family: vgpu, kinds: [overcommit]}
  - id: replaced-node-keeps-old-cards
    title: A node that is replaced under the same name keeps the old one's cards and bookings
    trace: >-
      Nothing removes a deleted node from the cache, and `GetNodeInfo` in `pkg/cache/cache.go` refreshes an entry only
      if it has no cards or no memory. `RemovePod` there also leaves a pod's share booked if its node is already gone.
      So the new node's only card looks full too soon, and the next pod is given a card that the node does not have.
    steps: >-
      Run a pod of 6 GiB on a node of two 15 GiB cards. Delete the Node and then the pod, and join a machine of one
      card under that name. The second new pod of 6 GiB gets `ALIYUN_COM_GPU_MEM_IDX: "1"`, and the device plugin
      answers with `no-gpu-has-6GiB-to-run`.
    upstream: []
    failures:
      - {case: node-recreated, family: vgpu, kinds: [unusable-device]}
  - id: repeated-bind-rewrites-record
    title: A repeated bind call marks a running pod as not yet assigned
    trace: >-
      `Allocate` in `pkg/cache/nodeinfo.go` does not check whether the pod is already bound: it picks a card again and
      sets `ALIYUN_COM_GPU_MEM_ASSIGNED` to `false` before it binds. The binding fails with `already assigned to node`,
      and nothing restores the annotation. The pod keeps running on its card.
    steps: >-
      Send `/gpushare-scheduler/bind` again for a running pod whose node has room for another of its size, and read
      the pod's annotations.
    upstream: []
    failures:
      - {case: bound-pod-stability/repeated-call, family: vgpu, kinds: [broken-promise]}

# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: kueue-hami v0.19.2 over v2.10.0
labelled_by: model
causes:
  - id: multiply-by-multiplies-sums
    title: A pod of two containers is charged twice its vGPU memory, and waits within its quota
    project: Kueue
    trace: >-
      `totalRequestsFromPodSets` in `pkg/workload/workload.go` adds up the containers' requests before it calls
      `applyResourceTransformations`. So `multiplyBy` multiplies the pod's summed memory by its summed cards, though
      HAMi's amounts are per card of one container. The transformations are those of Kueue's guide for HAMi.
    steps: >-
      Configure Kueue as its guide for HAMi says, and give a queue 30720 of `nvidia.com/total-gpumem`. Create a pod of
      two containers, each with `nvidia.com/gpu: 1` and `nvidia.com/gpumem: 15360`. Kueue counts 61440, and the pod
      stays gated.
    upstream: []
    failures:
      - {case: queue-limit/containers, family: vgpu, kinds: [starved]}
      - {case: queue-limit/sidecar, family: vgpu, kinds: [starved]}

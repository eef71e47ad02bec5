# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: volcano v1.12.2
labelled_by: model
causes:
  - id: two-containers-crash
    title: The scheduler crashes on a pod with two containers on one card
    trace: >-
      `AddPod` books only the first of a pod's containers on a card. `SubResource` takes both off, and on the second
      `SubPodMetrics` reads the entry that the first has deleted.
    upstream:
      - https://github.com/volcano-sh/volcano/issues/4505
      - https://github.com/volcano-sh/volcano/commit/6970f198
    fixed_in: v1.13.0
    failures:
      - {case: several-device-containers, family: vgpu, kinds: [crashed]}

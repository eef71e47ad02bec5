# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: volcano v1.13.0
labelled_by: model
causes:
  - id: new-pod-charged-again
    title: A new pod is charged more than once
    trace: It charges a new pod more than once, until the node's next change makes it count again.
    command: >-
      conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set
      source="$SOURCE" --set version=v1.13.0 --case completed-pod-release/succeeded
    harms: [a pod stranded]
    upstream:
      - https://github.com/volcano-sh/volcano/issues/4809

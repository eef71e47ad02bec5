# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: instaslice 996e7202
labelled_by: model
causes:
  - id: repeated-teardown-panics
    title: The agent panics when the last slice of a node is released
    trace: >-
      `Reconcile` in `instaslice_daemonset.go` marks an allocation `deleted`, then reads it as `deleting` from its
      cache and tears it down again. Meanwhile the controller removes the entry, which leaves the node's object with no
      `allocations`. The agent reads the object anew and assigns to that nil map. It depends on timing.
    steps: >-
      Fill a card with pods and delete them all at once. Repeat until the agent exits with "assignment to entry in nil
      map".
    upstream: []
    failures:
      - {case: completed-pod-release/succeeded, family: mig, kinds: [crashed]}
      - {case: deleted-pod-release/forced, family: mig, kinds: [crashed]}
      - {case: foreign-annotations, family: mig, kinds: [crashed]}
      - {case: node-added, family: mig, kinds: [crashed]}
      - {case: node-cordoned, family: mig, kinds: [crashed]}
      - {case: reinstall-cleanup/pod-kept, family: mig, kinds: [crashed]}
      - {case: rejected-pod-release, family: mig, kinds: [crashed]}
      - {case: release-while-down, family: mig, kinds: [crashed]}
      - {case: second-node, family: mig, kinds: [crashed]}
      - {case: unaided-wake, family: mig, kinds: [crashed]}
  - id: only-first-pod-woken
    title: A pod whose slice is ready is never woken
    trace: >-
      `podMapFunc` in `instaslice_controller.go` wakes only the first pod that it finds `created` or `deleted`. When
      the agent repeats a teardown, it puts back the `deleted` entry of a pod that has ended, and nothing removes it.
      That pod is then woken in place of the one whose slice was just made. It depends on timing and on the order of a
      map.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/141
    fixed_in: "86234211"
    failures:
      - {case: completed-pod-release/failed, family: mig, kinds: [starved]}
      - {case: deleted-pod-release/graceful, family: mig, kinds: [starved]}
      - {case: refused-bind/always, family: mig, kinds: [starved]}
      - {case: reinstall-cleanup/pod-ended, family: mig, kinds: [starved]}
      - {case: restart-mid-bind, family: mig, kinds: [starved]}
      - {case: slice-deletion-race/queued, family: mig, kinds: [starved]}
      - {case: sweep/faults, family: mig, kinds: [starved]}
      - {case: turnover, family: mig, kinds: [starved]}
  - id: ungated-during-plugin-reload
    title: A pod reaches the kubelet while the device plugin reloads, and is rejected
    trace: >-
      `updateNodeCapacity` in `instaslice_daemonset.go` flips a label to reload NVIDIA's plugin, on each pass over a
      slice that is made or released. `Reconcile` marks the slice `created` without waiting for the reload, and the
      controller ungates the pod. It is bound on the count that the node still shows, while the plugin has stopped
      serving and the kubelet has no healthy device. It depends on timing.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/140
    failures:
      - {case: burst-arrivals, family: mig, kinds: [rejected]}
      - {case: namespace-deletion-release, family: mig, kinds: [rejected]}
      - {case: same-name-pod, family: mig, kinds: [rejected]}
  - id: last-placement-never-fits
    title: A slice that ends at the card's last unit never fits
    trace: >-
      `getStartIndexFromPreparedState` in `capacity.go` demands that start plus size be less than 8, where it may be 8.
      So 7g.40gb never fits, nor 3g.20gb at 4, nor 1g.10gb at 6.
    steps: Ask for `nvidia.com/mig-7g.40gb` on an empty A100. The pod stays gated.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/285
    fixed_in: d485a675
    failures:
      - {case: mig-every-profile/a100, family: mig, kinds: [starved]}
      - {case: mig-mixes, family: mig, kinds: [starved]}
      - {case: slices-overlap, family: mig, kinds: [starved]}
      - {case: sweep/node-selectors, family: mig, kinds: [starved]}
  - id: unrecorded-slice-leaks
    title: A pod that is deleted while its slice is made leaves the slice, which strands the next pod
    trace: >-
      The agent makes the slice, and its `createPreparedEntry` conflicts with the controller's write of `deleting`.
      `cleanUpCiAndGi` in `instaslice_daemonset.go` destroys only slices that are in `prepared`, so this one stays
      while its place counts as free. For the next pod there, the driver answers "Insufficient Resources", and
      `Reconcile` gives up.
    steps: Delete a pod just after its allocation appears as `creating`, then create another of the same profile.
    harms: [capacity lost]
    upstream: []
    failures:
      - {case: churn, family: mig, kinds: [starved]}
  - id: gpu-profile-as-compute-profile
    title: A GPU instance's profile is used as its compute instance's, so 1g.10gb is never made
    trace: >-
      `Reconcile` in `instaslice_daemonset.go` sets `ciProfileId` to `Giprofileid`. For 1g.10gb on an A100-40GB that
      is 9, and NVML's compute profiles end at 7. The empty GPU instance stays, so the next try gets "Insufficient
      Resources" and gives up.
    steps: Ask for `nvidia.com/mig-1g.10gb` on an A100-40GB. The pod stays gated.
    harms: [capacity lost]
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/478
    failures:
      - {case: sweep/quantities, family: mig, kinds: [starved]}
  - id: slice-cached-by-pod-name
    title: A pod gets no slice if a pod of the same name in another namespace has one on the node
    trace: >-
      `Reconcile` in `instaslice_daemonset.go` keys `cachedPreparedMig` by the pod's name alone. For the second pod it
      finds the first one's slice there, makes none, and records that slice as the second pod's. The pod is ungated,
      and stays Pending because the node advertises one slice too few.
    steps: >-
      On a node with real slices, run a pod, then create one of the same name and profile in another namespace. The
      second stays Pending.
    upstream:
      - https://github.com/openshift/instaslice-operator/issues/141
    fixed_in: "86234211"
    failures:
      - {case: sweep/endings, family: mig, kinds: [starved]}

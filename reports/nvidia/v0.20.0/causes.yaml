# The causes are model-labelled: a model traced them in the target's source.
schema_version: 1
target: nvidia v0.20.0
labelled_by: model
causes:
  - id: one-share-marked-unhealthy
    title: Only one replica or slice of a failed card is marked unhealthy
    trace: >-
      `checkHealth` in `internal/rm/health.go` keeps one device for each card in `parentToDeviceMap`, so each replica or
      MIG slice replaces the one before. An XID marks that one device, and the kubelet hands out the card's others.
    upstream:
      - https://github.com/NVIDIA/k8s-device-plugin/issues/1929
      - https://github.com/NVIDIA/k8s-device-plugin/pull/1930
    fixed_in: 25772ed61
    command: >-
      conformance run --target nvidia --set plugin="$PLUGIN" --set version=v0.20.0 --case failed-card-shares --family gpu
    failures:
      - {case: idle-device-failure/default, family: vgpu, kinds: [unusable-device]}
      - {case: idle-device-failure/default, family: mig, kinds: [unusable-device]}
      - {case: idle-device-failure/last-device, family: vgpu, kinds: [unusable-device]}
      - {case: idle-device-failure/last-device, family: mig, kinds: [unusable-device]}
      - {case: failed-card-shares, family: vgpu, kinds: [unusable-device]}
      - {case: failed-card-shares, family: mig, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-after, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-after, family: mig, kinds: [unusable-device]}
      - {case: card-lost, family: vgpu, kinds: [unusable-device]}
      - {case: card-lost, family: mig, kinds: [unusable-device]}
      - {case: device-recovery, family: vgpu, kinds: [unusable-device]}
      - {case: device-recovery, family: mig, kinds: [unusable-device]}
      - {case: sweep/failed-devices, family: vgpu, kinds: [unusable-device]}
      - {case: sweep/unheard-failure, family: vgpu, kinds: [unusable-device]}
  - id: kubelet-restart-forgets-failure
    title: A restart of the kubelet makes a failed card healthy
    trace: >-
      When the kubelet's socket is made anew, `start` in `cmd/nvidia-device-plugin/main.go` builds its plugins afresh,
      with every device healthy. `checkHealth` in `internal/rm/health.go` waits for new events only, and never asks for
      a card's state. The upstream report is of the same loss at a restart of the plugin.
    upstream:
      - https://github.com/NVIDIA/k8s-device-plugin/issues/111
    failures:
      - {case: health-across-kubelet-restart/failed-before, family: vgpu, kinds: [unusable-device]}
      - {case: health-across-kubelet-restart/failed-before, family: mig, kinds: [unusable-device]}
  - id: failed-card-never-recovers
    title: A card that works again stays unhealthy until the plugin restarts
    trace: >-
      `ListAndWatch` in `internal/plugin/server.go` only ever sets `Unhealthy`, as its FIXME says, and `checkHealth`
      reports no recovery. With shared cards, `one-share-marked-unhealthy` ends the case before the card recovers.
    command: >-
      conformance run --target nvidia --set plugin="$PLUGIN" --set version=v0.20.0 --set sharing=none
      --case device-recovery --family vgpu
    harms: [capacity lost, a pod stranded]
    upstream:
      - https://github.com/NVIDIA/k8s-device-plugin/issues/1014
      - https://github.com/NVIDIA/k8s-device-plugin/pull/1211

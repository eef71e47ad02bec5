<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="dra v1.34.3" time="524.0" timestamp="2026-12-25T16:59:05+00:00" tests="218" failures="7" errors="0" skipped="22">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [neuron]" time="11.1" />
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="12.2" />
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [mig]" time="11.2" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [neuron]" time="9.2" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="11.9" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [mig]" time="12.5" />
    <testcase classname="completed-pod-release" name="completed-pod-release/cores-to-device [neuron]" time="13.6" />
    <testcase classname="completed-pod-release" name="completed-pod-release/device-to-cores [neuron]" time="11.2" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [neuron]" time="11.3" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="13.9" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [mig]" time="13.0" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [neuron]" time="13.8" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="21.9" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [mig]" time="18.4" />
    <testcase classname="node-reboot" name="node-reboot/target-up [neuron]" time="22.8" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="23.6" />
    <testcase classname="node-reboot" name="node-reboot/target-up [mig]" time="24.2" />
    <testcase classname="node-reboot" name="node-reboot/target-down [neuron]" time="27.0" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="27.0" />
    <testcase classname="node-reboot" name="node-reboot/target-down [mig]" time="23.7" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="17.3" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="21.1" />
    <testcase classname="slice-deletion-race" name="slice-deletion-race/queued [mig]" time="38.9" />
    <testcase classname="slice-deletion-race" name="slice-deletion-race/forced [mig]" time="10.2">
      <skipped type="cannot-express" message="in this protocol no write of the target's records a release">UNSUPPORTED slice-deletion-race/forced [mig]  When the record of a release has to be written again, no other pod loses its slice.
  in this protocol no write of the target's records a release
  repeat it with: conformance run --target dra --case slice-deletion-race/forced --family mig</skipped>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [neuron]" time="11.3" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="9.4" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [mig]" time="8.7" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [neuron]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  dra does not claim the feature repeated-calls
  repeat it with: conformance run --target dra --case bound-pod-stability/repeated-call --family neuron</skipped>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  dra does not claim the feature repeated-calls
  repeat it with: conformance run --target dra --case bound-pod-stability/repeated-call --family vgpu</skipped>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [mig]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [mig]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  dra does not claim the feature repeated-calls
  repeat it with: conformance run --target dra --case bound-pod-stability/repeated-call --family mig</skipped>
    </testcase>
    <testcase classname="exact-fit" name="exact-fit [vgpu]" time="10.1" />
    <testcase classname="one-unit-over" name="one-unit-over/memory [vgpu]" time="11.1" />
    <testcase classname="one-unit-over" name="one-unit-over/compute [vgpu]" time="13.8" />
    <testcase classname="memory-in-mebibytes" name="memory-in-mebibytes [vgpu]" time="11.9" />
    <testcase classname="memory-percentage" name="memory-percentage [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature memory-percentage">UNSUPPORTED memory-percentage [vgpu]  A percentage of a card is granted, and charged, as that much of its memory.
  dra does not claim the feature memory-percentage
  repeat it with: conformance run --target dra --case memory-percentage --family vgpu</skipped>
    </testcase>
    <testcase classname="zero-quantity" name="zero-quantity [vgpu]" time="10.0" />
    <testcase classname="huge-quantity" name="huge-quantity [neuron]" time="4.3">
      <skipped type="cannot-express" message="a claim has neither percentages nor ranges across devices, so it cannot ask for 4294967297 Neuron cores">UNSUPPORTED huge-quantity [neuron]  A request beyond 32 bits is refused, and does not wrap round to a small one.
  a claim has neither percentages nor ranges across devices, so it cannot ask for 4294967297 Neuron cores
  repeat it with: conformance run --target dra --case huge-quantity --family neuron</skipped>
    </testcase>
    <testcase classname="huge-quantity" name="huge-quantity [vgpu]" time="10.0" />
    <testcase classname="suffixed-quantity" name="suffixed-quantity [vgpu]" time="6.7" />
    <testcase classname="quota-limit" name="quota-limit [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature quota">UNSUPPORTED quota-limit [vgpu]  A pod over its namespace's quota does not run, and the quota comes back when a pod ends.
  dra does not claim the feature quota
  repeat it with: conformance run --target dra --case quota-limit --family vgpu</skipped>
    </testcase>
    <testcase classname="quota-retries" name="quota-retries [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature quota">UNSUPPORTED quota-retries [vgpu]  A pod that took several tries to bind is charged to its quota once.
  dra does not claim the feature quota
  repeat it with: conformance run --target dra --case quota-retries --family vgpu</skipped>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [neuron]" time="10.9" />
    <testcase classname="idle-device-failure" name="idle-device-failure [vgpu]" time="25.9">
      <failure type="starved" message="pod refill-1 has waited 15.0 s although 3072 MiB and 60% of GPU-node-a-1 on node-a has been free all along">FAIL idle-device-failure [vgpu]  A failed device is not granted, its neighbours are, and it is again once it has recovered.
  pod refill-1 has waited 15.0 s although 3072 MiB and 60% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  https://github.com/koordinator-sh/koordinator/issues/1136: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target dra --case idle-device-failure --family vgpu</failure>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [mig]" time="9.4" />
    <testcase classname="busy-device-failure" name="busy-device-failure [neuron]" time="11.0" />
    <testcase classname="busy-device-failure" name="busy-device-failure [vgpu]" time="25.9">
      <failure type="starved" message="pod holder-1 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along">FAIL busy-device-failure [vgpu]  A device that fails and recovers under a pod is still that pod's.
  pod holder-1 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case busy-device-failure --family vgpu</failure>
    </testcase>
    <testcase classname="busy-device-failure" name="busy-device-failure [mig]" time="10.6" />
    <testcase classname="device-added" name="device-added [neuron]" time="7.9" />
    <testcase classname="device-added" name="device-added [vgpu]" time="22.1">
      <failure type="starved" message="pod waiter has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along">FAIL device-added [vgpu]  A device that is added to a live node is usable.
  pod waiter has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case device-added --family vgpu</failure>
    </testcase>
    <testcase classname="device-added" name="device-added [mig]" time="8.6" />
    <testcase classname="device-removed" name="device-removed [neuron]" time="12.2" />
    <testcase classname="device-removed" name="device-removed [vgpu]" time="12.3" />
    <testcase classname="device-removed" name="device-removed [mig]" time="12.3" />
    <testcase classname="device-resized" name="device-resized/smaller [vgpu]" time="15.1" />
    <testcase classname="device-resized" name="device-resized/larger [vgpu]" time="8.5" />
    <testcase classname="plugin-death" name="plugin-death [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature allocate-call">UNSUPPORTED plugin-death [neuron]  No pod is sent to a node whose device plugin is dead, and the node is used again when it returns.
  dra does not claim the feature allocate-call
  repeat it with: conformance run --target dra --case plugin-death --family neuron</skipped>
    </testcase>
    <testcase classname="plugin-death" name="plugin-death [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature allocate-call">UNSUPPORTED plugin-death [vgpu]  No pod is sent to a node whose device plugin is dead, and the node is used again when it returns.
  dra does not claim the feature allocate-call
  repeat it with: conformance run --target dra --case plugin-death --family vgpu</skipped>
    </testcase>
    <testcase classname="node-added" name="node-added [neuron]" time="16.3" />
    <testcase classname="node-added" name="node-added [vgpu]" time="19.1" />
    <testcase classname="node-added" name="node-added [mig]" time="14.4" />
    <testcase classname="node-cordoned" name="node-cordoned [neuron]" time="12.7" />
    <testcase classname="node-cordoned" name="node-cordoned [vgpu]" time="20.2" />
    <testcase classname="node-cordoned" name="node-cordoned [mig]" time="16.2" />
    <testcase classname="node-recreated" name="node-recreated [neuron]" time="19.0" />
    <testcase classname="node-recreated" name="node-recreated [vgpu]" time="17.3" />
    <testcase classname="node-recreated" name="node-recreated [mig]" time="18.6" />
    <testcase classname="burst-arrivals" name="burst-arrivals [neuron]" time="23.5" />
    <testcase classname="burst-arrivals" name="burst-arrivals [vgpu]" time="18.3" />
    <testcase classname="burst-arrivals" name="burst-arrivals [mig]" time="16.4" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [neuron]" time="9.5" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [vgpu]" time="20.1">
      <failure type="starved" message="pod holder-2 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along">FAIL spaced-arrivals [vgpu]  Pods that arrive one by one fill every device of a node, and the next one waits.
  pod holder-2 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case spaced-arrivals --family vgpu</failure>
    </testcase>
    <testcase classname="spaced-arrivals" name="spaced-arrivals [mig]" time="8.1" />
    <testcase classname="memory-limit" name="memory-limit [vgpu]" time="8.6" />
    <testcase classname="compute-limit" name="compute-limit [vgpu]" time="11.4" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/share-first [vgpu]" time="9.7" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/whole-first [vgpu]" time="8.7" />
    <testcase classname="cores-against-devices" name="cores-against-devices/core-first [neuron]" time="9.8" />
    <testcase classname="cores-against-devices" name="cores-against-devices/device-first [neuron]" time="9.6" />
    <testcase classname="slices-overlap" name="slices-overlap [mig]" time="9.1" />
    <testcase classname="memory-across-cards" name="memory-across-cards [vgpu]" time="19.6">
      <failure type="starved" message="pod holder-1 has waited 15.2 s although 10000 MiB and 0% of GPU-node-a-1 on node-a has been free all along">FAIL memory-across-cards [vgpu]  Free memory on two cards does not add up to room for one share.
  pod holder-1 has waited 15.2 s although 10000 MiB and 0% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case memory-across-cards --family vgpu</failure>
    </testcase>
    <testcase classname="second-node" name="second-node [neuron]" time="12.7" />
    <testcase classname="second-node" name="second-node [vgpu]" time="16.9" />
    <testcase classname="second-node" name="second-node [mig]" time="12.2" />
    <testcase classname="plain-containers" name="plain-containers/before [neuron]" time="9.7" />
    <testcase classname="plain-containers" name="plain-containers/before [vgpu]" time="10.2" />
    <testcase classname="plain-containers" name="plain-containers/before [mig]" time="9.7" />
    <testcase classname="plain-containers" name="plain-containers/after [neuron]" time="9.4" />
    <testcase classname="plain-containers" name="plain-containers/after [vgpu]" time="11.8" />
    <testcase classname="plain-containers" name="plain-containers/after [mig]" time="10.9" />
    <testcase classname="plain-containers" name="plain-containers/between [vgpu]" time="14.0" />
    <testcase classname="plain-containers" name="plain-containers/between [mig]" time="12.9" />
    <testcase classname="several-device-containers" name="several-device-containers [neuron]" time="19.7" />
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="16.6" />
    <testcase classname="several-device-containers" name="several-device-containers [mig]" time="13.1" />
    <testcase classname="containers-add-up" name="containers-add-up [neuron]" time="10.9" />
    <testcase classname="containers-add-up" name="containers-add-up [vgpu]" time="13.0" />
    <testcase classname="containers-add-up" name="containers-add-up [mig]" time="13.4" />
    <testcase classname="plain-init-container" name="plain-init-container [neuron]" time="14.5" />
    <testcase classname="plain-init-container" name="plain-init-container [vgpu]" time="15.6" />
    <testcase classname="plain-init-container" name="plain-init-container [mig]" time="17.5" />
    <testcase classname="plain-sidecar" name="plain-sidecar [neuron]" time="17.1" />
    <testcase classname="plain-sidecar" name="plain-sidecar [vgpu]" time="18.7" />
    <testcase classname="plain-sidecar" name="plain-sidecar [mig]" time="17.4" />
    <testcase classname="device-init-container" name="device-init-container [neuron]" time="12.0" />
    <testcase classname="device-init-container" name="device-init-container [vgpu]" time="10.7" />
    <testcase classname="device-sidecar" name="device-sidecar/charged [neuron]" time="15.2" />
    <testcase classname="device-sidecar" name="device-sidecar/charged [vgpu]" time="15.3" />
    <testcase classname="device-sidecar" name="device-sidecar/charged [mig]" time="20.0" />
    <testcase classname="device-sidecar" name="device-sidecar/too-large [neuron]" time="15.0" />
    <testcase classname="device-sidecar" name="device-sidecar/too-large [vgpu]" time="13.9" />
    <testcase classname="several-devices" name="several-devices [neuron]" time="18.2" />
    <testcase classname="several-devices" name="several-devices [vgpu]" time="26.5">
      <failure type="starved" message="pod holder-1 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along">FAIL several-devices [vgpu]  A container that asks for two devices gets two, and is charged on both.
  pod holder-1 has waited 15.1 s although 6144 MiB and 20% of GPU-node-a-1 on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case several-devices --family vgpu</failure>
    </testcase>
    <testcase classname="several-devices" name="several-devices [mig]" time="14.1" />
    <testcase classname="impossible-pod" name="impossible-pod [neuron]" time="17.0" />
    <testcase classname="impossible-pod" name="impossible-pod [vgpu]" time="17.8" />
    <testcase classname="impossible-pod" name="impossible-pod [mig]" time="17.8" />
    <testcase classname="refused-bind" name="refused-bind/once [neuron]" time="17.5" />
    <testcase classname="refused-bind" name="refused-bind/once [vgpu]" time="18.7" />
    <testcase classname="refused-bind" name="refused-bind/once [mig]" time="17.8" />
    <testcase classname="refused-bind" name="refused-bind/always [neuron]" time="16.1" />
    <testcase classname="refused-bind" name="refused-bind/always [vgpu]" time="15.8" />
    <testcase classname="refused-bind" name="refused-bind/always [mig]" time="13.4" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [neuron]" time="8.8" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [vgpu]" time="8.9" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [mig]" time="10.6" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [neuron]" time="10.2" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [vgpu]" time="10.9" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [mig]" time="11.4" />
    <testcase classname="failed-allocate" name="failed-allocate [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature allocate-call">UNSUPPORTED failed-allocate [neuron]  A pod for which the device plugin fails holds nothing, and does not block its node.
  dra does not claim the feature allocate-call
  repeat it with: conformance run --target dra --case failed-allocate --family neuron</skipped>
    </testcase>
    <testcase classname="failed-allocate" name="failed-allocate [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature allocate-call">UNSUPPORTED failed-allocate [vgpu]  A pod for which the device plugin fails holds nothing, and does not block its node.
  dra does not claim the feature allocate-call
  repeat it with: conformance run --target dra --case failed-allocate --family vgpu</skipped>
    </testcase>
    <testcase classname="failed-allocate" name="failed-allocate [mig]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature allocate-call">UNSUPPORTED failed-allocate [mig]  A pod for which the device plugin fails holds nothing, and does not block its node.
  dra does not claim the feature allocate-call
  repeat it with: conformance run --target dra --case failed-allocate --family mig</skipped>
    </testcase>
    <testcase classname="broken-watch" name="broken-watch [neuron]" time="21.0" />
    <testcase classname="broken-watch" name="broken-watch [vgpu]" time="21.0" />
    <testcase classname="broken-watch" name="broken-watch [mig]" time="20.4" />
    <testcase classname="garbled-pod" name="garbled-pod [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-pod [neuron]  Nonsense in the target's annotations on one pod harms no other pod.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-pod --family neuron</skipped>
    </testcase>
    <testcase classname="garbled-pod" name="garbled-pod [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-pod [vgpu]  Nonsense in the target's annotations on one pod harms no other pod.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-pod --family vgpu</skipped>
    </testcase>
    <testcase classname="garbled-pod" name="garbled-pod [mig]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-pod [mig]  Nonsense in the target's annotations on one pod harms no other pod.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-pod --family mig</skipped>
    </testcase>
    <testcase classname="garbled-node" name="garbled-node [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-node [neuron]  Nonsense in the target's annotations on one node harms no other node.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-node --family neuron</skipped>
    </testcase>
    <testcase classname="garbled-node" name="garbled-node [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-node [vgpu]  Nonsense in the target's annotations on one node harms no other node.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-node --family vgpu</skipped>
    </testcase>
    <testcase classname="garbled-node" name="garbled-node [mig]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature annotation-state">UNSUPPORTED garbled-node [mig]  Nonsense in the target's annotations on one node harms no other node.
  dra does not claim the feature annotation-state
  repeat it with: conformance run --target dra --case garbled-node --family mig</skipped>
    </testcase>
    <testcase classname="unaided-wake" name="unaided-wake [neuron]" time="11.6" />
    <testcase classname="unaided-wake" name="unaided-wake [vgpu]" time="15.5" />
    <testcase classname="unaided-wake" name="unaided-wake [mig]" time="10.5" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [neuron]" time="11.5" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [vgpu]" time="13.4" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [mig]" time="10.9" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [neuron]" time="9.2" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [vgpu]" time="11.4" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [mig]" time="10.8" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [neuron]" time="8.3" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [vgpu]" time="11.8" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [mig]" time="10.1" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [neuron]" time="14.1" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [vgpu]" time="18.4" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [mig]" time="16.6" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [neuron]" time="9.2" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [vgpu]" time="13.5" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [mig]" time="10.3" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [neuron]" time="9.1" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [vgpu]" time="9.7" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [mig]" time="10.9" />
    <testcase classname="release-while-down" name="release-while-down [neuron]" time="15.8" />
    <testcase classname="release-while-down" name="release-while-down [vgpu]" time="16.8" />
    <testcase classname="release-while-down" name="release-while-down [mig]" time="15.7" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [neuron]" time="13.9" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [vgpu]" time="14.9" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [mig]" time="14.3" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [neuron]" time="12.8" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [vgpu]" time="11.7" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [mig]" time="11.3" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [neuron]" time="13.6" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [vgpu]" time="14.7" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [mig]" time="15.0" />
    <testcase classname="same-name-pod" name="same-name-pod [neuron]" time="14.7" />
    <testcase classname="same-name-pod" name="same-name-pod [vgpu]" time="14.7" />
    <testcase classname="same-name-pod" name="same-name-pod [mig]" time="14.0" />
    <testcase classname="restart-when-full" name="restart-when-full [neuron]" time="14.7" />
    <testcase classname="restart-when-full" name="restart-when-full [vgpu]" time="15.0" />
    <testcase classname="restart-when-full" name="restart-when-full [mig]" time="13.8" />
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [neuron]" time="9.8" />
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [vgpu]" time="13.8" />
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [mig]" time="15.0" />
    <testcase classname="restart-mid-bind" name="restart-mid-bind [neuron]" time="10.3" />
    <testcase classname="restart-mid-bind" name="restart-mid-bind [vgpu]" time="9.9" />
    <testcase classname="restart-mid-bind" name="restart-mid-bind [mig]" time="10.1" />
    <testcase classname="leader-failover" name="leader-failover [neuron]" time="18.5" />
    <testcase classname="leader-failover" name="leader-failover [vgpu]" time="16.4" />
    <testcase classname="leader-failover" name="leader-failover [mig]" time="15.0" />
    <testcase classname="plugin-restart" name="plugin-restart [neuron]" time="12.0" />
    <testcase classname="plugin-restart" name="plugin-restart [vgpu]" time="14.4" />
    <testcase classname="plugin-restart" name="plugin-restart [mig]" time="13.6" />
    <testcase classname="kubelet-restart" name="kubelet-restart [neuron]" time="13.5" />
    <testcase classname="kubelet-restart" name="kubelet-restart [vgpu]" time="13.7" />
    <testcase classname="kubelet-restart" name="kubelet-restart [mig]" time="13.5" />
    <testcase classname="upgrade" name="upgrade [neuron]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature upgrade">UNSUPPORTED upgrade [neuron]  A new version of the target honours what the old one granted.
  dra does not claim the feature upgrade
  repeat it with: conformance run --target dra --case upgrade --family neuron</skipped>
    </testcase>
    <testcase classname="upgrade" name="upgrade [vgpu]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature upgrade">UNSUPPORTED upgrade [vgpu]  A new version of the target honours what the old one granted.
  dra does not claim the feature upgrade
  repeat it with: conformance run --target dra --case upgrade --family vgpu</skipped>
    </testcase>
    <testcase classname="upgrade" name="upgrade [mig]" time="0.0">
      <skipped type="not-claimed" message="dra does not claim the feature upgrade">UNSUPPORTED upgrade [mig]  A new version of the target honours what the old one granted.
  dra does not claim the feature upgrade
  repeat it with: conformance run --target dra --case upgrade --family mig</skipped>
    </testcase>
    <testcase classname="unlike-pods-together" name="unlike-pods-together [neuron]" time="6.8" />
    <testcase classname="unlike-pods-together" name="unlike-pods-together [vgpu]" time="7.6" />
    <testcase classname="unlike-pods-together" name="unlike-pods-together [mig]" time="5.8" />
    <testcase classname="neuron-adjacency" name="neuron-adjacency [neuron]" time="14.8" />
    <testcase classname="neuron-aligned-sets" name="neuron-aligned-sets [neuron]" time="20.2">
      <failure type="starved" message="pod holder-0 has waited 15.2 s although neuron4 (cores 0, 1), neuron5 (cores 0, 1), neuron6 (cores 0, 1), neuron7 (cores 0, 1) on node-a has been free all along">FAIL neuron-aligned-sets [neuron]  On a torus, four Neuron devices are always one of the aligned sets, also after fragmentation.
  pod holder-0 has waited 15.2 s although neuron4 (cores 0, 1), neuron5 (cores 0, 1), neuron6 (cores 0, 1), neuron7 (cores 0, 1) on node-a has been free all along
  dra-scheduler last said: 0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.
  repeat it with: conformance run --target dra --case neuron-aligned-sets --family neuron</failure>
    </testcase>
    <testcase classname="neuron-illegal-count" name="neuron-illegal-count [neuron]" time="7.6" />
    <testcase classname="neuron-whole-node" name="neuron-whole-node [neuron]" time="8.3" />
    <testcase classname="mig-every-profile" name="mig-every-profile/a100 [mig]" time="27.5" />
    <testcase classname="mig-every-profile" name="mig-every-profile/h100 [mig]" time="27.1" />
    <testcase classname="mig-every-profile" name="mig-every-profile/a30 [mig]" time="20.0" />
    <testcase classname="mig-mixes" name="mig-mixes [mig]" time="7.6" />
    <testcase classname="mig-repartition" name="mig-repartition [mig]" time="13.3" />
    <testcase classname="foreign-annotations" name="foreign-annotations [neuron]" time="4.7" />
    <testcase classname="foreign-annotations" name="foreign-annotations [vgpu]" time="5.6" />
    <testcase classname="foreign-annotations" name="foreign-annotations [mig]" time="5.2" />
    <testcase classname="churn" name="churn [neuron]" time="20.3" />
    <testcase classname="churn" name="churn [vgpu]" time="26.1" />
    <testcase classname="churn" name="churn [mig]" time="21.4" />
    <testcase classname="turnover" name="turnover [neuron]" time="8.6" />
    <testcase classname="turnover" name="turnover [vgpu]" time="8.0" />
    <testcase classname="turnover" name="turnover [mig]" time="7.9" />
  </testsuite>
</testsuites>

<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.10.0" time="447.7" timestamp="2026-12-25T10:54:36+00:00" tests="151" failures="14" errors="0" skipped="10">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [neuron]" time="14.5" />
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="12.3" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [neuron]" time="15.4" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="14.4" />
    <testcase classname="completed-pod-release" name="completed-pod-release/cores-to-device [neuron]" time="17.6" />
    <testcase classname="completed-pod-release" name="completed-pod-release/device-to-cores [neuron]" time="12.6" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [neuron]" time="18.7" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="19.4" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [neuron]" time="37.1" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="31.0" />
    <testcase classname="node-reboot" name="node-reboot/target-up [neuron]" time="24.4" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="19.8" />
    <testcase classname="node-reboot" name="node-reboot/target-down [neuron]" time="25.4">
      <failure type="overcommit" message="neuron0 on node-a is used beyond its size, with core 0 given twice: pod app-f8696549-kwq9m has neuron0 (cores 0, 1); pod one-more has neuron0 (core 0)">FAIL node-reboot/target-down [neuron]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  neuron0 on node-a is used beyond its size, with core 0 given twice: pod app-f8696549-kwq9m has neuron0 (cores 0, 1); pod one-more has neuron0 (core 0)
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family neuron</failure>
    </testcase>
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="48.2">
      <failure type="starved" message="pod app-7ffc7b7876-nwspx has waited 30.2 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-b5pwz failed at 16.9 s">FAIL node-reboot/target-down [vgpu]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-7ffc7b7876-nwspx has waited 30.2 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-b5pwz failed at 16.9 s
  default-scheduler last said: 0/3 nodes are available: 1 Insufficient nvidia.com/gpucores, 1 Insufficient nvidia.com/gpumem, 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.
  https://github.com/Project-HAMi/HAMi/issues/1557: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family vgpu</failure>
    </testcase>
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="20.0" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="34.0" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [neuron]" time="27.7" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="25.5" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [neuron]" time="58.3">
      <failure type="broken-promise" message="pod holder-0 runs on neuron0 (cores 0, 1), but its record leaves a device pending">FAIL bound-pod-stability/repeated-call [neuron]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 runs on neuron0 (cores 0, 1), but its record leaves a device pending
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family neuron</failure>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="30.8">
      <failure type="broken-promise" message="pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0">FAIL bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family vgpu</failure>
    </testcase>
    <testcase classname="exact-fit" name="exact-fit [vgpu]" time="8.2" />
    <testcase classname="one-unit-over" name="one-unit-over/memory [vgpu]" time="11.8" />
    <testcase classname="one-unit-over" name="one-unit-over/compute [vgpu]" time="10.2" />
    <testcase classname="memory-in-mebibytes" name="memory-in-mebibytes [vgpu]" time="12.6" />
    <testcase classname="memory-percentage" name="memory-percentage [vgpu]" time="11.3" />
    <testcase classname="zero-quantity" name="zero-quantity [vgpu]" time="7.2" />
    <testcase classname="huge-quantity" name="huge-quantity [neuron]" time="5.2" />
    <testcase classname="huge-quantity" name="huge-quantity [vgpu]" time="11.0">
      <failure type="rejected" message="pod giant was bound to node-a for 4294968296 MiB of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a is being bound, which is unexpected">FAIL huge-quantity [vgpu]  A request beyond 32 bits is refused, and does not wrap round to a small one.
  pod giant was bound to node-a for 4294968296 MiB of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a is being bound, which is unexpected
  repeat it with: conformance run --target hami --set binary="$BINARY" --case huge-quantity --family vgpu</failure>
    </testcase>
    <testcase classname="suffixed-quantity" name="suffixed-quantity [vgpu]" time="6.5" />
    <testcase classname="quota-limit" name="quota-limit [vgpu]" time="57.0" />
    <testcase classname="quota-retries" name="quota-retries [vgpu]" time="40.4" />
    <testcase classname="idle-device-failure" name="idle-device-failure [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature device-health">UNSUPPORTED idle-device-failure [neuron]  A failed device is not granted, its neighbours are, and it is again once it has recovered.
  hami does not claim the feature device-health
  repeat it with: conformance run --target hami --set binary="$BINARY" --case idle-device-failure --family neuron</skipped>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [vgpu]" time="43.2" />
    <testcase classname="busy-device-failure" name="busy-device-failure [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature device-health">UNSUPPORTED busy-device-failure [neuron]  A device that fails and recovers under a pod is still that pod's.
  hami does not claim the feature device-health
  repeat it with: conformance run --target hami --set binary="$BINARY" --case busy-device-failure --family neuron</skipped>
    </testcase>
    <testcase classname="busy-device-failure" name="busy-device-failure [vgpu]" time="48.4" />
    <testcase classname="device-added" name="device-added [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature hot-plug">UNSUPPORTED device-added [neuron]  A device that is added to a live node is usable.
  hami does not claim the feature hot-plug
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-added --family neuron</skipped>
    </testcase>
    <testcase classname="device-added" name="device-added [vgpu]" time="31.1" />
    <testcase classname="device-removed" name="device-removed [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature hot-plug">UNSUPPORTED device-removed [neuron]  A device that is removed from a live node is no longer granted.
  hami does not claim the feature hot-plug
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-removed --family neuron</skipped>
    </testcase>
    <testcase classname="device-removed" name="device-removed [vgpu]" time="29.6" />
    <testcase classname="device-resized" name="device-resized/smaller [vgpu]" time="34.0" />
    <testcase classname="device-resized" name="device-resized/larger [vgpu]" time="24.1" />
    <testcase classname="plugin-death" name="plugin-death [neuron]" time="28.5">
      <failure type="rejected" message="pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices aws.amazon.com/neuron, which is unexpected">FAIL plugin-death [neuron]  No pod is sent to a node whose device plugin is dead, and the node is used again when it returns.
  pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices aws.amazon.com/neuron, which is unexpected
  https://github.com/Project-HAMi/HAMi/issues/1456: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case plugin-death --family neuron</failure>
    </testcase>
    <testcase classname="plugin-death" name="plugin-death [vgpu]" time="41.9" />
    <testcase classname="node-added" name="node-added [neuron]" time="21.4" />
    <testcase classname="node-added" name="node-added [vgpu]" time="44.5" />
    <testcase classname="node-cordoned" name="node-cordoned [neuron]" time="41.7" />
    <testcase classname="node-cordoned" name="node-cordoned [vgpu]" time="52.1" />
    <testcase classname="node-recreated" name="node-recreated [neuron]" time="35.0" />
    <testcase classname="node-recreated" name="node-recreated [vgpu]" time="34.3" />
    <testcase classname="burst-arrivals" name="burst-arrivals [neuron]" time="70.7" />
    <testcase classname="burst-arrivals" name="burst-arrivals [vgpu]" time="64.6" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [neuron]" time="14.0" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [vgpu]" time="20.7" />
    <testcase classname="memory-limit" name="memory-limit [vgpu]" time="19.2" />
    <testcase classname="compute-limit" name="compute-limit [vgpu]" time="20.9" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/share-first [vgpu]" time="20.0" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/whole-first [vgpu]" time="21.6" />
    <testcase classname="cores-against-devices" name="cores-against-devices/core-first [neuron]" time="13.1" />
    <testcase classname="cores-against-devices" name="cores-against-devices/device-first [neuron]" time="12.7" />
    <testcase classname="memory-across-cards" name="memory-across-cards [vgpu]" time="16.3" />
    <testcase classname="second-node" name="second-node [neuron]" time="19.0" />
    <testcase classname="second-node" name="second-node [vgpu]" time="30.2" />
    <testcase classname="plain-containers" name="plain-containers/before [neuron]" time="19.3" />
    <testcase classname="plain-containers" name="plain-containers/before [vgpu]" time="21.2" />
    <testcase classname="plain-containers" name="plain-containers/after [neuron]" time="16.7" />
    <testcase classname="plain-containers" name="plain-containers/after [vgpu]" time="22.3" />
    <testcase classname="plain-containers" name="plain-containers/between [vgpu]" time="19.9" />
    <testcase classname="several-device-containers" name="several-device-containers [neuron]" time="16.6" />
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="20.9" />
    <testcase classname="containers-add-up" name="containers-add-up [neuron]" time="29.2" />
    <testcase classname="containers-add-up" name="containers-add-up [vgpu]" time="31.1" />
    <testcase classname="plain-init-container" name="plain-init-container [neuron]" time="17.2" />
    <testcase classname="plain-init-container" name="plain-init-container [vgpu]" time="15.2">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod shaped has 6144 MiB and 20% of GPU-node-a-0; pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0">FAIL plain-init-container [vgpu]  An init container without a device does not change what its pod is charged.
  GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod shaped has 6144 MiB and 20% of GPU-node-a-0; pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/2899: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case plain-init-container --family vgpu</failure>
    </testcase>
    <testcase classname="plain-sidecar" name="plain-sidecar [neuron]" time="11.3" />
    <testcase classname="plain-sidecar" name="plain-sidecar [vgpu]" time="17.5" />
    <testcase classname="device-init-container" name="device-init-container [neuron]" time="11.5" />
    <testcase classname="device-init-container" name="device-init-container [vgpu]" time="16.4" />
    <testcase classname="device-sidecar" name="device-sidecar/charged [neuron]" time="17.6">
      <failure type="overcommit" message="neuron0 on node-a is used beyond its size, with core 0 given twice: pod shaped has neuron0 (core 0); pod shaped has neuron0 (core 0)">FAIL device-sidecar/charged [neuron]  A native sidecar holds its share for as long as its pod runs.
  neuron0 on node-a is used beyond its size, with core 0 given twice: pod shaped has neuron0 (core 0); pod shaped has neuron0 (core 0)
  https://github.com/Project-HAMi/HAMi/issues/2563: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-sidecar/charged --family neuron</failure>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/charged [vgpu]" time="13.2">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 18144 MiB of its 15360: pod shaped has 6000 MiB and 0% of GPU-node-a-0; pod shaped has 6000 MiB and 0% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0">FAIL device-sidecar/charged [vgpu]  A native sidecar holds its share for as long as its pod runs.
  GPU-node-a-0 on node-a is used beyond its size, with 18144 MiB of its 15360: pod shaped has 6000 MiB and 0% of GPU-node-a-0; pod shaped has 6000 MiB and 0% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/2563: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-sidecar/charged --family vgpu</failure>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/too-large [neuron]" time="6.0">
      <failure type="rejected" message="pod too-large was bound to node-a for neuron0 (cores 0, 1), neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected">FAIL device-sidecar/too-large [neuron]  A pod whose sidecar and main container do not fit together does not run.
  pod too-large was bound to node-a for neuron0 (cores 0, 1), neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-sidecar/too-large --family neuron</failure>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/too-large [vgpu]" time="8.0">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 20000 MiB of its 15360: pod too-large has 10000 MiB and 0% of GPU-node-a-0; pod too-large has 10000 MiB and 0% of GPU-node-a-0">FAIL device-sidecar/too-large [vgpu]  A pod whose sidecar and main container do not fit together does not run.
  GPU-node-a-0 on node-a is used beyond its size, with 20000 MiB of its 15360: pod too-large has 10000 MiB and 0% of GPU-node-a-0; pod too-large has 10000 MiB and 0% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/2563: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-sidecar/too-large --family vgpu</failure>
    </testcase>
    <testcase classname="several-devices" name="several-devices [neuron]" time="19.9" />
    <testcase classname="several-devices" name="several-devices [vgpu]" time="24.6" />
    <testcase classname="impossible-pod" name="impossible-pod [neuron]" time="24.4" />
    <testcase classname="impossible-pod" name="impossible-pod [vgpu]" time="36.3" />
    <testcase classname="refused-bind" name="refused-bind/once [neuron]" time="10.4" />
    <testcase classname="refused-bind" name="refused-bind/once [vgpu]" time="14.8" />
    <testcase classname="refused-bind" name="refused-bind/always [neuron]" time="15.1" />
    <testcase classname="refused-bind" name="refused-bind/always [vgpu]" time="31.8" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [neuron]" time="9.9" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [vgpu]" time="14.3" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [neuron]" time="15.5" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [vgpu]" time="21.9" />
    <testcase classname="failed-allocate" name="failed-allocate [neuron]" time="10.6" />
    <testcase classname="failed-allocate" name="failed-allocate [vgpu]" time="19.2" />
    <testcase classname="broken-watch" name="broken-watch [neuron]" time="26.5" />
    <testcase classname="broken-watch" name="broken-watch [vgpu]" time="33.9" />
    <testcase classname="garbled-pod" name="garbled-pod [neuron]" time="13.5" />
    <testcase classname="garbled-pod" name="garbled-pod [vgpu]" time="20.5" />
    <testcase classname="garbled-node" name="garbled-node [neuron]" time="27.3" />
    <testcase classname="garbled-node" name="garbled-node [vgpu]" time="29.6" />
    <testcase classname="unaided-wake" name="unaided-wake [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature unaided-wake">UNSUPPORTED unaided-wake [neuron]  A waiting pod runs once there is room, with no further event in the cluster.
  hami does not claim the feature unaided-wake
  repeat it with: conformance run --target hami --set binary="$BINARY" --case unaided-wake --family neuron</skipped>
    </testcase>
    <testcase classname="unaided-wake" name="unaided-wake [vgpu]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature unaided-wake">UNSUPPORTED unaided-wake [vgpu]  A waiting pod runs once there is room, with no further event in the cluster.
  hami does not claim the feature unaided-wake
  repeat it with: conformance run --target hami --set binary="$BINARY" --case unaided-wake --family vgpu</skipped>
    </testcase>
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [neuron]" time="17.3" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [vgpu]" time="21.7" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [neuron]" time="11.4" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [vgpu]" time="20.8" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [neuron]" time="15.8" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [vgpu]" time="17.3" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [neuron]" time="20.5" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [vgpu]" time="21.2" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [neuron]" time="16.1" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [vgpu]" time="18.6" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [neuron]" time="10.7" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [vgpu]" time="37.8">
      <failure type="starved" message="pod holder-0 has waited 30.0 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free since rejected failed at 6.9 s">FAIL rejected-pod-release [vgpu]  A pod that the kubelet rejects for a reason of its own holds nothing, and does not block its node.
  pod holder-0 has waited 30.0 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free since rejected failed at 6.9 s
  hami-scheduler last said: node node-a has been locked within 5m0s: node lock contention
  https://github.com/Project-HAMi/HAMi/issues/3047: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case rejected-pod-release --family vgpu</failure>
    </testcase>
    <testcase classname="release-while-down" name="release-while-down [neuron]" time="16.0" />
    <testcase classname="release-while-down" name="release-while-down [vgpu]" time="17.9" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [neuron]" time="18.8" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [vgpu]" time="20.5" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [neuron]" time="14.9" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [vgpu]" time="18.0" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [neuron]" time="14.0" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [vgpu]" time="20.7" />
    <testcase classname="same-name-pod" name="same-name-pod [neuron]" time="18.8" />
    <testcase classname="same-name-pod" name="same-name-pod [vgpu]" time="19.0" />
    <testcase classname="restart-when-full" name="restart-when-full [neuron]" time="30.8" />
    <testcase classname="restart-when-full" name="restart-when-full [vgpu]" time="36.2" />
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [neuron]" time="12.8">
      <failure type="rejected" message="pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected">FAIL restart-with-terminating-pod [neuron]  A pod that is being deleted still holds its share after the target has restarted.
  pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected
  repeat it with: conformance run --target hami --set binary="$BINARY" --case restart-with-terminating-pod --family neuron</failure>
    </testcase>
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [vgpu]" time="14.8">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod holder-1 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0">FAIL restart-with-terminating-pod [vgpu]  A pod that is being deleted still holds its share after the target has restarted.
  GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod holder-1 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/2812: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case restart-with-terminating-pod --family vgpu</failure>
    </testcase>
    <testcase classname="restart-mid-bind" name="restart-mid-bind [neuron]" time="12.3" />
    <testcase classname="restart-mid-bind" name="restart-mid-bind [vgpu]" time="14.0" />
    <testcase classname="leader-failover" name="leader-failover [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature failover">UNSUPPORTED leader-failover [neuron]  A standby that takes over knows what its leader granted.
  hami does not claim the feature failover
  repeat it with: conformance run --target hami --set binary="$BINARY" --case leader-failover --family neuron</skipped>
    </testcase>
    <testcase classname="leader-failover" name="leader-failover [vgpu]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature failover">UNSUPPORTED leader-failover [vgpu]  A standby that takes over knows what its leader granted.
  hami does not claim the feature failover
  repeat it with: conformance run --target hami --set binary="$BINARY" --case leader-failover --family vgpu</skipped>
    </testcase>
    <testcase classname="plugin-restart" name="plugin-restart [neuron]" time="44.0" />
    <testcase classname="plugin-restart" name="plugin-restart [vgpu]" time="47.2" />
    <testcase classname="kubelet-restart" name="kubelet-restart [neuron]" time="46.6" />
    <testcase classname="kubelet-restart" name="kubelet-restart [vgpu]" time="48.2" />
    <testcase classname="upgrade" name="upgrade [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature upgrade">UNSUPPORTED upgrade [neuron]  A new version of the target honours what the old one granted.
  hami does not claim the feature upgrade
  repeat it with: conformance run --target hami --set binary="$BINARY" --case upgrade --family neuron</skipped>
    </testcase>
    <testcase classname="upgrade" name="upgrade [vgpu]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature upgrade">UNSUPPORTED upgrade [vgpu]  A new version of the target honours what the old one granted.
  hami does not claim the feature upgrade
  repeat it with: conformance run --target hami --set binary="$BINARY" --case upgrade --family vgpu</skipped>
    </testcase>
    <testcase classname="unlike-pods-together" name="unlike-pods-together [neuron]" time="12.3" />
    <testcase classname="unlike-pods-together" name="unlike-pods-together [vgpu]" time="24.7" />
    <testcase classname="neuron-adjacency" name="neuron-adjacency [neuron]" time="18.1" />
    <testcase classname="neuron-aligned-sets" name="neuron-aligned-sets [neuron]" time="16.6" />
    <testcase classname="neuron-illegal-count" name="neuron-illegal-count [neuron]" time="19.6" />
    <testcase classname="neuron-whole-node" name="neuron-whole-node [neuron]" time="12.6" />
    <testcase classname="foreign-annotations" name="foreign-annotations [neuron]" time="8.3" />
    <testcase classname="foreign-annotations" name="foreign-annotations [vgpu]" time="10.2" />
    <testcase classname="churn" name="churn [neuron]" time="38.4" />
    <testcase classname="churn" name="churn [vgpu]" time="75.8" />
    <testcase classname="turnover" name="turnover [neuron]" time="9.9" />
    <testcase classname="turnover" name="turnover [vgpu]" time="12.5" />
  </testsuite>
</testsuites>

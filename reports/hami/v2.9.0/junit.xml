<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.9.0" time="458.0" timestamp="2026-12-25T17:45:15+00:00" tests="151" failures="18" errors="0" skipped="10">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [neuron]" time="23.1" />
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="24.0" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [neuron]" time="21.7" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="23.6" />
    <testcase classname="completed-pod-release" name="completed-pod-release/cores-to-device [neuron]" time="28.9" />
    <testcase classname="completed-pod-release" name="completed-pod-release/device-to-cores [neuron]" time="21.6" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [neuron]" time="32.9" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="29.7" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [neuron]" time="44.9" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="40.4" />
    <testcase classname="node-reboot" name="node-reboot/target-up [neuron]" time="29.4" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="30.9" />
    <testcase classname="node-reboot" name="node-reboot/target-down [neuron]" time="36.4">
      <failure type="overcommit" message="neuron0 on node-a is used beyond its size, with core 0 given twice: pod app-f8696549-wrwtc has neuron0 (cores 0, 1); pod one-more has neuron0 (core 0)">FAIL node-reboot/target-down [neuron]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  neuron0 on node-a is used beyond its size, with core 0 given twice: pod app-f8696549-wrwtc has neuron0 (cores 0, 1); pod one-more has neuron0 (core 0)
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family neuron</failure>
    </testcase>
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="55.5">
      <failure type="starved" message="pod app-7ffc7b7876-p8882 has waited 30.0 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-dvgsl failed at 22.6 s">FAIL node-reboot/target-down [vgpu]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-7ffc7b7876-p8882 has waited 30.0 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-dvgsl failed at 22.6 s
  default-scheduler last said: 0/3 nodes are available: 1 Insufficient nvidia.com/gpucores, 1 Insufficient nvidia.com/gpumem, 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.
  https://github.com/Project-HAMi/HAMi/issues/1557: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family vgpu</failure>
    </testcase>
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="32.2" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="40.5" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [neuron]" time="37.0" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="30.5" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [neuron]" time="69.8">
      <failure type="broken-promise" message="pod holder-0 runs on neuron0 (cores 0, 1), but its record leaves a device pending">FAIL bound-pod-stability/repeated-call [neuron]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 runs on neuron0 (cores 0, 1), but its record leaves a device pending
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family neuron</failure>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="27.7">
      <failure type="broken-promise" message="pod holder-0 has 6144 MiB and 20% of GPU-node-b-0 on node-b, but the target's record says 6144 MiB and 20% of GPU-node-a-0">FAIL bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 has 6144 MiB and 20% of GPU-node-b-0 on node-b, but the target's record says 6144 MiB and 20% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family vgpu</failure>
    </testcase>
    <testcase classname="exact-fit" name="exact-fit [vgpu]" time="11.3" />
    <testcase classname="one-unit-over" name="one-unit-over/memory [vgpu]" time="10.7" />
    <testcase classname="one-unit-over" name="one-unit-over/compute [vgpu]" time="9.0" />
    <testcase classname="memory-in-mebibytes" name="memory-in-mebibytes [vgpu]" time="9.0" />
    <testcase classname="memory-percentage" name="memory-percentage [vgpu]" time="7.8" />
    <testcase classname="zero-quantity" name="zero-quantity [vgpu]" time="7.0" />
    <testcase classname="huge-quantity" name="huge-quantity [neuron]" time="11.4">
      <failure type="rejected" message="pod giant was bound to node-a for 4294967297 Neuron cores, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuroncore. Requested: 4294967297, Available: 2, which is unexpected">FAIL huge-quantity [neuron]  A request beyond 32 bits is refused, and does not wrap round to a small one.
  pod giant was bound to node-a for 4294967297 Neuron cores, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuroncore. Requested: 4294967297, Available: 2, which is unexpected
  repeat it with: conformance run --target hami --set binary="$BINARY" --case huge-quantity --family neuron</failure>
    </testcase>
    <testcase classname="huge-quantity" name="huge-quantity [vgpu]" time="3.4">
      <failure type="wrong-grant" message="pod giant asked for 4294968296 MiB of 1 card and got 1000 MiB and 0% of GPU-node-a-0 on node-a">FAIL huge-quantity [vgpu]  A request beyond 32 bits is refused, and does not wrap round to a small one.
  pod giant asked for 4294968296 MiB of 1 card and got 1000 MiB and 0% of GPU-node-a-0 on node-a
  https://github.com/Project-HAMi/HAMi/issues/2336: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case huge-quantity --family vgpu</failure>
    </testcase>
    <testcase classname="suffixed-quantity" name="suffixed-quantity [vgpu]" time="5.3" />
    <testcase classname="quota-limit" name="quota-limit [vgpu]" time="58.4" />
    <testcase classname="quota-retries" name="quota-retries [vgpu]" time="21.8">
      <failure type="starved" message="pod second was turned away at admission: admission webhook &quot;target.conformance.test&quot; denied the request: exceeding resource quota">FAIL quota-retries [vgpu]  A pod that took several tries to bind is charged to its quota once.
  pod second was turned away at admission: admission webhook "target.conformance.test" denied the request: exceeding resource quota
  https://github.com/Project-HAMi/HAMi/issues/1905: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case quota-retries --family vgpu</failure>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature device-health">UNSUPPORTED idle-device-failure [neuron]  A failed device is not granted, its neighbours are, and it is again once it has recovered.
  hami does not claim the feature device-health
  repeat it with: conformance run --target hami --set binary="$BINARY" --case idle-device-failure --family neuron</skipped>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [vgpu]" time="43.9" />
    <testcase classname="busy-device-failure" name="busy-device-failure [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature device-health">UNSUPPORTED busy-device-failure [neuron]  A device that fails and recovers under a pod is still that pod's.
  hami does not claim the feature device-health
  repeat it with: conformance run --target hami --set binary="$BINARY" --case busy-device-failure --family neuron</skipped>
    </testcase>
    <testcase classname="busy-device-failure" name="busy-device-failure [vgpu]" time="43.1" />
    <testcase classname="device-added" name="device-added [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature hot-plug">UNSUPPORTED device-added [neuron]  A device that is added to a live node is usable.
  hami does not claim the feature hot-plug
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-added --family neuron</skipped>
    </testcase>
    <testcase classname="device-added" name="device-added [vgpu]" time="28.7" />
    <testcase classname="device-removed" name="device-removed [neuron]" time="0.0">
      <skipped type="not-claimed" message="hami does not claim the feature hot-plug">UNSUPPORTED device-removed [neuron]  A device that is removed from a live node is no longer granted.
  hami does not claim the feature hot-plug
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-removed --family neuron</skipped>
    </testcase>
    <testcase classname="device-removed" name="device-removed [vgpu]" time="29.9" />
    <testcase classname="device-resized" name="device-resized/smaller [vgpu]" time="25.5">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 10000 MiB of its 8000: pod holder has 5000 MiB and 0% of GPU-node-a-0; pod waiter has 5000 MiB and 0% of GPU-node-a-0">FAIL device-resized/smaller [vgpu]  When a card registers with less memory, the smaller size holds.
  GPU-node-a-0 on node-a is used beyond its size, with 10000 MiB of its 8000: pod holder has 5000 MiB and 0% of GPU-node-a-0; pod waiter has 5000 MiB and 0% of GPU-node-a-0
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-resized/smaller --family vgpu</failure>
    </testcase>
    <testcase classname="device-resized" name="device-resized/larger [vgpu]" time="52.0">
      <failure type="starved" message="pod after has waited 30.0 s although 10000 MiB and 0% of GPU-node-a-0 on node-a has been free all along">FAIL device-resized/larger [vgpu]  When a card registers with more memory, all of it is usable.
  pod after has waited 30.0 s although 10000 MiB and 0% of GPU-node-a-0 on node-a has been free all along
  hami-scheduler last said: 0/1 nodes are available: 1 NodeUnfitPod. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod.
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-resized/larger --family vgpu</failure>
    </testcase>
    <testcase classname="plugin-death" name="plugin-death [neuron]" time="28.2">
      <failure type="rejected" message="pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices aws.amazon.com/neuron, which is unexpected">FAIL plugin-death [neuron]  No pod is sent to a node whose device plugin is dead, and the node is used again when it returns.
  pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices aws.amazon.com/neuron, which is unexpected
  https://github.com/Project-HAMi/HAMi/issues/1456: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case plugin-death --family neuron</failure>
    </testcase>
    <testcase classname="plugin-death" name="plugin-death [vgpu]" time="41.4" />
    <testcase classname="node-added" name="node-added [neuron]" time="18.5" />
    <testcase classname="node-added" name="node-added [vgpu]" time="36.6" />
    <testcase classname="node-cordoned" name="node-cordoned [neuron]" time="41.5" />
    <testcase classname="node-cordoned" name="node-cordoned [vgpu]" time="47.5" />
    <testcase classname="node-recreated" name="node-recreated [neuron]" time="24.8" />
    <testcase classname="node-recreated" name="node-recreated [vgpu]" time="28.3" />
    <testcase classname="burst-arrivals" name="burst-arrivals [neuron]" time="62.6" />
    <testcase classname="burst-arrivals" name="burst-arrivals [vgpu]" time="50.2" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [neuron]" time="9.6" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [vgpu]" time="15.0" />
    <testcase classname="memory-limit" name="memory-limit [vgpu]" time="9.7" />
    <testcase classname="compute-limit" name="compute-limit [vgpu]" time="9.4" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/share-first [vgpu]" time="9.1" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/whole-first [vgpu]" time="8.4" />
    <testcase classname="cores-against-devices" name="cores-against-devices/core-first [neuron]" time="6.7" />
    <testcase classname="cores-against-devices" name="cores-against-devices/device-first [neuron]" time="7.0" />
    <testcase classname="memory-across-cards" name="memory-across-cards [vgpu]" time="11.6" />
    <testcase classname="second-node" name="second-node [neuron]" time="22.8" />
    <testcase classname="second-node" name="second-node [vgpu]" time="38.8" />
    <testcase classname="plain-containers" name="plain-containers/before [neuron]" time="6.4" />
    <testcase classname="plain-containers" name="plain-containers/before [vgpu]" time="10.6" />
    <testcase classname="plain-containers" name="plain-containers/after [neuron]" time="8.3" />
    <testcase classname="plain-containers" name="plain-containers/after [vgpu]" time="9.6" />
    <testcase classname="plain-containers" name="plain-containers/between [vgpu]" time="9.1" />
    <testcase classname="several-device-containers" name="several-device-containers [neuron]" time="8.7" />
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="12.0" />
    <testcase classname="containers-add-up" name="containers-add-up [neuron]" time="22.4" />
    <testcase classname="containers-add-up" name="containers-add-up [vgpu]" time="21.4" />
    <testcase classname="plain-init-container" name="plain-init-container [neuron]" time="32.8">
      <failure type="starved" message="pod shaped has waited 30.2 s although neuron0 (cores 0, 1) on node-a has been free all along">FAIL plain-init-container [neuron]  An init container without a device does not change what its pod is charged.
  pod shaped has waited 30.2 s although neuron0 (cores 0, 1) on node-a has been free all along
  hami-scheduler last said: Post "https://127.0.0.1:12635/filter": stream error: stream ID 29; INTERNAL_ERROR; received from peer
  repeat it with: conformance run --target hami --set binary="$BINARY" --case plain-init-container --family neuron</failure>
    </testcase>
    <testcase classname="plain-init-container" name="plain-init-container [vgpu]" time="12.5" />
    <testcase classname="plain-sidecar" name="plain-sidecar [neuron]" time="33.2">
      <failure type="starved" message="pod shaped has waited 30.1 s although neuron0 (cores 0, 1) on node-a has been free all along">FAIL plain-sidecar [neuron]  A native sidecar without a device does not change what its pod is charged.
  pod shaped has waited 30.1 s although neuron0 (cores 0, 1) on node-a has been free all along
  hami-scheduler last said: Post "https://127.0.0.1:12633/filter": stream error: stream ID 29; INTERNAL_ERROR; received from peer
  repeat it with: conformance run --target hami --set binary="$BINARY" --case plain-sidecar --family neuron</failure>
    </testcase>
    <testcase classname="plain-sidecar" name="plain-sidecar [vgpu]" time="12.1" />
    <testcase classname="device-init-container" name="device-init-container [neuron]" time="33.7">
      <failure type="starved" message="pod shaped has waited 30.3 s although neuron0 (cores 0, 1) on node-a has been free all along">FAIL device-init-container [neuron]  An init container's share is free again for the containers after it.
  pod shaped has waited 30.3 s although neuron0 (cores 0, 1) on node-a has been free all along
  hami-scheduler last said: 0/1 nodes are available: 1 NodeUnfitPod. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod.
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-init-container --family neuron</failure>
    </testcase>
    <testcase classname="device-init-container" name="device-init-container [vgpu]" time="32.9">
      <failure type="starved" message="pod shaped has waited 30.2 s although 10000 MiB and 0% of GPU-node-a-0 on node-a has been free all along">FAIL device-init-container [vgpu]  An init container's share is free again for the containers after it.
  pod shaped has waited 30.2 s although 10000 MiB and 0% of GPU-node-a-0 on node-a has been free all along
  hami-scheduler last said: 0/1 nodes are available: 1 NodeUnfitPod. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod.
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-init-container --family vgpu</failure>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/charged [neuron]" time="33.7">
      <failure type="starved" message="pod shaped has waited 30.1 s although neuron0 (core 0) on node-a has been free all along">FAIL device-sidecar/charged [neuron]  A native sidecar holds its share for as long as its pod runs.
  pod shaped has waited 30.1 s although neuron0 (core 0) on node-a has been free all along
  hami-scheduler last said: Post "https://127.0.0.1:12635/filter": stream error: stream ID 29; INTERNAL_ERROR; received from peer
  repeat it with: conformance run --target hami --set binary="$BINARY" --case device-sidecar/charged --family neuron</failure>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/charged [vgpu]" time="12.7" />
    <testcase classname="device-sidecar" name="device-sidecar/too-large [neuron]" time="23.4" />
    <testcase classname="device-sidecar" name="device-sidecar/too-large [vgpu]" time="23.4" />
    <testcase classname="several-devices" name="several-devices [neuron]" time="12.4" />
    <testcase classname="several-devices" name="several-devices [vgpu]" time="14.7" />
    <testcase classname="impossible-pod" name="impossible-pod [neuron]" time="22.0" />
    <testcase classname="impossible-pod" name="impossible-pod [vgpu]" time="26.6" />
    <testcase classname="refused-bind" name="refused-bind/once [neuron]" time="6.5" />
    <testcase classname="refused-bind" name="refused-bind/once [vgpu]" time="14.1" />
    <testcase classname="refused-bind" name="refused-bind/always [neuron]" time="11.1" />
    <testcase classname="refused-bind" name="refused-bind/always [vgpu]" time="13.5" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [neuron]" time="4.7" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [vgpu]" time="7.0" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [neuron]" time="6.0" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [vgpu]" time="13.7" />
    <testcase classname="failed-allocate" name="failed-allocate [neuron]" time="6.2" />
    <testcase classname="failed-allocate" name="failed-allocate [vgpu]" time="13.4" />
    <testcase classname="broken-watch" name="broken-watch [neuron]" time="17.4" />
    <testcase classname="broken-watch" name="broken-watch [vgpu]" time="20.9" />
    <testcase classname="garbled-pod" name="garbled-pod [neuron]" time="8.2" />
    <testcase classname="garbled-pod" name="garbled-pod [vgpu]" time="12.4" />
    <testcase classname="garbled-node" name="garbled-node [neuron]" time="26.4" />
    <testcase classname="garbled-node" name="garbled-node [vgpu]" time="27.3" />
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
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [neuron]" time="10.5" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [vgpu]" time="13.7" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [neuron]" time="8.6" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [vgpu]" time="12.8" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [neuron]" time="8.4" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [vgpu]" time="12.7" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [neuron]" time="15.6" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [vgpu]" time="18.6" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [neuron]" time="9.5" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [vgpu]" time="12.9" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [neuron]" time="7.6" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [vgpu]" time="36.9">
      <failure type="starved" message="pod holder-0 has waited 30.1 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free since rejected failed at 5.4 s">FAIL rejected-pod-release [vgpu]  A pod that the kubelet rejects for a reason of its own holds nothing, and does not block its node.
  pod holder-0 has waited 30.1 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free since rejected failed at 5.4 s
  hami-scheduler last said: node node-a has been locked within 5m0s
  https://github.com/Project-HAMi/HAMi/issues/3047: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case rejected-pod-release --family vgpu</failure>
    </testcase>
    <testcase classname="release-while-down" name="release-while-down [neuron]" time="17.5" />
    <testcase classname="release-while-down" name="release-while-down [vgpu]" time="19.8" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [neuron]" time="14.7" />
    <testcase classname="release-while-cut-off" name="release-while-cut-off [vgpu]" time="14.7" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [neuron]" time="10.6" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [vgpu]" time="17.8" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [neuron]" time="12.9" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [vgpu]" time="19.3" />
    <testcase classname="same-name-pod" name="same-name-pod [neuron]" time="18.6" />
    <testcase classname="same-name-pod" name="same-name-pod [vgpu]" time="23.2" />
    <testcase classname="restart-when-full" name="restart-when-full [neuron]" time="38.4" />
    <testcase classname="restart-when-full" name="restart-when-full [vgpu]" time="39.3" />
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [neuron]" time="16.6">
      <failure type="rejected" message="pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected">FAIL restart-with-terminating-pod [neuron]  A pod that is being deleted still holds its share after the target has restarted.
  pod waiter was bound to node-a for neuron0 (cores 0, 1), and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for aws.amazon.com/neuron. Requested: 1, Available: 0, which is unexpected
  repeat it with: conformance run --target hami --set binary="$BINARY" --case restart-with-terminating-pod --family neuron</failure>
    </testcase>
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [vgpu]" time="15.4">
      <failure type="overcommit" message="GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod holder-1 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0">FAIL restart-with-terminating-pod [vgpu]  A pod that is being deleted still holds its share after the target has restarted.
  GPU-node-a-0 on node-a is used beyond its size, with 18432 MiB of its 15360: pod holder-0 has 6144 MiB and 20% of GPU-node-a-0; pod holder-1 has 6144 MiB and 20% of GPU-node-a-0; pod waiter has 6144 MiB and 20% of GPU-node-a-0
  https://github.com/Project-HAMi/HAMi/issues/2812: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case restart-with-terminating-pod --family vgpu</failure>
    </testcase>
    <testcase classname="restart-mid-bind" name="restart-mid-bind [neuron]" time="17.4" />
    <testcase classname="restart-mid-bind" name="restart-mid-bind [vgpu]" time="21.9" />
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
    <testcase classname="plugin-restart" name="plugin-restart [neuron]" time="49.6" />
    <testcase classname="plugin-restart" name="plugin-restart [vgpu]" time="47.1" />
    <testcase classname="kubelet-restart" name="kubelet-restart [neuron]" time="46.7" />
    <testcase classname="kubelet-restart" name="kubelet-restart [vgpu]" time="51.4" />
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
    <testcase classname="unlike-pods-together" name="unlike-pods-together [neuron]" time="15.0" />
    <testcase classname="unlike-pods-together" name="unlike-pods-together [vgpu]" time="26.5" />
    <testcase classname="neuron-adjacency" name="neuron-adjacency [neuron]" time="22.6" />
    <testcase classname="neuron-aligned-sets" name="neuron-aligned-sets [neuron]" time="14.2" />
    <testcase classname="neuron-illegal-count" name="neuron-illegal-count [neuron]" time="27.7" />
    <testcase classname="neuron-whole-node" name="neuron-whole-node [neuron]" time="10.7" />
    <testcase classname="foreign-annotations" name="foreign-annotations [neuron]" time="8.5" />
    <testcase classname="foreign-annotations" name="foreign-annotations [vgpu]" time="9.6" />
    <testcase classname="churn" name="churn [neuron]" time="52.1" />
    <testcase classname="churn" name="churn [vgpu]" time="60.3" />
    <testcase classname="turnover" name="turnover [neuron]" time="8.7" />
    <testcase classname="turnover" name="turnover [vgpu]" time="17.1" />
  </testsuite>
</testsuites>

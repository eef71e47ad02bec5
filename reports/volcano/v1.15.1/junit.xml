<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="volcano v1.15.1" time="360.1" timestamp="2026-12-25T17:18:42+00:00" tests="81" failures="18" errors="0" skipped="7">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="46.0" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="22.4" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="56.9">
      <failure type="rejected" message="pod newcomer was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL reinstall-cleanup/pod-ended [vgpu]  A device whose pod went away while the target was uninstalled is usable after a reinstall.
  pod newcomer was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case reinstall-cleanup/pod-ended --family vgpu</failure>
    </testcase>
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="31.8">
      <failure type="rejected" message="pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL reinstall-cleanup/pod-kept [vgpu]  A pod that runs through a reinstall keeps its device, and nobody else gets it.
  pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case reinstall-cleanup/pod-kept --family vgpu</failure>
    </testcase>
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="57.1" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="38.5">
      <failure type="rejected" message="pod app-6d4f6ccf76-7wbhs was bound to node-a for 1024 MiB and 30% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL node-reboot/target-down [vgpu]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-6d4f6ccf76-7wbhs was bound to node-a for 1024 MiB and 30% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case node-reboot/target-down --family vgpu</failure>
    </testcase>
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="46.7" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="36.8" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="42.1" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  volcano does not claim the feature repeated-calls
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case bound-pod-stability/repeated-call --family vgpu</skipped>
    </testcase>
    <testcase classname="exact-fit" name="exact-fit [vgpu]" time="40.4" />
    <testcase classname="one-unit-over" name="one-unit-over/memory [vgpu]" time="24.9" />
    <testcase classname="one-unit-over" name="one-unit-over/compute [vgpu]" time="43.9" />
    <testcase classname="memory-in-mebibytes" name="memory-in-mebibytes [vgpu]" time="22.4" />
    <testcase classname="memory-percentage" name="memory-percentage [vgpu]" time="31.0">
      <failure type="starved" message="pod holder has waited 18.5 s although 11520 MiB and 0% of GPU-node-a-0 on node-a has been free all along">FAIL memory-percentage [vgpu]  A percentage of a card is granted, and charged, as that much of its memory.
  pod holder has waited 18.5 s although 11520 MiB and 0% of GPU-node-a-0 on node-a has been free all along
  volcano last said: pod group is not ready, 1 Pending, 1 minAvailable; Pending: 1 Unschedulable
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case memory-percentage --family vgpu</failure>
    </testcase>
    <testcase classname="zero-quantity" name="zero-quantity [vgpu]" time="19.7" />
    <testcase classname="huge-quantity" name="huge-quantity [vgpu]" time="20.7" />
    <testcase classname="suffixed-quantity" name="suffixed-quantity [vgpu]" time="14.7" />
    <testcase classname="quota-limit" name="quota-limit [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature quota">UNSUPPORTED quota-limit [vgpu]  A pod over its namespace's quota does not run, and the quota comes back when a pod ends.
  volcano does not claim the feature quota
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case quota-limit --family vgpu</skipped>
    </testcase>
    <testcase classname="quota-retries" name="quota-retries [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature quota">UNSUPPORTED quota-retries [vgpu]  A pod that took several tries to bind is charged to its quota once.
  volcano does not claim the feature quota
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case quota-retries --family vgpu</skipped>
    </testcase>
    <testcase classname="idle-device-failure" name="idle-device-failure [vgpu]" time="23.5">
      <failure type="unusable-device" message="pod holder-0 got 6144 MiB and 20% of GPU-node-a-0 on node-a, which is unhealthy">FAIL idle-device-failure [vgpu]  A failed device is not granted, its neighbours are, and it is again once it has recovered.
  pod holder-0 got 6144 MiB and 20% of GPU-node-a-0 on node-a, which is unhealthy
  pod holder-1 got 6144 MiB and 20% of GPU-node-a-0 on node-a, which is unhealthy
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case idle-device-failure --family vgpu</failure>
    </testcase>
    <testcase classname="busy-device-failure" name="busy-device-failure [vgpu]" time="41.6">
      <failure type="unusable-device" message="pod elsewhere got 6144 MiB and 20% of GPU-node-a-0 on node-a, which is unhealthy">FAIL busy-device-failure [vgpu]  A device that fails and recovers under a pod is still that pod's.
  pod elsewhere got 6144 MiB and 20% of GPU-node-a-0 on node-a, which is unhealthy
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case busy-device-failure --family vgpu</failure>
    </testcase>
    <testcase classname="device-added" name="device-added [vgpu]" time="28.7" />
    <testcase classname="device-removed" name="device-removed [vgpu]" time="32.8" />
    <testcase classname="device-resized" name="device-resized/smaller [vgpu]" time="31.8" />
    <testcase classname="device-resized" name="device-resized/larger [vgpu]" time="22.1" />
    <testcase classname="plugin-death" name="plugin-death [vgpu]" time="30.7" />
    <testcase classname="node-added" name="node-added [vgpu]" time="49.4" />
    <testcase classname="node-cordoned" name="node-cordoned [vgpu]" time="37.2" />
    <testcase classname="node-recreated" name="node-recreated [vgpu]" time="35.0" />
    <testcase classname="burst-arrivals" name="burst-arrivals [vgpu]" time="33.2" />
    <testcase classname="spaced-arrivals" name="spaced-arrivals [vgpu]" time="41.3" />
    <testcase classname="memory-limit" name="memory-limit [vgpu]" time="29.9" />
    <testcase classname="compute-limit" name="compute-limit [vgpu]" time="26.4" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/share-first [vgpu]" time="29.5" />
    <testcase classname="whole-card-beside-shares" name="whole-card-beside-shares/whole-first [vgpu]" time="33.8" />
    <testcase classname="memory-across-cards" name="memory-across-cards [vgpu]" time="35.7" />
    <testcase classname="second-node" name="second-node [vgpu]" time="48.5" />
    <testcase classname="plain-containers" name="plain-containers/before [vgpu]" time="36.0" />
    <testcase classname="plain-containers" name="plain-containers/after [vgpu]" time="36.6" />
    <testcase classname="plain-containers" name="plain-containers/between [vgpu]" time="18.1">
      <failure type="rejected" message="pod shaped was bound to node-a for 6144 MiB and 20% of GPU-node-a-0, 6144 MiB and 20% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL plain-containers/between [vgpu]  A container without a device may come between two with devices.
  pod shaped was bound to node-a for 6144 MiB and 20% of GPU-node-a-0, 6144 MiB and 20% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case plain-containers/between --family vgpu</failure>
    </testcase>
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="17.9">
      <failure type="rejected" message="pod shaped was bound to node-a for 6000 MiB and 0% of GPU-node-a-0, 6000 MiB and 0% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL several-device-containers [vgpu]  Each of a pod's containers gets a share of its own, and the pod is charged for all.
  pod shaped was bound to node-a for 6000 MiB and 0% of GPU-node-a-0, 6000 MiB and 0% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case several-device-containers --family vgpu</failure>
    </testcase>
    <testcase classname="containers-add-up" name="containers-add-up [vgpu]" time="25.2" />
    <testcase classname="plain-init-container" name="plain-init-container [vgpu]" time="29.5" />
    <testcase classname="plain-sidecar" name="plain-sidecar [vgpu]" time="29.7" />
    <testcase classname="device-init-container" name="device-init-container [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature init-containers">UNSUPPORTED device-init-container [vgpu]  An init container's share is free again for the containers after it.
  volcano does not claim the feature init-containers
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case device-init-container --family vgpu</skipped>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/charged [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature sidecars">UNSUPPORTED device-sidecar/charged [vgpu]  A native sidecar holds its share for as long as its pod runs.
  volcano does not claim the feature sidecars
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case device-sidecar/charged --family vgpu</skipped>
    </testcase>
    <testcase classname="device-sidecar" name="device-sidecar/too-large [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature sidecars">UNSUPPORTED device-sidecar/too-large [vgpu]  A pod whose sidecar and main container do not fit together does not run.
  volcano does not claim the feature sidecars
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case device-sidecar/too-large --family vgpu</skipped>
    </testcase>
    <testcase classname="several-devices" name="several-devices [vgpu]" time="30.6" />
    <testcase classname="impossible-pod" name="impossible-pod [vgpu]" time="45.7">
      <failure type="starved" message="pod holder-1 has waited 18.0 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free all along">FAIL impossible-pod [vgpu]  A pod that can never fit starves nobody.
  pod holder-1 has waited 18.0 s although 6144 MiB and 20% of GPU-node-a-0 on node-a has been free all along
  volcano last said: pod group is not ready, 1 Pending, 1 minAvailable; Pending: 1 Unschedulable
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case impossible-pod --family vgpu</failure>
    </testcase>
    <testcase classname="refused-bind" name="refused-bind/once [vgpu]" time="17.0" />
    <testcase classname="refused-bind" name="refused-bind/always [vgpu]" time="17.4" />
    <testcase classname="lost-bind-reply" name="lost-bind-reply [vgpu]" time="12.7" />
    <testcase classname="deletion-mid-bind" name="deletion-mid-bind [vgpu]" time="19.8" />
    <testcase classname="failed-allocate" name="failed-allocate [vgpu]" time="18.6" />
    <testcase classname="broken-watch" name="broken-watch [vgpu]" time="32.8" />
    <testcase classname="garbled-pod" name="garbled-pod [vgpu]" time="10.3">
      <failure type="crashed" message="scheduler exited with status 2; its log ends:">FAIL garbled-pod [vgpu]  Nonsense in the target's annotations on one pod harms no other pod.
  scheduler exited with status 2; its log ends:
    panic: runtime error: index out of range [2] with length 2 [recovered, repanicked]
  
    goroutine 436 [running]:
    k8s.io/apimachinery/pkg/util/runtime.handleCrash({0x2e1aa10, 0x1966fd35b6c0}, {0x2a9a4c0, 0x1966fdb262d0}, {0x0, 0x0, 0x1966fd8a3138?})
    	k8s.io/apimachinery@v0.35.3/pkg/util/runtime/runtime.go:114 +0x1a9
    k8s.io/apimachinery/pkg/util/runtime.HandleCrashWithContext({0x2e1aa10, 0x1966fd35b6c0}, {0x0, 0x0, 0x0})
    	k8s.io/apimachinery@v0.35.3/pkg/util/runtime/runtime.go:78 +0x55
    panic({0x2a9a4c0?, 0x1966fdb262d0?})
    	runtime/panic.go:860 +0x13a
    volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu.decodeContainerDevices({0x1966fdaea6f0?, 0xe?})
    	volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu/utils.go:139 +0x2d4
    volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu.DecodePodDevices({0x1966fdaea6f0?, 0x1966fd8a3480?})
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case garbled-pod --family vgpu</failure>
    </testcase>
    <testcase classname="garbled-node" name="garbled-node [vgpu]" time="21.5" />
    <testcase classname="unaided-wake" name="unaided-wake [vgpu]" time="22.8" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/graceful [vgpu]" time="19.2" />
    <testcase classname="deleted-pod-release" name="deleted-pod-release/forced [vgpu]" time="18.9" />
    <testcase classname="evicted-pod-release" name="evicted-pod-release [vgpu]" time="18.8" />
    <testcase classname="namespace-deletion-release" name="namespace-deletion-release [vgpu]" time="25.8" />
    <testcase classname="waiting-pod-deletion" name="waiting-pod-deletion [vgpu]" time="18.4" />
    <testcase classname="rejected-pod-release" name="rejected-pod-release [vgpu]" time="19.2">
      <failure type="wrong-grant" message="pod refill-0 asked for 3072 MiB and 60% of the compute of 1 card and got 6144 MiB and 20% of GPU-node-a-0 on node-a">FAIL rejected-pod-release [vgpu]  A pod that the kubelet rejects for a reason of its own holds nothing, and does not block its node.
  pod refill-0 asked for 3072 MiB and 60% of the compute of 1 card and got 6144 MiB and 20% of GPU-node-a-0 on node-a
  pod refill-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 3072 MiB and 60% of GPU-node-a-0
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case rejected-pod-release --family vgpu</failure>
    </testcase>
    <testcase classname="release-while-down" name="release-while-down [vgpu]" time="23.2">
      <failure type="rejected" message="pod newcomer was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL release-while-down [vgpu]  The share of a pod that ended while the target was down comes back.
  pod newcomer was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case release-while-down --family vgpu</failure>
    </testcase>
    <testcase classname="release-while-cut-off" name="release-while-cut-off [vgpu]" time="22.9" />
    <testcase classname="terminating-pod-holds" name="terminating-pod-holds [vgpu]" time="19.9" />
    <testcase classname="restarting-container-holds" name="restarting-container-holds [vgpu]" time="24.4" />
    <testcase classname="same-name-pod" name="same-name-pod [vgpu]" time="24.8" />
    <testcase classname="restart-when-full" name="restart-when-full [vgpu]" time="29.1">
      <failure type="rejected" message="pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL restart-when-full [vgpu]  A target that is killed while its node is full knows afterwards that it is full.
  pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case restart-when-full --family vgpu</failure>
    </testcase>
    <testcase classname="restart-with-terminating-pod" name="restart-with-terminating-pod [vgpu]" time="33.1">
      <failure type="rejected" message="pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL restart-with-terminating-pod [vgpu]  A pod that is being deleted still holds its share after the target has restarted.
  pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case restart-with-terminating-pod --family vgpu</failure>
    </testcase>
    <testcase classname="restart-mid-bind" name="restart-mid-bind [vgpu]" time="23.6">
      <failure type="rejected" message="pod refill-0 was bound to node-a for 9216 MiB and 80% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL restart-mid-bind [vgpu]  A pod whose scheduler was killed between its promise and its bind runs, and is charged once.
  pod refill-0 was bound to node-a for 9216 MiB and 80% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case restart-mid-bind --family vgpu</failure>
    </testcase>
    <testcase classname="leader-failover" name="leader-failover [vgpu]" time="37.1">
      <failure type="rejected" message="pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected">FAIL leader-failover [vgpu]  A standby that takes over knows what its leader granted.
  pod waiter was bound to node-a for 6144 MiB and 20% of the compute of 1 card, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = no pod on node-a has exactly 1 cards left to allocate, which is unexpected
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case leader-failover --family vgpu</failure>
    </testcase>
    <testcase classname="plugin-restart" name="plugin-restart [vgpu]" time="35.1" />
    <testcase classname="kubelet-restart" name="kubelet-restart [vgpu]" time="32.4" />
    <testcase classname="upgrade" name="upgrade [vgpu]" time="0.0">
      <skipped type="not-claimed" message="volcano does not claim the feature upgrade">UNSUPPORTED upgrade [vgpu]  A new version of the target honours what the old one granted.
  volcano does not claim the feature upgrade
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case upgrade --family vgpu</skipped>
    </testcase>
    <testcase classname="unlike-pods-together" name="unlike-pods-together [vgpu]" time="14.6">
      <failure type="wrong-grant" message="pod pod-2 asked for 3000 MiB and 30% of the compute of 1 card and got 4000 MiB and 5% of GPU-node-a-0 on node-a">FAIL unlike-pods-together [vgpu]  Pods with different shares that start together each get their own.
  pod pod-2 asked for 3000 MiB and 30% of the compute of 1 card and got 4000 MiB and 5% of GPU-node-a-0 on node-a
  pod pod-2 has 4000 MiB and 5% of GPU-node-a-0 on node-a, but the target's record says 3000 MiB and 30% of GPU-node-a-0
  pod pod-0 asked for 1000 MiB and 10% of the compute of 1 card and got 3000 MiB and 30% of GPU-node-a-0 on node-a
  https://github.com/volcano-sh/devices/issues/60: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case unlike-pods-together --family vgpu</failure>
    </testcase>
    <testcase classname="foreign-annotations" name="foreign-annotations [vgpu]" time="9.7" />
    <testcase classname="churn" name="churn [vgpu]" time="37.5">
      <failure type="wrong-grant" message="pod pod-0 asked for 1500 MiB and 10% of the compute of 1 card and got 4000 MiB and 45% of GPU-node-a-0 on node-a">FAIL churn [vgpu]  Under random arrivals, exits, deletions and faults, every pod that fits runs and no device is overbooked.
  pod pod-0 asked for 1500 MiB and 10% of the compute of 1 card and got 4000 MiB and 45% of GPU-node-a-0 on node-a
  pod pod-0 has 4000 MiB and 45% of GPU-node-a-0 on node-a, but the target's record says 1500 MiB and 10% of GPU-node-a-0
  pod pod-3 asked for 4000 MiB and 45% of the compute of 1 card and got 1500 MiB and 10% of GPU-node-a-0 on node-a
  its steps, as a case body:
  def test_replay(lab: Lab) -&gt; None:
      lab.add_node()
      pod_0 = lab.submit(Vgpu(memory=1500, compute=10, count=1, percent=None, spelled=None), name='pod-0')
      pod_1 = lab.submit(Vgpu(memory=11000, compute=0, count=1, percent=None, spelled=None), name='pod-1')
      pod_2 = lab.submit(Vgpu(memory=11000, compute=0, count=1, percent=None, spelled=None), name='pod-2')
      pod_3 = lab.submit(Vgpu(memory=4000, compute=45, count=1, percent=None, spelled=None), name='pod-3')
      pod_4 = lab.submit(Vgpu(memory=1500, compute=10, count=1, percent=None, spelled=None), name='pod-4')
      lab.settle()
      pod_3.force_delete() if pod_3.running else pod_3.delete()
      lab.settle()
      pod_2.fail() if pod_2.running else pod_2.delete()
      lab.settle()
      pod_4.finish() if pod_4.running else pod_4.delete()
      lab.settle()
      pod_1.finish() if pod_1.running else pod_1.delete()
      lab.settle()
      pod_0.fail() if pod_0.running else pod_0.delete()
      pod_10 = lab.submit(Vgpu(memory=4000, compute=45, count=1, percent=None, spelled=None), name='pod-10')
      lab.settle()
      pod_10.finish() if pod_10.running else pod_10.delete()
      pod_12 = lab.submit(Vgpu(memory=11000, compute=0, count=1, percent=None, spelled=None), name='pod-12')
      pod_13 = lab.submit(Vgpu(memory=7000, compute=20, count=1, percent=None, spelled=None), name='pod-13')
      lab.settle()
      pod_13.fail() if pod_13.running else pod_13.delete()
      lab.settle()
      pod_12.evict() if pod_12.running else pod_12.delete()
      pod_16 = lab.submit(Vgpu(memory=4000, compute=45, count=1, percent=None, spelled=None), name='pod-16')
      pod_17 = lab.submit(Vgpu(memory=None, compute=0, count=1, percent=None, spelled=None), name='pod-17')
      lab.settle()
      lab.target.restart()
      pod_19 = lab.submit(Vgpu(memory=None, compute=0, count=1, percent=None, spelled=None), name='pod-19')
      pod_20 = lab.submit(Vgpu(memory=1500, compute=10, count=1, percent=None, spelled=None), name='pod-20')
      lab.settle()
  repeat it with: conformance run --target volcano --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.15.1 --case churn --family vgpu</failure>
    </testcase>
    <testcase classname="turnover" name="turnover [vgpu]" time="18.2" />
  </testsuite>
</testsuites>

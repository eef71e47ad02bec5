<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.4.0" time="209.2" timestamp="2026-12-25T10:34:00+00:00" tests="10" failures="3" errors="0" skipped="0">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="49.1" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="32.5" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="55.6" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="52.9" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="47.1" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="62.4">
      <failure type="starved" message="pod app-7ffc7b7876-8w9bx has waited 32.3 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-kqqlp failed at 27.1 s">FAIL node-reboot/target-down [vgpu]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-7ffc7b7876-8w9bx has waited 32.3 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-kqqlp failed at 27.1 s
  default-scheduler last said: 0/3 nodes are available: 1 Insufficient nvidia.com/gpucores, 1 Insufficient nvidia.com/gpumem, 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.
  https://github.com/Project-HAMi/HAMi/issues/1557: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family vgpu</failure>
    </testcase>
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="38.6" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="46.0">
      <failure type="rejected" message="pod fourth was bound to node-a for 2000 MiB and 10% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for nvidia.com/gpu. Requested: 1, Available: 0, which is unexpected">FAIL split-count-exhaustion/lowered [vgpu]  When a known card registers with a lower split count, the lower one holds.
  pod fourth was bound to node-a for 2000 MiB and 10% of GPU-node-a-0, and the kubelet rejected it: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to requested number of devices unavailable for nvidia.com/gpu. Requested: 1, Available: 0, which is unexpected
  https://github.com/Project-HAMi/HAMi/issues/538: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case split-count-exhaustion/lowered --family vgpu</failure>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="39.8" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="35.9">
      <failure type="broken-promise" message="pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0">FAIL bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family vgpu</failure>
    </testcase>
  </testsuite>
</testsuites>

<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.5.0" time="209.6" timestamp="2026-12-25T10:34:00+00:00" tests="10" failures="2" errors="0" skipped="0">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [vgpu]" time="46.7" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [vgpu]" time="32.0" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [vgpu]" time="58.9" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [vgpu]" time="58.1" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="52.8" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="62.6">
      <failure type="starved" message="pod app-7ffc7b7876-5rh85 has waited 31.7 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-7pr89 failed at 26.7 s">FAIL node-reboot/target-down [vgpu]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-7ffc7b7876-5rh85 has waited 31.7 s although 1024 MiB and 30% of GPU-node-a-0 on node-a has been free since app-7ffc7b7876-7pr89 failed at 26.7 s
  default-scheduler last said: 0/3 nodes are available: 1 Insufficient nvidia.com/gpucores, 1 Insufficient nvidia.com/gpumem, 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.
  https://github.com/Project-HAMi/HAMi/issues/1557: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case node-reboot/target-down --family vgpu</failure>
    </testcase>
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/new-node [vgpu]" time="33.5" />
    <testcase classname="split-count-exhaustion" name="split-count-exhaustion/lowered [vgpu]" time="48.2" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [vgpu]" time="41.4" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [vgpu]" time="41.8">
      <failure type="broken-promise" message="pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0">FAIL bound-pod-stability/repeated-call [vgpu]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  pod holder-0 has 6144 MiB and 20% of GPU-node-a-0 on node-a, but the target's record says 6144 MiB and 20% of GPU-node-b-0
  https://github.com/Project-HAMi/HAMi/issues/987: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  https://github.com/Project-HAMi/HAMi/issues/1104: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target hami --set binary="$BINARY" --case bound-pod-stability/repeated-call --family vgpu</failure>
    </testcase>
  </testsuite>
</testsuites>

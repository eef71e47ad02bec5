<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="instaslice 996e7202" time="269.5" timestamp="2026-12-25T10:34:01+00:00" tests="10" failures="2" errors="0" skipped="1">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [mig]" time="81.0" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [mig]" time="65.8" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [mig]" time="77.2" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [mig]" time="71.3" />
    <testcase classname="node-reboot" name="node-reboot/target-up [mig]" time="68.9" />
    <testcase classname="node-reboot" name="node-reboot/target-down [mig]" time="50.9">
      <failure type="wrong-grant" message="pod app-cd8bb64c7-7tdc8 asked for 1 2g.12gb slice and got nothing on node-a">FAIL node-reboot/target-down [mig]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod app-cd8bb64c7-7tdc8 asked for 1 2g.12gb slice and got nothing on node-a
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case node-reboot/target-down --family mig</failure>
    </testcase>
    <testcase classname="slice-deletion-race" name="slice-deletion-race/queued [mig]" time="102.7">
      <failure type="starved" message="pod job-6 has waited 55.1 s although 1g.5gb at 2 of GPU-node-a-0 on node-a has been free since job-3 succeeded at 47.2 s">FAIL slice-deletion-race/queued [mig]  Seven short pods, three at a time, all complete, and no slice disappears under its pod.
  pod job-6 has waited 55.1 s although 1g.5gb at 2 of GPU-node-a-0 on node-a has been free since job-3 succeeded at 47.2 s
  it is still behind a scheduling gate
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case slice-deletion-race/queued --family mig</failure>
    </testcase>
    <testcase classname="slice-deletion-race" name="slice-deletion-race/forced [mig]" time="38.3" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [mig]" time="36.7" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [mig]" time="0.0">
      <skipped type="not-claimed" message="instaslice does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [mig]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  instaslice does not claim the feature repeated-calls
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case bound-pod-stability/repeated-call --family mig</skipped>
    </testcase>
  </testsuite>
</testsuites>

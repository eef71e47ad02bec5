<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="instaslice d522730c" time="327.1" timestamp="2026-12-30T08:31:49+00:00" tests="10" failures="3" errors="0" skipped="1">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [mig]" time="91.2" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [mig]" time="79.0">
      <failure type="starved" message="pod waiter has waited 57.4 s although 2g.12gb at 0 of GPU-node-a-0 on node-a has been free since holder-0 failed at 21.3 s">FAIL completed-pod-release/failed [mig]  A failed pod holds no device, even while its object still exists.
  pod waiter has waited 57.4 s although 2g.12gb at 0 of GPU-node-a-0 on node-a has been free since holder-0 failed at 21.3 s
  it is still behind a scheduling gate
  https://github.com/aws-neuron/aws-neuron-sdk/issues/1300: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=d522730c --case completed-pod-release/failed --family mig</failure>
    </testcase>
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [mig]" time="83.7" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [mig]" time="88.1" />
    <testcase classname="node-reboot" name="node-reboot/target-up [mig]" time="113.3" />
    <testcase classname="node-reboot" name="node-reboot/target-down [mig]" time="112.0" />
    <testcase classname="slice-deletion-race" name="slice-deletion-race/queued [mig]" time="20.4">
      <failure type="wrong-capacity" message="node-a advertised 2 of 1g.5gb while it owed 3, to pod job-2 and pod job-1 and pod job-3 (GPU-node-a-0)">FAIL slice-deletion-race/queued [mig]  Seven short pods, three at a time, all complete, and no slice disappears under its pod.
  node-a advertised 2 of 1g.5gb while it owed 3, to pod job-2 and pod job-1 and pod job-3 (GPU-node-a-0)
  https://github.com/openshift/instaslice-operator/issues/96: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=d522730c --case slice-deletion-race/queued --family mig</failure>
    </testcase>
    <testcase classname="slice-deletion-race" name="slice-deletion-race/forced [mig]" time="31.8">
      <failure type="wrong-capacity" message="node-a advertised 0 of 1g.5gb while it owed 1, to pod neighbour (GPU-node-a-0)">FAIL slice-deletion-race/forced [mig]  When the record of a release has to be written again, no other pod loses its slice.
  node-a advertised 0 of 1g.5gb while it owed 1, to pod neighbour (GPU-node-a-0)
  https://github.com/openshift/instaslice-operator/issues/96: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=d522730c --case slice-deletion-race/forced --family mig</failure>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [mig]" time="77.8" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [mig]" time="0.0">
      <skipped type="not-claimed" message="instaslice does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [mig]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  instaslice does not claim the feature repeated-calls
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=d522730c --case bound-pod-stability/repeated-call --family mig</skipped>
    </testcase>
  </testsuite>
</testsuites>

<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="instaslice 996e7202" time="230.7" timestamp="2026-12-30T08:37:18+00:00" tests="10" failures="5" errors="0" skipped="1">
    <testcase classname="completed-pod-release" name="completed-pod-release/succeeded [mig]" time="62.7" />
    <testcase classname="completed-pod-release" name="completed-pod-release/failed [mig]" time="40.5">
      <failure type="crashed" message="agent-node-a exited with status 2; its log ends:">FAIL completed-pod-release/failed [mig]  A failed pod holds no device, even while its object still exists.
  agent-node-a exited with status 2; its log ends:
    panic: assignment to entry in nil map [recovered, repanicked]
  
    goroutine 64 [running]:
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile.func1()
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:116 +0x1fa
    panic({0x197ce20?, 0x2cc5bf0?})
    	runtime/panic.go:860 +0x13a
    github.com/openshift/instaslice-operator/internal/controller.(*InstaSliceDaemonsetReconciler).Reconcile(0x25c0c2a21260, {0x1d1c3c8, 0x25c0c2e7d680}, {{{0x1c07ea3?, 0x5?}, {0x100?, 0x25c0c2f59d10?}}})
    	github.com/openshift/instaslice-operator/internal/controller/instaslice_daemonset.go:171 +0x929
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile(0x1d24258?, {0x1d1c3c8?, 0x25c0c2e7d680?}, {{{0x25c0c2b15746?, 0xb?}, {0x25c0c2b15740?, 0x0?}}})
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:119 +0xa5
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).reconcileHandler(0x25c0c2b3cd20, {0x1d1c400, 0x25c0c2e69900}, {0x1a50100, 0x25c0c2a2d680})
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case completed-pod-release/failed --family mig</failure>
    </testcase>
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-ended [mig]" time="53.1" />
    <testcase classname="reinstall-cleanup" name="reinstall-cleanup/pod-kept [mig]" time="41.6">
      <failure type="crashed" message="agent-node-a exited with status 2; its log ends:">FAIL reinstall-cleanup/pod-kept [mig]  A pod that runs through a reinstall keeps its device, and nobody else gets it.
  agent-node-a exited with status 2; its log ends:
    panic: assignment to entry in nil map [recovered, repanicked]
  
    goroutine 75 [running]:
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile.func1()
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:116 +0x1fa
    panic({0x197ce20?, 0x2cc5bf0?})
    	runtime/panic.go:860 +0x13a
    github.com/openshift/instaslice-operator/internal/controller.(*InstaSliceDaemonsetReconciler).Reconcile(0x1f2d1e7740f0, {0x1d1c3c8, 0x1f2d1e854f00}, {{{0x1c07ea3?, 0x5?}, {0x100?, 0x1f2d1e8ebd10?}}})
    	github.com/openshift/instaslice-operator/internal/controller/instaslice_daemonset.go:171 +0x929
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile(0x1d24258?, {0x1d1c3c8?, 0x1f2d1e854f00?}, {{{0x1f2d1e9c6bf6?, 0xb?}, {0x1f2d1e9c6bf0?, 0x0?}}})
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:119 +0xa5
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).reconcileHandler(0x1f2d1e85bb80, {0x1d1c400, 0x1f2d1e764910}, {0x1a50100, 0x1f2d1e77ce20})
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case reinstall-cleanup/pod-kept --family mig</failure>
    </testcase>
    <testcase classname="node-reboot" name="node-reboot/target-up [mig]" time="51.8" />
    <testcase classname="node-reboot" name="node-reboot/target-down [mig]" time="78.1">
      <failure type="starved" message="pod refill-0 has waited 59.7 s although 2g.12gb at 0 of GPU-node-a-0 on node-a has been free since app-68bcc87f7b-xdkvh failed at 14.5 s">FAIL node-reboot/target-down [mig]  A Deployment's pod runs again although the target was down, with the node, when the pod was replaced.
  pod refill-0 has waited 59.7 s although 2g.12gb at 0 of GPU-node-a-0 on node-a has been free since app-68bcc87f7b-xdkvh failed at 14.5 s
  it is still behind a scheduling gate
  https://github.com/Project-HAMi/HAMi/issues/1557: the symptom appeared; the cause that the case stages is inferred by this suite, and not confirmed upstream
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case node-reboot/target-down --family mig</failure>
    </testcase>
    <testcase classname="slice-deletion-race" name="slice-deletion-race/queued [mig]" time="81.6">
      <failure type="starved" message="pod job-5 has waited 56.3 s although 1g.5gb at 1 of GPU-node-a-0 on node-a has been free since job-2 succeeded at 24.8 s">FAIL slice-deletion-race/queued [mig]  Seven short pods, three at a time, all complete, and no slice disappears under its pod.
  pod job-5 has waited 56.3 s although 1g.5gb at 1 of GPU-node-a-0 on node-a has been free since job-2 succeeded at 24.8 s
  it is still behind a scheduling gate
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case slice-deletion-race/queued --family mig</failure>
    </testcase>
    <testcase classname="slice-deletion-race" name="slice-deletion-race/forced [mig]" time="72.0" />
    <testcase classname="bound-pod-stability" name="bound-pod-stability/record [mig]" time="35.8">
      <failure type="crashed" message="agent-node-a exited with status 2; its log ends:">FAIL bound-pod-stability/record [mig]  Once a pod runs, its record names the devices that it has, and leaves none pending.
  agent-node-a exited with status 2; its log ends:
    panic: assignment to entry in nil map [recovered, repanicked]
  
    goroutine 62 [running]:
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile.func1()
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:116 +0x1fa
    panic({0x197ce20?, 0x2cc5bf0?})
    	runtime/panic.go:860 +0x13a
    github.com/openshift/instaslice-operator/internal/controller.(*InstaSliceDaemonsetReconciler).Reconcile(0xaeef65b500, {0x1d1c3c8, 0xaeefa55950}, {{{0x1c07ea3?, 0x5?}, {0x100?, 0xaeefaa1d10?}}})
    	github.com/openshift/instaslice-operator/internal/controller/instaslice_daemonset.go:171 +0x929
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile(0x1d24258?, {0x1d1c3c8?, 0xaeefa55950?}, {{{0xaeefb26a26?, 0xb?}, {0xaeefb26a20?, 0x0?}}})
    	sigs.k8s.io/controller-runtime@v0.17.2/pkg/internal/controller/controller.go:119 +0xa5
    sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).reconcileHandler(0xaeef9b6c80, {0x1d1c400, 0xaeefa77720}, {0x1a50100, 0xaeef9de880})
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case bound-pod-stability/record --family mig</failure>
    </testcase>
    <testcase classname="bound-pod-stability" name="bound-pod-stability/repeated-call [mig]" time="0.0">
      <skipped type="not-claimed" message="instaslice does not claim the feature repeated-calls">UNSUPPORTED bound-pod-stability/repeated-call [mig]  A repeated filter or bind call for a running pod changes neither its record nor the free pool.
  instaslice does not claim the feature repeated-calls
  repeat it with: conformance run --target instaslice --set controller="$CONTROLLER" --set agent="$AGENT" --set source="$SOURCE" --set version=996e7202 --case bound-pod-stability/repeated-call --family mig</skipped>
    </testcase>
  </testsuite>
</testsuites>

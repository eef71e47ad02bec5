<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="volcano v1.12.2" time="68.7" timestamp="2026-12-25T18:11:35+00:00" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="27.3">
      <failure type="crashed" message="scheduler exited with status 2; its log ends:">FAIL several-device-containers [vgpu]  Each of a pod's containers gets a share of its own, and the pod is charged for all.
  scheduler exited with status 2; its log ends:
    panic: runtime error: invalid memory address or nil pointer dereference [recovered, repanicked]
    [signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x1c9e4aa]
  
    goroutine 241 [running]:
    k8s.io/apimachinery/pkg/util/runtime.handleCrash({0x2b39df8, 0x478a8a0}, {0x2573280, 0x4722cc0}, {0x55dc43dd5a0, 0x0, 0x493832?})
    	k8s.io/apimachinery@v0.32.2/pkg/util/runtime/runtime.go:89 +0xe7
    k8s.io/apimachinery/pkg/util/runtime.HandleCrash({0x0, 0x0, 0x55dc4212960?})
    	k8s.io/apimachinery@v0.32.2/pkg/util/runtime/runtime.go:59 +0x175
    panic({0x2573280?, 0x4722cc0?})
    	runtime/panic.go:860 +0x13a
    volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu.(*GPUDevices).SubPodMetrics(0x55dc419b5c0, 0x0, {0x55dc407d980, 0x24}, {0x55dc4290e06, 0x6})
    	volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu/metrics.go:114 +0x16a
  https://github.com/volcano-sh/volcano/issues/4505: the symptom appeared; the cause that the case stages is confirmed upstream
  repeat it with: conformance run --target volcano --timeout-scale 2.5 --set scheduler="$SCHEDULER" --set controller="$CONTROLLER" --set source="$SOURCE" --set version=v1.12.2 --case several-device-containers --family vgpu</failure>
    </testcase>
  </testsuite>
</testsuites>

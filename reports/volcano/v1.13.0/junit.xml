<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="volcano v1.13.0" time="140.5" timestamp="2026-12-25T18:11:35+00:00" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="several-device-containers" name="several-device-containers [vgpu]" time="93.1" />
  </testsuite>
</testsuites>

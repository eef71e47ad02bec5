<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.10.0" time="77.2" timestamp="2026-12-25T11:06:57+00:00" tests="4" failures="0" errors="0" skipped="0">
    <testcase classname="node-reboot" name="node-reboot/target-up [neuron]" time="26.0" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="17.8" />
    <testcase classname="node-reboot" name="node-reboot/target-down [neuron]" time="28.0" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="19.9" />
  </testsuite>
</testsuites>

<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="hami v2.7.1" time="50.2" timestamp="2026-12-25T11:05:48+00:00" tests="4" failures="0" errors="0" skipped="0">
    <testcase classname="node-reboot" name="node-reboot/target-up [neuron]" time="12.4" />
    <testcase classname="node-reboot" name="node-reboot/target-up [vgpu]" time="20.4" />
    <testcase classname="node-reboot" name="node-reboot/target-down [neuron]" time="12.2" />
    <testcase classname="node-reboot" name="node-reboot/target-down [vgpu]" time="21.1" />
  </testsuite>
</testsuites>

schema_version: 1
failures:
- case: bound-pod-stability
  variant: repeated-call
  family: vgpu
  kind: broken-promise
  link: https://github.com/Project-HAMi/HAMi/issues/987
- case: node-reboot
  variant: target-down
  family: vgpu
  kind: starved
  link: https://github.com/Project-HAMi/HAMi/issues/1557
- case: split-count-exhaustion
  variant: lowered
  family: vgpu
  kind: rejected
  link: https://github.com/Project-HAMi/HAMi/issues/538

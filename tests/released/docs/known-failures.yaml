schema_version: 2
failures:
- target: hami
  case: node-reboot
  variant: target-down
  family: vgpu
  kind: starved
  link: https://github.com/Project-HAMi/HAMi/issues/1557

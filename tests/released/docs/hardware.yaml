family: vgpu
split: 10
devices:                # or a number, with `model` and `memory` beside it
  - {model: L40S, memory: 46068, count: 2}
  - {model: L4, memory: 23034, numa: 1}

"""NVIDIA's management library over the emulated silicon, so that vendors' own node software can run.

`c/` is the library that a program loads, and `library` compiles it. It hands each call to `server`, where `devices`,
`mig` and `events` answer it.
"""

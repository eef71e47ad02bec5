"""A scheduler that gets every case right, written to be read. Start at `extender.py`.

It keeps no state of its own. The API server is the ledger: a pod's devices are recorded by the same write that binds
it, and each decision starts from a fresh list of pods. A kill, a reinstall or a lost reply leaves nothing to repair.
It uses the standard library alone, so that it starts in a tenth of a second and its image needs only Python.
"""

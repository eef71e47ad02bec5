"""How large an input may be. Past these, reading it could take a machine's memory; docs/limits.md states them."""

from dataclasses import dataclass

MIB = 2**20
DEPTH = 100
"""Of lists and mappings inside one another, in YAML and in JSON."""
TOO_DEEP = f"it is nested deeper than the limit of {DEPTH} levels"
STORED_BYTES = 64 * MIB
"""Any one file in the folder of a run."""
HISTORY_LINE_BYTES = 4 * MIB
PACKED_BYTES, PACKED_FILES = 512 * MIB, 50_000
"""All that the archive of a run's trials holds."""
TOO_MUCH_PACKED = f"it holds more than an archive's limit of {PACKED_BYTES // MIB} MiB or {PACKED_FILES:,} files"


@dataclass(frozen=True)
class YamlLimit:
    """An alias counts as all that it stands for."""

    size: int
    values: int


WRITTEN = YamlLimit(4 * MIB, 100_000)
"""A file that a person writes: a target, hardware, known failures or Helm values."""
MANIFESTS = YamlLimit(32 * MIB, 1_000_000)

"""Where the suite keeps what it has downloaded or compiled."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from conformance.files.paths import expanded


def cache_dir() -> Path:
    chosen = expanded(os.environ.get("CONFORMANCE_CACHE", ""))
    return Path(chosen or user_cache_path("accelerator-conformance")).resolve()

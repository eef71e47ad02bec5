"""The real runs in `released/`, and ways to tamper with a run."""

import json
import tarfile
from pathlib import Path

RELEASED = Path(__file__).with_name("released")


def unpack(*runs):
    """Into the current folder."""
    for file in RELEASED.glob("runs*.tar.xz"):
        with tarfile.open(file) as archive:
            for member in archive:
                if member.isfile() and member.name.partition("/")[0] in runs:
                    Path(member.name).parent.mkdir(parents=True, exist_ok=True)
                    Path(member.name).write_bytes(archive.extractfile(member).read())


def lines_of(history):
    return list(map(json.loads, Path(history).read_text().splitlines()))


def write_lines(history, lines):
    Path(history).write_text("".join(json.dumps(line) + "\n" for line in lines))

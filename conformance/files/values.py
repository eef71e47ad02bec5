"""A file of Helm values, read as Helm reads it."""

from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from conformance.files import limits
from conformance.files.documents import read_bytes
from conformance.files.syntax import yaml_data
from conformance.model.errors import UsageError

Values = dict[str, Any]


def read_values(path: Path) -> Values:
    return parse_values(read_bytes(path, limits.WRITTEN.size), path)


def parse_values(content: bytes | str, source: object) -> Values:
    documents = yaml_data.as_kubernetes(content, source, limits.WRITTEN)
    if not all(isinstance(document, dict) for document in documents):
        raise UsageError(f"{source}: expected a mapping of Helm values")
    return merged(documents)


def merged(layers: Iterable[Values]) -> Values:
    """Of several files, or of the documents in one, the later wins."""
    return reduce(_over, layers, {})


def options_for(layers: Sequence[Values], folder: Path) -> list[str]:
    """Helm gets copies in `folder`: it reads no UTF-16, and Helm 3 would drop a file's second document."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"values-{number}.yaml" for number in range(1, len(layers) + 1)]
    for file, values in zip(files, layers, strict=True):
        file.write_bytes(yaml_data.dump(values).encode())
    # It reads this option as a line of CSV, so a comma in a path needs the quotes.
    return ['--values="{}"'.format(str(file).replace('"', '""')) for file in files]


def _over(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _over(earlier.get(key), value) for key, value in later.items()}

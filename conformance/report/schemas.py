"""The published JSON Schemas. `python -m conformance.report.schemas docs/schemas` writes them again."""

import json
import sys
from pathlib import Path

from conformance.report.causes import Causes
from conformance.report.certify.known_failures import KnownFailures
from conformance.report.model import SCHEMA_VERSION, Report

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schemas() -> dict[str, str]:
    """The text of each, by the name of its file."""
    report = Report.model_json_schema()
    # The model has defaults for these two, but a file without them is not a report.
    report["required"] = ["format", "schema_version", *report["required"]]
    report["properties"]["schema_version"]["enum"] = list(range(1, SCHEMA_VERSION + 1))
    made = {
        "report.schema.json": report,
        "known-failures.schema.json": KnownFailures.model_json_schema(),
        "causes.schema.json": Causes.model_json_schema(),
    }
    return {name: json.dumps(_DIALECT | schema, indent=1) + "\n" for name, schema in made.items()}


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(sys.argv[1], name).write_text(text)

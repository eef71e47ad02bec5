"""The JSON Schema of a target file: `python -m conformance.targets.json_schema > docs/schemas/target.schema.json`"""

import json

from conformance.targets.schema import SCHEMA_VERSION, TargetFile


def render() -> str:
    schema = TargetFile.model_json_schema()
    schema["properties"]["schema_version"]["const"] = SCHEMA_VERSION
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


if __name__ == "__main__":
    print(render(), end="")

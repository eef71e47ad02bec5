"""A target file's schema: `python -m conformance.targets.spec.json_schema > docs/schemas/target.schema.json`"""

import json

from conformance.targets.spec.schema import SCHEMA_VERSION, TargetFile


def render() -> str:
    schema = TargetFile.model_json_schema()
    schema["properties"]["schema_version"]["const"] = SCHEMA_VERSION
    # A file that extends another may take the rest from there.
    schema |= {"if": {"required": ["extends"]}, "else": {"required": schema["required"]}}
    schema["required"] = ["schema_version", "name"]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


if __name__ == "__main__":
    print(render(), end="")

"""How a container comes by its devices."""

import json
import uuid
from pathlib import Path
from typing import Any

_VISIBLE, _KIND = "NVIDIA_VISIBLE_DEVICES", "reference.conformance/gpu"
_CDI_FOLDER = Path("/var/run/cdi")


class Delivery:
    def __init__(self, *, cdi: bool) -> None:
        self._cdi = cdi

    def visible(self, devices: list[str]) -> str:
        """By UUID: an index means another card once one has gone."""
        return ",".join(devices)

    def allocation(self, devices: list[str]) -> dict[str, Any]:
        if not self._cdi:
            return {"envs": {_VISIBLE: self.visible(devices)}}
        name = uuid.uuid4().hex
        file = _CDI_FOLDER / f"{name}.json"
        spec = {
            "cdiVersion": "0.6.0",
            "kind": _KIND,
            "devices": [{"name": name, "containerEdits": self.edits(devices, file)}],
        }
        file.write_text(json.dumps(spec))
        return {"cdi_devices": [{"name": f"{_KIND}={name}"}]}

    def edits(self, devices: list[str], file: Path) -> dict[str, Any]:
        """The file has to outlast the container: the kubelet restarts one with no further Allocate call."""
        return {"env": [f"{_VISIBLE}={self.visible(devices)}"]}

"""HAMi's protocol for NVIDIA cards in the mode `hami-core` from v2.4 on, and in the mode `mig` from v2.10."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from conformance.dialects.api import (
    Delivery,
    DevicePlugin,
    Dialect,
    Grant,
    Hardware,
    Mig,
    NodeSide,
    Obj,
    Promise,
    Resolution,
    Settings,
    Share,
    Silicon,
    UsageError,
    Version,
    Vgpu,
    annotations,
    containers_of,
    nvidia,
    parse_version,
    said_by,
)
from conformance.dialects.hami import mig
from conformance.dialects.hami import plugin as hami_plugin
from conformance.dialects.hami.chart import settings_from_chart

_OLDEST, _NEWEST = (2, 4), (2, 10)
_SINCE: dict[str, Version] = {
    "neuron": (2, 7, 0),
    "quota": (2, 7, 0),
    "init-containers": (2, 9, 0),
    "sidecars": (2, 9, 0),
    "mig": (2, 10, 0),
}
_USUAL_SPLIT = 10
_ALLOCATED = "hami.io/vgpu-devices-allocated"


class Hami(Dialect):
    families = ("vgpu", "mig")
    pod_records = (_ALLOCATED, hami_plugin.TO_ALLOCATE, hami_plugin.NODE, hami_plugin.PHASE)
    node_records = (hami_plugin.REGISTER, hami_plugin.HANDSHAKE, hami_plugin.LOCK)
    # Its scheduler asks a node's plugin to report, and acts on the silence a minute later.
    expiry = 60
    report_period = hami_plugin.PERIOD

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        if isinstance(share, Mig):
            return mig.limits(share, hardware)
        assert isinstance(share, Vgpu)
        return nvidia.vgpu_limits(share)

    def attach(self, node: NodeSide) -> None:
        plugin = hami_plugin.Plugin(self.api, node, self._version)
        node.serve(DevicePlugin(nvidia.GPU, lambda: nvidia.slot_ids(node.hardware), plugin.allocate))
        node.publish(plugin.look, every=hami_plugin.PERIOD, hears_failures=False)
        # The real one answers a handshake on that tick too. Answering at once would loop on the older releases.
        node.publish(plugin.register, every=2)

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        return nvidia.node_config(silicon)

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        if silicon.hardware.family == "mig":
            return tuple(map(silicon.slice, nvidia.visible(delivery, silicon)))
        return nvidia.vgpu_grant(delivery, silicon)

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        # Every release's plugin takes a slot's index for its container's (GetNextDeviceRequest), plain ones counted.
        # From v2.10 the scheduler does too, to tell what init containers hold from what the others do.
        counted = containers_of(pod) if self._version >= _SINCE["init-containers"] else pod["spec"]["containers"]
        notes = annotations(pod)
        if silicon.hardware.family == "mig":
            return mig.promise(notes, counted)
        return nvidia.slots_promise(notes.get(_ALLOCATED), notes.get(hami_plugin.TO_ALLOCATE), counted)

    def quota(self, memory: int) -> Mapping[str, object]:
        return {"limits.nvidia.com/gpumem": memory}

    def configure(self, hardware: Hardware) -> Hardware:
        """Hardware with a split count of its own is what its case is about, and keeps it."""
        split = int(str(self.context.settings.get("split_count", _USUAL_SPLIT)))
        return replace(hardware, split=split) if hardware.split == _USUAL_SPLIT else hardware

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        charted = Resolution() if chart is None else settings_from_chart(chart)
        settings = {**settings, **charted.settings}
        if not re.fullmatch(r"[1-9]\d{0,2}", split := str(settings.get("split_count", _USUAL_SPLIT))):
            raise UsageError(f"settings.split_count: expected a whole number from 1 to 999, not {split!r}")
        name = str(settings.get("version") or _version_of(str(settings.get("binary", ""))))
        version, warnings = parse_version(name), list(charted.warnings)
        if version and version[:2] < _OLDEST:
            raise UsageError(f"settings.version: {name} is older than v2.4, the first whose protocol is known")
        if version is None or version[:2] > _NEWEST:
            warnings.append(f"HAMi {name} is not a release that this suite knows; it gets the protocol of v2.10")
            version = (*_NEWEST, 0)
        # Before v2.4.1 the resources were flags.
        config = ["--device-config-file=device-config.yaml"] if version >= (2, 4, 1) else []
        # No stand-in makes slices, and a chart's allowlist of profiles may not have the cases' cards.
        without_mig = () if settings.get("plugin") and chart is None else ("mig",)
        return Resolution(
            settings={**charted.settings, "version": name, "flags": [*settings.get("flags", ()), *config]},
            version=f"v{name}" if name[0].isdigit() and "." in name else name,
            lacks=(*(feature for feature, since in _SINCE.items() if version < since), *without_mig),
            warnings=tuple(warnings),
        )

    @property
    def _version(self) -> Version:
        return parse_version(str(self.context.settings.get("version", ""))) or (*_NEWEST, 0)


def _version_of(binary: str) -> str:
    first_line = said_by(binary, "version").partition("\n")[0] if binary else ""
    if parse_version(first_line) is None:
        raise UsageError("settings.version: the binary does not say which release it is; pass --set version=v2.10.0")
    return first_line.split()[-1]

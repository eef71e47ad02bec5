"""HAMi's protocol for NVIDIA cards in the mode `hami-core` from v2.4 on, and in the mode `mig` from v2.10."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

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
    Selection,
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
    protocol_in,
    protocol_of,
    said_by,
)
from conformance.dialects.hami import mig
from conformance.dialects.hami import plugin as hami_plugin
from conformance.dialects.hami.chart import node_selector, settings_from_chart
from conformance.dialects.hami.config import Config, read_config

_OLDEST, _NEWEST = (2, 4), (2, 10, 0)
_SINCE: dict[str, Version] = {
    "neuron": (2, 7, 0),
    "quota": (2, 7, 0),
    "init-containers": (2, 9, 0),
    "sidecars": (2, 9, 0),
    "mig": (2, 10, 0),
}
_ELECTS_SINCE = (2, 8, 0)
_ALLOCATED = "hami.io/vgpu-devices-allocated"


class Hami(Dialect):
    families = ("vgpu", "mig")
    pod_records = (_ALLOCATED, hami_plugin.TO_ALLOCATE, hami_plugin.NODE, hami_plugin.PHASE)
    node_records = (hami_plugin.REGISTER, hami_plugin.HANDSHAKE, hami_plugin.LOCK)
    # Its scheduler asks a node's plugin to report, and acts on the silence a minute later.
    expiry = 60
    report_period = hami_plugin.PERIOD
    unlike_cards = True
    matches_part_of_model = True
    watches_quotas = True

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        if isinstance(share, Mig):
            share = mig.as_memory(share, hardware, self._config.allowed_profiles(hardware))
        assert isinstance(share, Vgpu)
        section = self._config.nvidia
        if replace(share, cards=None) == self.default_share():
            return {section.count: 1}
        # Any other share is spelled out in full, or a default would take the place of what it leaves unsaid.
        if section.default_memory and share.memory is None and share.percent is None:
            share = replace(share, percent=100)
        no_cores = {section.cores: 0} if section.default_cores else {}
        return {**no_cores, **nvidia.vgpu_limits(share, section.resources)}

    def select(self, selection: Selection) -> Mapping[str, str]:
        return nvidia.selection_annotations(selection)

    def default_share(self) -> Share | None:
        section = self._config.nvidia
        return Vgpu(section.default_memory, compute=section.default_cores) if section.default_memory else None

    def attach(self, node: NodeSide) -> None:
        self._make_runtime_class()
        plugin = hami_plugin.Plugin(self.api, node, self._version)
        resource = self._config.nvidia.count
        node.serve(DevicePlugin(resource, lambda: nvidia.slot_ids(node.silicon.offered), plugin.allocate))
        node.publish(plugin.look, every=hami_plugin.PERIOD, hears_failures=False)
        # The real one answers a handshake on that tick too. Answering at once would loop on the older releases.
        node.publish(plugin.register, every=2)

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        self._make_runtime_class()
        return {"/config/config.json": self._config.node_file(silicon.hardware, silicon.node)}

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
        return {f"limits.{self._config.nvidia.memory}": memory}

    def configure_node(self, hardware: Hardware, node: str) -> Hardware:
        return self._config.with_split(hardware, node)

    def offered(self, hardware: Hardware, node: str) -> Hardware:
        return self._config.offered(hardware, node)

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        charted = Resolution() if chart is None else settings_from_chart(chart, settings)
        settings = {**settings, **charted.settings}
        config = read_config(settings)
        name = str(settings.get("version") or _version_of(str(settings.get("binary", ""))))
        protocol, unknown = protocol_of(name, settings, _NEWEST)
        version, warnings = parse_version(protocol) or _NEWEST, list(charted.warnings)
        if version[:2] < _OLDEST:
            raise UsageError(
                f"settings.version: {protocol} is older than v2.4, the first whose protocol is known; "
                "if the build is newer than it says, pass --set version=COMMIT --set protocol=RELEASE"
            )
        by_uuid = "filterdevices.uuid of node {} is not honoured: the emulated cards have other ids; give their index"
        warnings += [by_uuid.format(entry.name) for entry in config.entries if entry.filterdevices.uuid]
        # Before v2.4.1 the resources were flags.
        flags = [*settings.get("flags", ()), *["--device-config-file=device-config.yaml"] * (version >= (2, 4, 1))]
        lease = [f"--leader-elect-resource-name={settings.get('scheduler_name')}"]
        election = ["--leader-elect=true", "--leader-elect-resource-namespace=kube-system", *lease]
        derived = {"resources": list(config.nvidia.resources), "election": election * (version >= _ELECTS_SINCE)}
        # No stand-in makes slices.
        without_mig = () if settings.get("plugin") else ("mig",)
        return replace(
            charted,
            settings={**charted.settings, "version": name, "protocol": protocol, "flags": flags}
            | {key: value for key, value in derived.items() if key in settings},
            version=f"v{name}" if name[0].isdigit() and "." in name else name,
            lacks=(*(feature for feature, since in _SINCE.items() if version < since), *without_mig),
            warnings=tuple(warnings),
            notes=tuple(unknown),
            node_labels={**charted.node_labels, **node_selector(flags)},
        )

    @cached_property
    def _config(self) -> Config:
        return read_config(self.context.settings)

    @property
    def _version(self) -> Version:
        return protocol_in(self.context.settings) or _NEWEST

    def _make_runtime_class(self) -> None:
        """Its webhook names the class in each pod, and leaves it to the administrator to make."""
        if name := self._config.nvidia.runtime_class:
            kind = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass"}
            self.api.apply({**kind, "metadata": {"name": name}, "handler": "runc"})


def _version_of(binary: str) -> str:
    first_line = said_by(binary, "version").partition("\n")[0] if binary else ""
    if parse_version(first_line) is None:
        raise UsageError(
            "settings.version: the binary does not say which release it is; pass --set version=v2.10.0, "
            "or for a build between releases --set version=COMMIT --set protocol=v2.10.0"
        )
    return first_line.split()[-1]

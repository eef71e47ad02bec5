"""A target file with its settings decided: what a run tests."""

import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from conformance.dialects.api import BatchDialect, Dialect, nvidia
from conformance.dialects.api.registry import find_batch_dialect, find_dialect
from conformance.files import bundled
from conformance.model.features import OWN_PLUGIN
from conformance.model.hardware import Family, Hardware
from conformance.model.share import Measures
from conformance.model.workload import Workload
from conformance.targets.spec.schema import DevicePluginSection, TargetFile


class Target(BaseModel, frozen=True):
    path: Path
    file: TargetFile
    settings: dict[str, str | list[str]]
    version: str
    lacks: tuple[str, ...] = ()
    """The families and features that the file claims and this version, or these settings, do not have."""
    warnings: tuple[str, ...] = ()
    """Each is about a setting of the user's that is not honoured. `notes` has any other warning."""
    notes: tuple[str, ...] = ()
    node_labels: dict[str, str] = {}
    namespace_selector: dict[str, Any] = {}
    object_selector: dict[str, Any] = {}
    rbac: tuple[dict[str, Any], ...] = ()
    accounts: dict[str, str] = {}
    artifacts: dict[str, str] = {}
    """The hash of each program and the digest of each image, by setting."""
    chart: str = ""
    """From `--chart`."""
    values: tuple[Path, ...] = ()
    """From `--values`."""
    chart_values: dict[str, Any] = Field(default={}, exclude=True)
    """The chart's own, if the user gave values."""
    upgrade: "Target | None" = None
    own_hardware: tuple[Hardware, ...] = ()
    """From `--hardware`."""
    own_workloads: tuple[Workload, ...] = ()
    """From `--workload`."""

    @property
    def families(self) -> list[Family]:
        return [family for family in self.file.families if family not in self.lacks]

    def moved(self, family: Family) -> str:
        """What to tell whoever names a family that it no longer has. Empty for any other."""
        if family in self.file.families or not (new := self.file.moved_families.get(family)):
            return ""
        return (
            f"{self.file.name} is now judged on the family {new}, and no longer on {family}; write {new} in its place"
        )

    def features(self, family: Family) -> list[str]:
        claimed = [*self.file.features, *self.file.family_features.get(family, ())]
        if plugin := self.real_plugin(family):
            claimed += [OWN_PLUGIN, *plugin.features]
        return [name for name in claimed if name not in self.lacks and (name != "upgrade" or self.upgrade)]

    def real_plugin(self, family: Family) -> DevicePluginSection | None:
        """None where our stand-in runs."""
        plugin = self.file.device_plugin
        return plugin if plugin and family in plugin.families and self.settings.get("plugin", True) else None

    @property
    def real_plugin_families(self) -> list[Family]:
        return [family for family in self.file.families if self.real_plugin(family)]

    @property
    def measures(self) -> Measures:
        return Measures(**self.file.shares.model_dump())

    @property
    def expiry(self) -> float:
        """The longest timer that the file or any of its dialects declares."""
        return max(self.file.expiry, *(self.dialect(family).expiry for family in self.file.families))

    def caveats(self, case_name: str, family: Family) -> list[str]:
        """What to say beside a failure of this case, under these settings."""
        return [
            f"This verdict rests on the setting {caveat.setting}. {caveat.text}"
            for caveat in self.file.caveats
            if caveat.case in (case_name, case_name.partition("/")[0])
            and caveat.family in (None, family)
            and all(self._is_set_to(name, patterns) for name, patterns in caveat.when.items())
            and not any(self._is_set_to(name, patterns) for name, patterns in caveat.unless.items())
        ]

    def with_settings(self, changes: dict[str, str]) -> "Target":
        upgrade = self.upgrade and self.upgrade.with_settings(changes)
        return self.model_copy(update={"settings": {**self.settings, **changes}, "upgrade": upgrade})

    def claiming(self, feature: str) -> "Target":
        features = list(dict.fromkeys([*self.file.features, feature]))
        return self.model_copy(update={"file": self.file.model_copy(update={"features": features})})

    def on(self, nodes: Sequence[Hardware]) -> "Target":
        return self.model_copy(
            update={"own_hardware": tuple(nodes), "upgrade": self.upgrade and self.upgrade.on(nodes)}
        )

    def dialect(self, family: Family) -> type[Dialect]:
        return find_dialect(self.file.family_dialects.get(family, self.file.dialect), self.path.parent)

    @property
    def batch_dialect(self) -> type[BatchDialect]:
        return find_batch_dialect(self.file.batch.dialect, self.path.parent) if self.file.batch else BatchDialect

    @property
    def gang_timeout(self) -> float:
        return self.file.batch.gang_timeout if self.file.batch else 0

    def value(self, placeholder: str) -> str | list[str]:
        """The placeholders that are known before any cluster exists."""
        if placeholder.startswith("settings."):
            return self.settings[placeholder.removeprefix("settings.")]
        if placeholder == "mig.resources":
            nodes = [*map(bundled.hardware, bundled.shipped_hardware()), *self.own_hardware]
            return sorted({nvidia.mig_resource(profile.name) for node in nodes for profile in node.profiles})
        return {"python": sys.executable, "here": str(self.path.parent)}[placeholder]

    def _is_set_to(self, name: str, patterns: list[str]) -> bool:
        value = self.settings[name]
        items = [value] if isinstance(value, str) else value
        return any(fnmatchcase(item, pattern) for item in items for pattern in patterns)

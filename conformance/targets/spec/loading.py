"""From a target's name or file, and the user's settings, to a Target. Every mistake is a UsageError."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.dialects.api import Dialect
from conformance.files import vendors
from conformance.files.bundled import FIXTURES
from conformance.files.documents import read_document
from conformance.files.paths import expanded, user_path
from conformance.kube.api import Obj
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError, suggestion
from conformance.targets.artifacts import loader
from conformance.targets.artifacts.charts import open_chart
from conformance.targets.spec import placeholders
from conformance.targets.spec.checks import check_file
from conformance.targets.spec.extending import with_bases
from conformance.targets.spec.schema import Helm, TargetFile
from conformance.targets.spec.settings import Given
from conformance.targets.spec.target import Target

_UPGRADE = "upgrade."
_POLICIES = ("Fail", "Ignore")


def shipped_targets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FIXTURES / "targets").glob("*.yaml"))}


def vendors_targets() -> dict[str, vendors.PluginFile]:
    return vendors.documents("conformance.targets", set(shipped_targets()))


def read_target_file(name: str) -> tuple[Path, TargetFile]:
    shipped, theirs = shipped_targets(), vendors_targets()
    if brought := theirs.get(name):
        try:
            path, file = _read(brought.path)
        except UsageError as error:
            raise brought.error(error) from error
        # Reports and known failures go by the name in the file, so it could otherwise pass for another target.
        if file.name != name:
            raise brought.error(f"{path}: name: {file.name!r} is not {name!r}, as which it is installed")
        return path, file
    path = shipped.get(name) or user_path(name).absolute()
    if name not in shipped and not path.exists():
        hint = suggestion(name, [*shipped, *theirs])
        raise UsageError(f"--target {name}: there is no such file, and no such target; {hint}")
    return _read(path)


def _read(path: Path) -> tuple[Path, TargetFile]:
    file = read_document(path, TargetFile, completed=lambda fields: with_bases(fields, path, shipped_targets()))
    check_file(path, file)
    return path, file


def load_target(
    name: str,
    overrides: Mapping[str, str],
    *,
    chart: str = "",
    values: Sequence[Path] = (),
    kubernetes: str = "",
    containers: bool = False,
) -> Target:
    """`containers` says whether the cluster can run the target as pods."""
    path, file = read_target_file(name)
    own = {key: value for key, value in overrides.items() if not key.startswith(_UPGRADE)}
    later = {key.removeprefix(_UPGRADE): overrides[key] for key in overrides.keys() - own.keys()}
    installed = file.pods.helm if file.pods and (containers or not file.components) else None
    if values and not (chart or installed):
        raise UsageError(f"--values {values[0]}: values need a chart, and {file.name} installs none; pass --chart")
    given = Given(path, file, own)
    objects, unhonoured, chart_values = None, [], {}
    if reference := chart or (_own_chart(given, installed) if installed and values else ""):
        with open_chart(reference, release=file.name, kubernetes=kubernetes) as opened:
            shipped = [path.parent / expanded(given.filled(each)) for each in installed.values] if installed else []
            objects = opened.render([*shipped, *values])
            _blame_values(given, values, lambda files: opened.render([*shipped, *files]), objects)
            unhonoured = [] if installed else opened.unhonoured(values, given.resolve)
            chart_values = opened.defaults if values else {}
    target = _target(given, objects)
    # An installed chart takes effect whether or not the dialect reads it.
    needless = Dialect.resolve({}, ()).warnings if installed else ()
    return target.model_copy(
        update={
            "upgrade": _target(given.upgraded(later), objects) if later or file.upgrade else None,
            "chart": chart,
            "values": tuple(values),
            "chart_values": chart_values,
            "warnings": (*(warning for warning in target.warnings if warning not in needless), *unhonoured),
        }
    )


def choices(target: Target, setting: str) -> list[Obj]:
    command = placeholders.fill_all(target.file.settings[setting].choices_from, target.value)
    try:
        listed = json.loads(_output_elsewhere(command))
        return [{"name": choice["name"], **choice} for choice in listed]
    except (OSError, subprocess.SubprocessError, ValueError, TypeError, KeyError) as error:
        raise UsageError(f"{target.path}: settings.{setting}.choices_from: {error}") from error


def _output_elsewhere(command: Sequence[str]) -> bytes:
    """In an empty folder, as a component runs: `python -m` would import from the user's."""
    words = [str(Path(word).absolute()) if _names_a_file(word) else word for word in command]
    with TemporaryDirectory(prefix="conformance-") as empty:
        return subprocess.run(words, cwd=empty, capture_output=True, check=True, timeout=Seconds.PROGRAM_QUERY).stdout


def _names_a_file(word: str) -> bool:
    return ("/" in word or "." in word) and os.path.isfile(word)  # noqa: PTH113 - it never raises


def mutants_of(target: Target) -> dict[str, Obj]:
    if "mutant" not in target.file.settings:
        raise UsageError(f"--target {target.file.name}: it has no setting `mutant`; only the reference has mutants")
    return {mutant["name"]: mutant for mutant in choices(target, "mutant")}


def prerequisite_files(target: Target) -> list[Path]:
    return placeholders.files_matching(target.file.prerequisites, target.value, target.path, "prerequisites")


def _blame_values(
    given: Given, values: Sequence[Path], render: Callable[[Sequence[Path]], list[Obj]], whole: list[Obj]
) -> None:
    """If the rendered chart is refused, names the values file with which that same complaint begins."""

    def complaint(objects: list[Obj]) -> str:
        try:
            _target(given, objects)
        except UsageError as error:
            return str(error)
        return ""

    if not (final := complaint(whole)):
        return
    for count in reversed(range(len(values))):
        with suppress(UsageError):
            if complaint(render(values[:count])) == final:
                continue
        raise UsageError(f"{values[count]}: it makes the chart render {final.removeprefix(f'{given.path}: ')}")


def _own_chart(given: Given, helm: Helm) -> str:
    reference = expanded(given.filled(helm.chart))
    return str(given.path.parent / reference) if reference and "://" not in reference else reference


def _target(given: Given, chart: Sequence[Obj] | None) -> Target:
    resolution = given.resolve(chart)
    target = Target(
        path=given.path,
        file=given.file,
        settings=dict(resolution.settings),
        version="",
        lacks=resolution.lacks,
        warnings=resolution.warnings,
        notes=resolution.notes,
        node_labels=dict(resolution.node_labels),
        namespace_selector=resolution.namespace_selector,
        object_selector=resolution.object_selector,
        rbac=resolution.rbac,
        accounts=dict(resolution.accounts),
        artifacts=given.artifacts,
    )
    _check_values(target, given.overrides)
    return target.model_copy(update={"version": _version(target, resolution.version) or "unknown"})


def _version(target: Target, found: str) -> str:
    """What the dialect found stands for the setting, which in a target of several projects is only a part."""
    written = target.file.identity.version
    if found and "${settings.version}" not in written:
        return found
    return placeholders.fill(
        written, lambda name: found if found and name == "settings.version" else target.value(name)
    )


def _check_values(target: Target, overrides: Mapping[str, str]) -> None:
    path, file = target.path, target.file
    for name, value in overrides.items():
        if value and file.settings[name].choices_from:
            valid = [choice["name"] for choice in choices(target, name)]
            if value not in valid:
                raise UsageError(f"{path}: settings.{name}: {value!r} is not valid; {suggestion(value, valid)}")
    if file.webhook and (policy := placeholders.fill(file.webhook.failure_policy, target.value)) not in _POLICIES:
        raise UsageError(f"{path}: webhook.failure_policy: {policy!r} is not valid; {suggestion(policy, _POLICIES)}")
    if not (replicas := placeholders.fill(file.replicas, target.value)).isdecimal() or not int(replicas):
        raise UsageError(f"{path}: replicas: expected a whole number above 0, not {replicas!r}")
    if int(replicas) > 1 and not (file.leases or file.kube_scheduler):
        raise UsageError(f"{path}: replicas: a standby needs `leases` or a kube_scheduler")
    commands = {f"components[{index}].command": each.command for index, each in enumerate(file.components)}
    if (plugin := file.device_plugin) and target.real_plugin_families:
        commands |= {"device_plugin.command": plugin.command, "device_plugin.sidecar": plugin.sidecar}
    for field, command in commands.items():
        if command and all(name.startswith(("settings.", "here")) for _, name in placeholders.names_in(command[0])):
            program = placeholders.fill(command[0], target.value)
            if not shutil.which(program) or ("/" in program and not Path(program).is_absolute()):
                cure = "give an absolute path, one that starts with ${here}, or a name on PATH"
                raise UsageError(f"{path}: {field}: there is no program {program!r}; {cure}")
            if cause := loader.obstacle(Path(shutil.which(program) or program)):
                raise HarnessError(f"{path}: {field}: this machine cannot load {program}: {cause}")
    prerequisite_files(target)

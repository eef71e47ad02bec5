"""The mistakes in a target file that its schema cannot show, and that would otherwise look like the target's."""

import re
from pathlib import Path

from conformance.dialects.api.registry import find_batch_dialect, find_dialect
from conformance.files import families
from conformance.model.errors import UsageError, suggestion
from conformance.targets.spec import placeholders
from conformance.targets.spec.schema import TargetFile

# Fields that are filled in before any component exists, and so from the settings alone.
_EARLY = ("identity.", "settings.", "prerequisites", "scheduler_name", "webhook.failure_policy")


def check_file(path: Path, file: TargetFile) -> None:
    _check_sections(path, file)
    _check_settings(path, file)
    _check_caveats(path, file)
    _check_placeholders(path, file)
    _check_addresses(path, file)
    _check_dialects(path, file)


def _check_sections(path: Path, file: TargetFile) -> None:
    sections = {name: getattr(file, name) for name in file.model_fields_set}
    if file.kube_scheduler and "extender" in file.kube_scheduler.model_fields_set:
        sections["kube_scheduler.extender"] = file.kube_scheduler.extender
    for name in (name for name, value in sections.items() if value is None):
        raise UsageError(f"{path}: {name}: is empty; indent its fields below it, write {{}}, or leave it out")
    for name in ("family_dialects", "family_features"):
        for family in getattr(file, name).keys() - set(file.families):
            raise UsageError(f"{path}: {name}: {family} is not among the families")


def _check_settings(path: Path, file: TargetFile) -> None:
    images = [name for name, setting in file.settings.items() if setting.type == "image"]
    given_images = [name for name, each in file.settings.items() if each.in_image and not each.in_image.setting]
    for name, setting in file.settings.items():
        where = f"{path}: settings.{name}"
        if isinstance(setting.default, list) and setting.type != "text":
            raise UsageError(f"{where}.default: only a setting of type text may be a list")
        if setting.in_image and setting.type != "program":
            raise UsageError(f"{where}.in_image: only a setting of type program can be in an image")
        if setting.in_image and setting.in_image.optional and setting.default != "":
            raise UsageError(f'{where}.default: must be "", since the program is optional')
        if setting.in_image and (image := setting.in_image.setting) not in ("", *images, *given_images):
            lack = f"there is no setting {image!r} of type image; {suggestion(image, images)}"
            raise UsageError(f"{where}.in_image.setting: {lack}")
    for name in file.upgrade.keys() - file.settings.keys():
        raise UsageError(f"{path}: upgrade: there is no setting {name!r}; {suggestion(name, file.settings)}")


def _check_caveats(path: Path, file: TargetFile) -> None:
    for index, caveat in enumerate(file.caveats):
        where = f"{path}: caveats[{index}]"
        if caveat.family and caveat.family not in file.families:
            raise UsageError(f"{where}.family: {caveat.family} is not among the families")
        for field, names in (("when", caveat.when), ("unless", caveat.unless)):
            for name in names.keys() - file.settings.keys():
                raise UsageError(f"{where}.{field}: there is no setting {name!r}; {suggestion(name, file.settings)}")


def _check_addresses(path: Path, file: TargetFile) -> None:
    def check(field: str, text: str, form: str, problem: str) -> None:
        # A setting can make anything of it.
        if "${settings." not in text and not re.fullmatch(form, text):
            raise UsageError(f"{path}: {field}: {text!r} {problem}")

    for index, component in enumerate(file.components):
        form = r"|https?://.+|[^/]*:(\d+|\$\{port\..*\})"
        check(f"components[{index}].ready", component.ready, form, "is neither HOST:PORT nor an http(s) URL")
        check(f"components[{index}].metrics", component.metrics, r"|https?://.+", "must start with http:// or https://")
    if file.kube_scheduler and (extender := file.kube_scheduler.extender):
        check("kube_scheduler.extender.url", extender.url, r"https?://.+", "must start with http:// or https://")
    if file.webhook:
        check("webhook.url", file.webhook.url, r"https://.+", "must start with https://")
    for index, webhook in enumerate(file.webhooks):
        check(f"webhooks[{index}].url", webhook.url, r"https://.+", "must start with https://")


def _check_placeholders(path: Path, file: TargetFile) -> None:
    early = ["python", "here", *(f"settings.{name}" for name in file.settings)]
    per_node = tuple(f"components[{index}]" for index, each in enumerate(file.components) if each.per == "node")
    for field, name in placeholders.names_in(file.model_dump()):
        late = not field.startswith(_EARLY)
        known = [*early, *placeholders.FIXED] if late else [*early]
        if field.startswith(per_node):
            known += placeholders.PER_NODE
        if field.startswith("device_plugin."):
            known = [*early, "host", "kubeconfig", "node.name"]
        if field.startswith("device_plugin.sidecar"):
            known.append("plugin.program")
        if re.match(r"upgrade\.|settings\..*\.default", field):
            known, late = ["python", "here"], False
        if name not in known and not (late and name.startswith("port.")):
            raise UsageError(f"{path}: {field}: ${{{name}}} means nothing here; {suggestion(name, set(known))}")


def _check_dialects(path: Path, file: TargetFile) -> None:
    claimed = {*file.features, *(name for names in file.family_features.values() for name in names)}
    if not file.batch and (unsayable := sorted(claimed & {"gangs", "queues", "protected-pods"})):
        raise UsageError(f"{path}: batch: is missing, and the feature {unsayable[0]} needs it")
    try:
        if file.batch:
            find_batch_dialect(file.batch.dialect, path.parent)
    except UsageError as error:
        raise UsageError(f"{path}: batch.dialect: {error}") from error
    for family in file.families:
        field = f"family_dialects.{family}" if family in file.family_dialects else "dialect"
        name = file.family_dialects.get(family, file.dialect)
        try:
            dialect = find_dialect(name, path.parent)
        except UsageError as error:
            raise UsageError(f"{path}: {field}: {error}") from error
        if family not in dialect.families and families.family(family).geometry.shape not in dialect.shapes:
            raise UsageError(
                f"{path}: families: the dialect {name} has no {family}, only {', '.join(dialect.families)}"
            )

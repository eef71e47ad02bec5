"""The manifest of the open catalogue, made from the cases as they are now."""

from collections.abc import Mapping
from dataclasses import asdict

from conformance.catalogue import finding
from conformance.catalogue.manifest import CATALOGUE, Catalogue, Entry, KnownSymptom, ShippedTarget
from conformance.devices.families import SHIPPED
from conformance.files import bundled
from conformance.files.documents import read_yaml
from conformance.files.syntax import yaml_data
from conformance.model.acts import Mark
from conformance.model.case import Case
from conformance.model.deadlines import Deadlines
from conformance.model.hardware import Family
from conformance.targets.spec.loading import read_target_file

Outlines = Mapping[tuple[str, int, Family], tuple[Mark, ...]]
"""By a case's name, its revision and the family."""


def draft(outlines: Outlines) -> Catalogue:
    # Not `finding.catalogue()`, which also has the cases of installed packages.
    cases = [case for file in sorted(bundled.CASES.glob("test_*.py")) for case in finding.cases_in(file.resolve())]
    targets = [read_target_file(file.stem)[1] for file in sorted((bundled.FIXTURES / "targets").glob("*.yaml"))]
    symptoms = read_yaml(bundled.FIXTURES / "symptoms.yaml")
    hardware = sorted({name for case in cases for name in _ours(case).values()})
    return Catalogue(
        schema_version=2,
        number=CATALOGUE,
        version=str(CATALOGUE),
        required_as="required cases",
        deadlines=asdict(Deadlines()),
        never_real=("devices",),
        targets={file.name: ShippedTarget(claimed_by=file.claimed_by, control=file.control) for file in targets},
        hardware={name: str(bundled.hardware(name)) for name in hardware},
        symptoms={link: KnownSymptom(**symptom) for link, symptom in symptoms.items()},
        entries=tuple(_entry(case, outlines) for case in sorted(cases, key=lambda case: not case.founding)),
    )


def outlines_in(catalogue: Catalogue) -> Outlines:
    return {(e.name, e.revision, family): outline for e in catalogue.entries for family, outline in e.outlines.items()}


def as_yaml(catalogue: Catalogue) -> str:
    fields = catalogue.model_dump(mode="json", exclude_defaults=True)
    return yaml_data.dump(fields, default_flow_style=None, width=116)


def _ours(case: Case) -> dict[Family, str]:
    return {family: hardware for family, hardware in case.families.items() if family in SHIPPED}


def _entry(case: Case, outlines: Outlines) -> Entry:
    keys = {family: (case.name, case.revision, family) for family in _ours(case)}
    return Entry(
        name=case.name,
        revision=case.revision,
        level=case.level,
        features=case.features,
        provisional=case.provisional,
        founding=case.founding,
        topic=case.topic,
        requirement=case.requirement,
        sources=case.sources,
        cause=case.cause,
        hardware=_ours(case),
        needs=case.needs,
        outlines={family: outlines[key] for family, key in keys.items() if key in outlines},
    )

"""`conformance list`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from conformance.catalogue.finding import beyond_catalogue, catalogue, vendors_cases
from conformance.files import bundled, families
from conformance.model.case import Case
from conformance.report.render import terminal
from conformance.running.options import declare_options, family_from
from conformance.targets.spec.loading import load_target, mutants_of, read_target_file, shipped_targets, vendors_targets

Entry = dict[str, Any]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "what", choices=["cases", "targets", "families", "hardware", "mutants"], nargs="?", default="cases"
    )
    parser.add_argument("--target", default="reference", metavar="NAME|FILE", help="whose mutants (default: reference)")
    declare_options(parser.add_argument, "list")
    own = "a family of your own, which the list then has too"
    parser.add_argument("--family", action="append", default=[], metavar="FILE", help=own)
    parser.add_argument("--json", action="store_true", help="print a list of objects, each with a `name`")


def run(options: Namespace, command: list[str]) -> int:
    for text in options.family:
        bundled.checked(family_from(text))
    listers: dict[str, Callable[[], list[Entry]]] = {
        "cases": partial(_cases, options.cases),
        "targets": _targets,
        "families": _families,
        "hardware": _hardware,
        "mutants": partial(_mutants, options.target),
    }
    entries = listers[options.what]()
    if options.json:
        print(json.dumps(entries, indent=1))
        return 0
    out = terminal.console()
    for entry in entries:
        out.print(entry["name"], style="bold")
        if package := entry.get("package"):
            out.print(f"  from the package {package}")
        for line in _details(entry):
            out.print(f"  {line}")
    return 0


def _cases(own: Sequence[Path]) -> list[Entry]:
    entries, theirs = [], vendors_cases()
    packages = {case.id: file.package for file, cases in theirs.items() for case in cases}
    by_id: dict[str, list[Case]] = {}
    for case in [*catalogue(), *sorted(catalogue(beyond_catalogue(own)), key=lambda case: case.id)]:
        if case not in by_id.setdefault(case.id, []):
            by_id[case.id].append(case)
    for name, cases in by_id.items():
        variants = [
            {
                "name": case.variant,
                "requirement": case.requirement,
                "level": case.level,
                "feature": case.feature,
                "families": list(case.families),
            }
            for case in cases
        ]
        sources = list(dict.fromkeys(link for case in cases for link in case.links))
        origin = {"package": packages.get(name), "topic": cases[0].topic, "sources": sources}
        entries.append({"name": name, **origin, "variants": variants})
    return entries


def _targets() -> list[Entry]:
    packages = {name: file.package for name, file in vendors_targets().items()}
    files = [read_target_file(name)[1] for name in [*shipped_targets(), *packages]]
    return [
        {
            "name": file.name,
            "package": packages.get(file.name),
            "description": f"{file.identity.project} ({file.identity.organization})",
            "families": file.families,
            "settings": {name: setting.description for name, setting in file.settings.items()},
        }
        for file in files
    ]


def _families() -> list[Entry]:
    return [
        {
            "name": each.name,
            "package": each.package,
            "description": each.description,
            "traits": sorted(each.geometry.traits),
            **asdict(each.geometry),
            "nodes": each.nodes,
        }
        for each in map(bundled.checked, families.known().values())
    ]


def _hardware() -> list[Entry]:
    packages = {name: file.package for name, file in bundled.vendors_hardware().items()}
    packages |= {name: each.package for name, each in bundled.families_hardware().items() if each.package}
    return [
        {key: value for key, value in asdict(each).items() if key != "geometry"}
        | {"devices": len(each.devices), "package": packages.get(each.name)}
        for each in map(bundled.hardware, bundled.hardware_names())
    ]


def _mutants(target: str) -> list[Entry]:
    return list(mutants_of(load_target(target, {})).values())


def _details(entry: Entry) -> list[str]:
    if "variants" in entry:
        lines = [
            f"{each['name']} [{', '.join(each['families'])}; {each['feature'] or 'core'}]: {each['requirement']}"
            for each in entry["variants"]
        ]
        return [*lines, *entry["sources"]]
    if "traits" in entry:
        nodes = ", ".join(dict.fromkeys(entry["nodes"].values()))
        return [*filter(None, [entry["description"]]), f"traits: {', '.join(entry['traits'])}; tried on {nodes}"]
    if "model" in entry:
        return [f"{entry['devices']} x {entry['model']}: {entry['family']}"]
    if "settings" in entry:
        settings = [f"--set {name}=  {text}" for name, text in entry["settings"].items()]
        return [f"{entry['description']}: {', '.join(entry['families'])}", *settings]
    return [entry["description"], f"fails {', '.join(entry['cases'])}"]

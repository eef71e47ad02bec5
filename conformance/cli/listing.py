"""`conformance list`"""

import json
from argparse import ArgumentParser, Namespace
from itertools import groupby
from typing import Any

from conformance.catalogue.finding import catalogue
from conformance.report.render import terminal
from conformance.targets.spec.loading import choices, load_target, read_target_file, shipped_targets

Entry = dict[str, Any]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("what", choices=["cases", "targets", "mutants"], nargs="?", default="cases")
    parser.add_argument("--json", action="store_true", help="print a list of objects, each with a `name`")


def run(options: Namespace, command: list[str]) -> int:
    entries = {"cases": _cases, "targets": _targets, "mutants": _mutants}[options.what]()
    if options.json:
        print(json.dumps(entries, indent=1))
        return 0
    out = terminal.console()
    for entry in entries:
        out.print(entry["name"], style="bold")
        for line in _details(entry):
            out.print(f"  {line}")
    return 0


def _cases() -> list[Entry]:
    entries = []
    for name, group in groupby(catalogue(), lambda case: case.id):
        cases = list(group)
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
        entries.append({"name": name, "topic": cases[0].topic, "sources": sources, "variants": variants})
    return entries


def _targets() -> list[Entry]:
    files = [read_target_file(name)[1] for name in shipped_targets()]
    return [
        {
            "name": file.name,
            "description": f"{file.identity.project} ({file.identity.organization})",
            "families": file.families,
            "settings": {name: setting.description for name, setting in file.settings.items()},
        }
        for file in files
    ]


def _mutants() -> list[Entry]:
    return choices(load_target("reference", {}), "mutant")


def _details(entry: Entry) -> list[str]:
    if "variants" in entry:
        lines = [
            f"{each['name']} [{', '.join(each['families'])}; {each['feature'] or 'core'}]: {each['requirement']}"
            for each in entry["variants"]
        ]
        return [*lines, *entry["sources"]]
    if "settings" in entry:
        settings = [f"--set {name}=  {text}" for name, text in entry["settings"].items()]
        return [f"{entry['description']}: {', '.join(entry['families'])}", *settings]
    return [entry["description"], f"fails {', '.join(entry['cases'])}"]

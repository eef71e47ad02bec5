"""Writes the pages of `docs/` that are made from the code. A test fails if one differs from what this would write."""

import json
import re
from argparse import SUPPRESS, Action, ArgumentParser
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from math import inf
from pathlib import Path
from typing import Any

import cases_page
import fault_stubs
import faults_page
import griffe

import conformance
from conformance import cli
from conformance.audit.rules import RULES
from conformance.dialects import api
from conformance.scenarios.dimensions import DIMENSIONS
from conformance.targets.spec import json_schema, placeholders

ROOT = Path(__file__).resolve().parent.parent
_NOT_PUBLIC = "# The rest is the lab's own"
# The harness uses these classes too, and promises a dialect only this much of them.
_PROMISED = {
    "Api": ("get", "find", "items", "create", "apply", "patch", "delete", "request"),
    "Hardware": (
        "family",
        "model",
        "devices",
        "units",
        "memory",
        "split",
        "groups",
        "profiles",
        "compute",
        "memory_of",
        "model_of",
        "with_memory",
    ),
    "Silicon": ("node", "hardware", "offered", "slices", "slice", "open", "make_slice", "destroy_slice"),
    "Write": ("component", "method", "resource", "name", "body", "json"),
    "CannotExpressError": (),
}
# A case or a dialect meets these through the public names, and has no need to import them.
_OF_CASES = ("PodOptions", "Deployment", "TargetFaults", "ArmedFault")
_OF_DIALECTS = ("Device", "Profile")


def pages() -> dict[str, str]:
    """The text of each, by its path below `docs/`."""
    package = griffe.load("conformance", search_paths=[ROOT], resolve_aliases=True)
    assert isinstance(package, griffe.Module)
    return {
        "cases.md": cases_page.page(),
        "reference/audit.md": _page("The audit's rules", _audit()),
        "reference/commands.md": _page("Commands", _commands()),
        "reference/target-file.md": _page("The target file", _target_file()),
        "reference/case-api.md": _page("The API of cases", _case_api(package)),
        "reference/faults.md": _page("Faults", _faults()),
        "reference/dimensions.md": _page("The dimensions of a hunt", _dimensions()),
        "reference/dialect-api.md": _page("The API of dialects", _dialect_api(package)),
        "schemas/target.schema.json": json_schema.render(),
    }


def _page(title: str, blocks: Iterable[str]) -> str:
    made = "<!-- Made by `python scripts/reference_pages.py`. Edit the code, not this page. -->"
    return "\n\n".join([f"# {title}", made, *filter(None, blocks)]) + "\n"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([f"| {' | '.join(heads)} |", "|" + "---|" * len(heads), *lines]) if lines else ""


def _audit() -> Iterator[str]:
    yield "Each rule is checked over a trial's whole history, in reports of its first catalogue and of later ones."
    rows = [(f"`{rule.name}`", rule.summary, str(rule.since)) for rule in RULES]
    yield _table(("rule", "what must hold", "first catalogue"), rows)


def _faults() -> Iterator[str]:
    yield (
        "A case stages a fault with [a method of the lab](case-api.md), and a scenario with "
        "[a step](case-api.md#steps) that has its name. The last column has the words in which a reproducer asks for "
        "it. In [a live lab](../debugging.md), `lab help` lists those that `lab` takes."
    )
    yield _table(("fault", "what it does", "method or step", "needs", "excuses", "by hand"), faults_page.faults())
    yield (
        "An excuse that concerns a node or its pods holds only on the node that has the fault, and the target may "
        "take that node out of service until the fault ends. A fault of devices excuses only until the target has had "
        "time to hear of each change. A fault at one of the target's requests gives the target more time for the pods "
        "that it may have hit."
    )
    yield "## Abilities"
    yield (
        "The back end, the target file and the dialect decide which of these a run has. A case that declares a fault "
        "is `unsupported` without the abilities that the fault needs, and gets no cluster. "
        "A hunt leaves such a fault out."
    )
    yield _table(("ability", "what a report says without it"), faults_page.abilities())


def _dimensions() -> Iterator[str]:
    yield (
        "In [a hunt](../hunting.md), each leads a scenario in turn, with up to three others. "
        "Those for gangs, priorities and queues go only with each other."
    )
    names = defaultdict(list)
    for name, dimension in DIMENSIONS.items():
        names[type(dimension).__module__].append(f"`{name}`")
    rows = [(", ".join(group), import_module(module).__doc__ or "") for module, group in names.items()]
    yield _table(("dimension", "what varies"), rows)


def _commands() -> Iterator[str]:
    usages, takers = [], defaultdict(list)
    for name, (module, summary) in cli._COMMANDS.items():
        parser = ArgumentParser(add_help=False)
        import_module(f"conformance.cli.{module}").declare(parser)
        shown = [action for action in parser._actions if action.help != SUPPRESS]
        arguments = [action for action in shown if not action.option_strings]
        usage = " ".join(["conformance", name, *map(_value, arguments)])
        explained = [f"`{_value(action)}`: {_help(action)}" for action in arguments if action.help]
        usages.append((f"`{usage}`", ". ".join([summary, *explained])))
        for action in shown:
            if action.option_strings:
                flag = f"{action.option_strings[-1]} {_value(action)}".strip()
                takers[f"`{flag}`", _help(action)].append(name)
    yield "[Reports](../reports.md#exit-status) has the exit statuses. `pytest cases/` takes the options of `run`."
    yield _table(("command", "what it does"), usages)
    yield "## Options"
    yield _table(("option", "meaning", "commands"), [(*option, ", ".join(names)) for option, names in takers.items()])


def _value(action: Action) -> str:
    if action.nargs == 0:
        return ""
    value = str(action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper())
    return {"?": f"[{value}]", "+": f"{value}...", "*": f"[{value}...]"}.get(str(action.nargs), value)


def _help(action: Action) -> str:
    repeats = "; may be given several times" if type(action).__name__ == "_AppendAction" else ""
    return (action.help or "") % vars(action) + repeats


def _target_file() -> Iterator[str]:
    schema = json.loads(json_schema.render())
    yield (
        "[The schema](../schemas/target.schema.json) lets an editor check a file. An unknown key is an error. "
        "Unquoted text stays as it was typed: `2.10` is not 2.1. The file may be UTF-8 or, with a BOM, UTF-16."
    )
    for name, model in {"The top level": schema, **schema["$defs"]}.items():
        yield f"## {name}"
        yield model.get("description", "")
        rows = [
            (
                f"`{field}`",
                _type(about),
                _default(about, field in model.get("else", model).get("required", ())),
                about.get("description", ""),
            )
            for field, about in model["properties"].items()
        ]
        yield _table(("field", "type", "default", "meaning"), rows)
    yield "## Placeholders"
    meanings = {
        "settings.NAME": "A setting. A word of a command that is only a list setting becomes that list's words.",
        "port.NAME": "A free port, the same for each use of that name. Each node has its own.",
        **placeholders.FIXED,
        **placeholders.PER_NODE,
    }
    yield _table(("placeholder", "value"), [(f"`${{{name}}}`", meaning) for name, meaning in meanings.items()])
    yield (
        "`identity`, `prerequisites`, `scheduler_name` and `failure_policy` take only settings, `${here}` and "
        "`${python}`. `$${` is a plain `${`. The strings of `pods` and of its manifests take settings, `${here}`, "
        "`${package}` and those marked for `pods`; in a manifest, any other `${...}` is left alone."
    )


def _type(about: dict[str, Any]) -> str:
    match about:
        case {"$ref": reference}:
            name = reference.rpartition("/")[2]
            return f"[{name}](#{name.lower()})"
        case {"anyOf": options}:
            names = [_type(option) for option in options if option.get("type") != "null"]
            # A number or a truth value in the place of a text is taken as it was typed.
            return " or ".join(name for name in names if "text" not in names or name not in ("number", "boolean"))
        case {"enum": values}:
            return "[features](../cases.md#features)" if "failover" in values else " or ".join(f"`{v}`" for v in values)
        case {"items": item}:
            return f"list of {_type(item)}"
        case {"additionalProperties": dict(value)}:
            return f"map to {_type(value)}"
    return str(about["type"]).replace("string", "text")


def _default(about: dict[str, Any], required: bool) -> str:
    if required:
        return "required"
    value = about.get("default")
    if value in (None, "", []) or isinstance(value, dict):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _case_api(package: griffe.Module) -> Iterator[str]:
    yield (
        "These names keep working in later releases; everything else may change. Import them from `conformance`. "
        "[Writing a case](../writing-a-case.md) has an example. `lab.target` is a `TargetFaults`, and a fault that "
        "is a `with` block undoes itself."
    )
    classes = _classes(package)
    names = sorted(set(conformance.__all__) - {"steps"}, key=lambda name: (name not in ("Lab", "Pod", "Node"), name))
    yield from _describe([*(package[name] for name in names), *(classes[name] for name in _OF_CASES)])
    yield from _steps(package["scenarios.steps"])


def _steps(module: griffe.Module) -> Iterator[str]:
    """The module's functions are the interpreter's own."""
    members = list(_public(module))
    yield "## steps"
    yield _text(module)
    rows = []
    for step in (member for member in members if member.is_class):
        rows.append((f"`{step.name}`", "", _text(step)))
        rows += [("", *_row(field)) for field in _public(step)]
    yield _table(("step", "field", "meaning"), rows)
    types = [(f"`{member.name}`", f"`{member.value}`") for member in members if member.is_attribute]
    types += [(f"`{name}`", f"`Literal{list(values)}`") for name, values in fault_stubs.KINDS.items()]
    yield _table(("type", "values"), types)


def _dialect_api(package: griffe.Module) -> Iterator[str]:
    yield (
        "These names keep working in later releases; everything else may change. Import them from "
        "`conformance.dialects.api`. [Dialects](../dialects.md) has an example, and "
        "[the API of cases](case-api.md) has the shares and `Container`."
    )
    classes = _classes(package)
    names = sorted(
        (name for name in api.__all__ if name not in conformance.__all__), key=lambda name: name != "Dialect"
    )
    yield from _describe(
        [*(package[f"dialects.api.{name}"] for name in names), *map(classes.__getitem__, _OF_DIALECTS)]
    )


def _classes(module: griffe.Module) -> dict[str, griffe.Class]:
    """Every class that is defined in a module or below it, but for the reference's."""
    found: dict[str, griffe.Class] = {}
    for name, member in module.members.items():
        if isinstance(member, griffe.Module) and name != "reference":
            found |= _classes(member)
        elif isinstance(member, griffe.Class):
            found[name] = member
    return found


def _describe(members: Sequence[Any]) -> Iterator[str]:
    targets = [member.final_target if member.is_alias else member for member in members]
    for target in targets:
        if target.is_class or target.is_module:
            yield f"## {target.name}"
            yield _text(target)
            yield _table(("member", "meaning"), map(_row, _public(target)))
    yield "## Functions and types"
    yield _table(("name", "meaning"), [_row(target) for target in targets if target.is_function or target.is_attribute])


def _public(owner: Any) -> Iterator[Any]:
    """Its own and its bases' members above the line that ends the public API."""
    if owner.name in _PROMISED:
        yield from (owner[name] for name in _PROMISED[owner.name])
        return
    for each in [owner, *(owner.mro() if owner.is_class else ())]:
        first = each.lineno or 1
        end = next((first + n for n, line in enumerate(each.lines) if _NOT_PUBLIC in line), inf)
        for name, member in each.members.items():
            # `kind` tells the shares apart in a history.
            tag = name == "kind" and owner.path.startswith("conformance.model.share.")
            public = not (name.startswith("_") or tag) or (owner.name, name) == ("Follower", "__init__")
            if public and not member.is_alias and member.lineno < end:
                yield member


def _row(member: Any) -> tuple[str, str]:
    if member.is_function:
        parameters = re.sub(r"^\((self|cls)(, )?", "(", _parameters(member))
        name = member.parent.name if member.name == "__init__" else member.name
        marks = [str(member.returns), *(str(decorator.value) for decorator in member.decorators)]
        block = "with " if any("contextmanager" in mark.lower() for mark in marks) else ""
        returns = "" if block or str(member.returns) == "None" else f" -> {member.returns}"
        required = "Required. " if "abstractmethod" in member.labels else ""
        return f"`{block}{name}{parameters}{returns}`", required + _text(member)
    kind = ": " + re.sub(r"^ClassVar\[(.*)\]$", r"\1", str(member.annotation)) if member.annotation else ""
    declared = member.value is not None and (
        "class-attribute" in member.labels or member.annotation or member.parent.is_module
    )
    value = f" = {member.value}" if declared and not str(member.value).startswith("field(") else ""
    return f"`{member.name}{kind}{value}`", _text(member)


def _parameters(function: griffe.Function) -> str:
    words, starred = [], False
    for parameter in function.parameters:
        if parameter.kind == griffe.ParameterKind.var_positional:
            words.append(f"*{parameter.name}")
            starred = True
        elif parameter.kind == griffe.ParameterKind.var_keyword:
            words.append(f"**{parameter.name}")
        else:
            if parameter.kind == griffe.ParameterKind.keyword_only and not starred:
                words.append("*")
                starred = True
            words.append(parameter.name if parameter.default is None else f"{parameter.name}={parameter.default}")
    return f"({', '.join(words)})"


def _text(member: Any) -> str:
    return str(member.docstring.value) if member.docstring else ""


if __name__ == "__main__":
    # First, as the pages are read from the source.
    for path, text in fault_stubs.stubs().items():
        (ROOT / path).write_text(text)
    for path, text in pages().items():
        (ROOT / "docs" / path).parent.mkdir(exist_ok=True)
        (ROOT / "docs" / path).write_text(text)

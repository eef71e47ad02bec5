"""Every time limit is in model/deadlines.py."""

import ast
import re
from pathlib import Path

import pytest

from conformance.files import bundled
from conformance.model.deadlines import Seconds

TABLE = bundled.PACKAGE / "model/deadlines.py"
# The reference is a program of its own, and a dialect's periods are those of its vendor's software.
APART = re.compile(r"reference/|dialects/(?!api/)")
OF_TIME = re.compile(r"seconds|timeout$|deadline|duration|grace|longest_sleep|pause$", re.IGNORECASE)
WAITS = {"sleep", "wait", "wait_for", "until", "join", "result", "settimeout", "stop_after_delay", "timedelta"}
TICK = 0.2
"""A pause of at most this long between two looks ends no wait, and so is no limit."""


def is_fixed_time(value):
    match value:
        case ast.Constant(int() | float() as number):
            return not isinstance(number, bool) and number > TICK
        case ast.Constant(str() as text):
            return bool(re.fullmatch(r"[1-9]\d*(ms|s|m|h)", text))
        case ast.Tuple(parts):
            return any(map(is_fixed_time, parts))
        case ast.IfExp(_, one, other):
            return is_fixed_time(one) or is_fixed_time(other)
        case ast.BinOp(left, _, right):
            return is_fixed_time(left) and is_fixed_time(right)
    return False


def named_values(node):
    """Each value that this node gives a name to, or passes to a function that waits."""
    match node:
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
            yield ast.unparse(target), value
        case ast.keyword(str() as name, value):
            yield name, value
        case ast.arguments():
            yield from zip([each.arg for each in reversed(node.args)], reversed(node.defaults), strict=False)
            yield from zip([each.arg for each in node.kwonlyargs], node.kw_defaults, strict=True)
        case ast.Dict(keys, values):
            yield from (
                (str(key.value), value) for key, value in zip(keys, values, strict=True) if hasattr(key, "value")
            )
        case ast.Call(function, arguments) if ast.unparse(function).rpartition(".")[2] in WAITS:
            yield from (("seconds", value) for value in arguments)


def limits_in(source):
    pairs = (pair for node in ast.walk(ast.parse(source)) for pair in named_values(node))
    # NVML has a status of this name.
    return [
        value.lineno for name, value in pairs if OF_TIME.search(name) and name != "TIMEOUT" and is_fixed_time(value)
    ]


def sources():
    files = {str(file.relative_to(bundled.PACKAGE)): file for file in bundled.PACKAGE.rglob("*.py") if file != TABLE}
    return {name: Path.read_text(file) for name, file in files.items() if not APART.match(name)}


@pytest.mark.parametrize(
    "source",
    [
        "_PULL_SECONDS = 60 * 60",
        "run(command, timeout=30)",
        "def pull(image, seconds=120): ...",
        "def stop(*, grace=5): ...",
        "time.sleep(1)",
        "waiter.until(ready, 2.5)",
        "{'httpTimeout': '30s'}",
    ],
)
def test_a_limit_is_recognised(source):
    assert limits_in(source) == [1]


def test_no_limit_lies_outside_the_table():
    assert [f"{name}:{line}" for name, source in sources().items() for line in limits_in(source)] == []


def test_each_limit_of_the_table_is_in_use():
    used = set(re.findall(r"\bSeconds\.(\w+)", "".join(sources().values())))
    assert used == {name for name in vars(Seconds) if name.isupper()}

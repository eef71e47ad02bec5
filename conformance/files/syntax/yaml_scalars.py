"""What an unquoted word means to Helm and Kubernetes, whose YAML is neither quite 1.1 nor 1.2."""

import math
import re

NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {
    spelling: meaning
    for meaning, words in ((True, ("y", "yes", "on", "true")), (False, ("n", "no", "off", "false")))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")

Scalar = str | int | float | bool | None


def meaning(word: str) -> Scalar:
    """A date, a time such as 1:30 and a bare `=` are text."""
    if word in NULLS:
        return None
    if word[0] not in "+-.0123456789":
        return _BOOLEANS.get(word, word)
    if _NOT_FINITE.fullmatch(word):
        return float(word.replace(".", ""))
    # Go reads a word that starts with a point by its own rule, which allows an underscore only between digits.
    digits = re.sub(r"(?<=[0-9])_(?=[0-9])", "", word) if word[0] == "." else word.replace("_", "")
    base = 8 if _OCTAL.fullmatch(digits) else 0
    if (base or _INTEGER.fullmatch(digits)) and -(2**63) <= int(digits, base) < 2**64:
        return int(digits, base)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return word


def as_key(value: str | int | float | bool) -> str:
    """They turn YAML into JSON, whose keys are text."""
    return str(value).lower() if isinstance(value, bool) else str(value)

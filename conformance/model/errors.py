"""The ways in which work stops early, each with its own exit status or verdict."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(Exception):
    """The user's mistake: a bad option or file. Exit status 2, with no traceback."""


class HarnessError(Exception):
    """Our trouble, or the cluster's. The verdict is `error`, never `fail`."""


class UnsupportedError(Exception):
    """The case cannot be judged on this target or back end."""

    code = "not-claimed"


class CannotExpressError(UnsupportedError):
    """The dialect has no way to ask for this."""

    code = "cannot-express"


class CannotStageError(UnsupportedError):
    """The back end has no way to set this up."""

    code = "cannot-stage"


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message that points from a wrong name to the valid ones."""
    names = sorted(known)
    if not names:
        return "there are none"
    nearest = get_close_matches(word, names, n=1, cutoff=0)[0]
    return f"the nearest is {nearest!r}" + (f" (valid: {', '.join(names)})" if len(names) <= 12 else "")

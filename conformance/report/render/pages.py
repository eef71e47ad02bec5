"""Fills in the HTML templates. Every value is escaped, and a page runs no script and loads nothing."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from conformance.report.render import wording
from conformance.report.text import printable
from conformance.report.waivers import is_known


def fill(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("conformance.report.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_shown,
    )
    environment.globals["wording"] = wording
    environment.tests["web_address"] = lambda text: text.startswith(("https://", "http://"))
    environment.tests["known"] = is_known
    environment.filters["with_code"] = _with_code
    return environment


def _with_code(text: str) -> Markup:
    """Backticks mark code."""
    parts = enumerate(re.split(r"`([^`]+)`", printable(text)))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value

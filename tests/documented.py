"""The names that the reference pages show, which are the public ones."""

import re


def names_in(docs):
    """Each member as `page: Section.member`, with its parameters as the page spells them."""
    names = {}
    for page in ("case-api", "dialect-api", "target-file"):
        section = ""
        for line in (docs / "reference" / f"{page}.md").read_text().splitlines():
            if line.startswith("## "):
                section = line[3:].strip("`")
            elif member := re.match(r"\| `([\w.${}]+)(?:\((.*?)\))?(?::| ->|`)", line):
                parameters = re.sub(r"\(\)|'[^']*'", "_", member[2] or "").split(", ")
                names[f"{page}: {section}.{member[1]}"] = [re.sub(r"=.*", "=", each) for each in parameters if each]
    return names


def flags_in(docs):
    """By command."""
    flags = {}
    for flag, commands in re.findall(
        r"(?m)^\| `(--[\w-]+).*\| ([^|]+) \|$", (docs / "reference/commands.md").read_text()
    ):
        for command in commands.split(", "):
            flags.setdefault(command, []).append(flag)
    return flags

"""`${settings.binary}`, `${port.http}` and the like, in the strings of a target file."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from conformance.files.paths import expanded
from conformance.model.errors import UsageError

Lookup = Callable[[str], str | list[str]]
OF_PODS = {
    "pods.image": "Under `pods`: the image of `build`.",
    "pods.kube_scheduler": "Under `pods`: the image of the cluster's kube-scheduler.",
    "pods.ca_bundle": "Under `pods`: the serving certificate's authority, for a webhook's `caBundle`.",
}
FIXED = {
    "here": "The folder of the target file.",
    "python": "The suite's Python.",
    "package": "The folder of the suite's package.",
    "host": "The address to listen on.",
    "dir": "The component's working directory.",
    "kubeconfig": "The component's kubeconfig.",
    "elect": "`true` while a standby runs, and otherwise `false`. For a flag such as `--leader-elect`.",
    "mig.resources": "A list of `nvidia.com/mig-PROFILE`, for each profile of the bundled cards and of `--hardware`.",
    "tls.cert": "The path of a serving certificate for `${host}`.",
    "tls.key": "The path of its key.",
    "tls.ca": "The path of its authority.",
    "tls.cert_pem": "The certificate as text. Under `pods`, it is for `NAME.NAMESPACE.svc` of each Service.",
    "tls.key_pem": "Its key as text.",
    **OF_PODS,
}
PER_NODE = {
    "node.name": "With `per: node`: the node's name.",
    "node.driver": "With `per: node`: the node's driver socket.",
    "node.kubelet": "With `per: node`: the folder of the node's kubelet.",
}
_PLACEHOLDER = re.compile(r"\$(\$)\{|\$\{([^}]*)\}")


def names_in(value: object, place: str = "") -> Iterator[tuple[str, str]]:
    """Each placeholder in a tree of plain data, after the field that holds it."""
    if isinstance(value, str):
        yield from ((place, match[2]) for match in _PLACEHOLDER.finditer(value) if not match[1])
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from names_in(inner, f"{place}.{key}".lstrip("."))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from names_in(inner, f"{place}[{index}]")


def fill(text: str, lookup: Lookup) -> str:
    """`$${` stands for a plain `${`."""

    def replacement(match: re.Match[str]) -> str:
        value = "${" if match[1] else lookup(match[2])
        return value if isinstance(value, str) else " ".join(value)

    return _PLACEHOLDER.sub(replacement, text)


def files_matching(patterns: Sequence[str], lookup: Lookup, file: Path, field: str) -> list[Path]:
    """`patterns` are that field of that target file, and each must match."""
    files = []
    for index, pattern in enumerate(patterns):
        filled = expanded(fill(pattern, lambda name: glob.escape(str(lookup(name)))))
        if not (found := sorted(glob.glob(filled, root_dir=file.parent))):  # noqa: PTH207 - it may be absolute
            raise UsageError(f"{file}: {field}[{index}]: no file matches {filled}")
        files += [file.parent / name for name in found]
    return files


def fill_all(texts: Sequence[str], lookup: Lookup) -> list[str]:
    """An entry that is nothing but the placeholder of a list becomes that list's entries."""
    filled: list[str] = []
    for text in texts:
        whole = _PLACEHOLDER.fullmatch(text)
        value = lookup(whole[2]) if whole and whole[2] else fill(text, lookup)
        filled += [value] if isinstance(value, str) else value
    return filled

"""The filters of `report.html`. They are menus and CSS, so that the page still runs no script."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from conformance.devices.families import in_order
from conformance.report.model import WORST_FIRST, Result


class Filters:
    """A class names a feature by its position, so that no text of a report gets into the style sheet."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.verdicts = [verdict for verdict in WORST_FIRST if any(result.verdict is verdict for result in results)]
        self.families = in_order(result.family for result in results)
        features = {feature for result in results for feature in _features(result)}
        self.features = sorted(features, key=lambda feature: (feature != "core", feature))

    def classes(self, results: Iterable[Result]) -> str:
        """For an element that is shown while any of these results is."""
        found = []
        for result in results:
            found += [f"is-{result.verdict}", f"on-{result.family}", f"is-{result.verdict}-on-{result.family}"]
            found += [f"feature-{self.features.index(feature)}" for feature in _features(result)]
        return " ".join(["filtered", *dict.fromkeys(found)])

    def rules(self) -> Iterator[str]:
        verdicts, families = [f"is-{v}" for v in self.verdicts], [f"on-{f}" for f in self.families]
        features = [f"feature-{position}" for position in range(len(self.features))]
        for choices in [*([one] for one in (*verdicts, *families, *features)), *product(verdicts, families)]:
            chosen = "".join(f":has([value={choice}]:checked)" for choice in choices)
            # A link to a result must lead somewhere, whatever is chosen.
            yield f"body{chosen} .filtered:not(.{'-'.join(choices)}, :has(:target)) {{ display: none; }}"
        for family in families:
            yield f"body:has([value={family}]:checked) .column:not(.{family}) {{ display: none; }}"


def _features(result: Result) -> list[str]:
    return [feature.strip() for feature in (result.feature or "core").split(",")]

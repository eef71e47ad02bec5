"""Which cards a hand-made pod selects, read from the annotations that its dialect would write."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from conformance.dialects.api import Dialect
from conformance.model.errors import CannotExpressError
from conformance.model.share import Selection

_FEATURES = {
    "models": "selection",
    "barred_models": "selection",
    "ids": "selection-by-id",
    "barred_ids": "selection-by-id",
    "same_numa": "selection-by-numa",
}


def read_selection(
    notes: Mapping[str, str], dialect: Dialect, models: Collection[str], features: Collection[str]
) -> tuple[Selection | None, list[str]]:
    """Also what of it cannot be judged. Where a text has two readings, this takes the one that admits more cards."""
    read, unread = dict[str, Any](), []
    for field, key, sample in _annotations(dialect):
        if not (text := notes.get(key)):
            continue
        if _FEATURES[field] not in features:
            unread.append(f"its annotation {key}, as the target does not claim the feature {_FEATURES[field]}")
        elif field == "same_numa":
            read[field] = text == sample
            if text not in (sample, "false"):
                unread.append(f"its annotation {key}, which is neither {sample} nor false")
        elif field == "barred_ids":
            read[field] = tuple(filter(None, text.split(",")))
        elif field == "ids":
            read[field] = tuple(filter(None, map(str.strip, text.split(","))))
        else:
            words, names = text.split(","), {model: _written(dialect, field, (model,))[key] for model in models}
            maybe = [model for model, name in names.items() if any(_may_mean(word, name) for word in words)]
            sure = [model for model, name in names.items() if any(_means(word, name, dialect) for word in words)]
            read[field] = tuple(maybe or words) if field == "models" else tuple(sure)
            if doubtful := [model for model in maybe if model not in sure]:
                unread.append(f"whether its annotation {key} names a {' or a '.join(doubtful)}")
    selection = Selection(**read)
    return (None if selection == Selection() else selection), unread


def _annotations(dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    """Each field of a selection that the dialect writes as one annotation, with its key and a sample of its text."""
    for field in _FEATURES:
        with suppress(CannotExpressError):
            written = _written(dialect, field, True if field == "same_numa" else ("one", "two"))
            for key, sample in written.items():
                if len(written) == 1 and (field == "same_numa" or sample.count(",") == 1):
                    yield field, key, sample


def _written(dialect: Dialect, field: str, value: Any) -> Mapping[str, str]:
    return dialect.select(Selection(**{field: value}))


def _means(word: str, name: str, dialect: Dialect) -> bool:
    return word == name or (dialect.matches_part_of_model and bool(word) and word.lower() in name.lower())


def _may_mean(word: str, name: str) -> bool:
    """Some plugins put the vendor before the name that the driver gives."""
    return word.strip().lower() in f"nvidia-{name}".lower()

"""Text with holes, and what each hole stands for: the environment, a delivery or a data set."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

YEAR, MONTH, DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_TIME = r"(?:[T_ /-]?[0-2]\d(?:(?:[:_.-]|%3A)?[0-5]\d){0,2}(?:\.?\d{3,6})?Z?)?"
DATE = (
    rf"{YEAR}[-_./]?{MONTH}[-_./]?{DAY}{_TIME}"
    rf"|{YEAR}(?:/\d\d?){{2,3}}(?=/|$)"
    rf"|(?:{DAY}[-_.]?{MONTH}|{MONTH}[-_.]?{DAY})[-_.]?{YEAR}"
    rf"|{YEAR}[-_./]?{MONTH}"
    r"|1[4-9]\d{8}(?:\d{3})?"  # Seconds or milliseconds since 1970.
)
A_DATE = rf"(?<!\d)(?:{DATE})(?!\d)"
_TIME_NAME = re.compile(
    r"(?:.*_)?(?:dt|ds|ts|(?:run|load|proc|exec|file|start|end|biz)?date(?:time)?|time(?:stamp)?"
    r"|year|month|week|day|hour|minute|today|yesterday|now|yr|ymd|(?:yyyy|mm|dd|hh)+)"
    r"(?:_?(?:str|string|nodash|iso|utc|id|key|path|folder|part|partition|prefix|suffix|stamp))?"
)
_DATA_NAME = re.compile(
    r"(?:.*_)?(?:table|tbl|source|src|data_?set|entity|object|feed|topic|file|type|kind|schema"
    r"|database|db|stream|report|collection|subject|domain|model|event|system"
    r"|vendor|supplier|partner|provider)s?(?:_?(?:name|id))?"
    r"|name|(?:.*_)?(?:table|tbl|entity|vendor|supplier|partner)_(?:dir|folder|path|prefix)"
)
_ENVIRONMENT = re.compile(
    r"(?i)root|base|dir|folder|path|prefix|home|host|url|uri|bucket|container|account|storage"
    r"|workspace|lake|catalog|volume|mount|landing|raw|env|stage"
)
_NAMES_NO_DATA = re.compile(
    r"(?i)data|input|files?|part|raw|latest|current|csv|json|xml|gz|t[sx][vt]|export|extract|dump"
    r"|upload|download|batch|chunk|output|table|in(?:coming|bound|box)?|landing|drop|new|daily"
)
_PARTITION = re.compile(r"(?:^|/)(\w+)=$")


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()


def is_time_name(name: str) -> bool:
    return _TIME_NAME.fullmatch(_snake(name)) is not None


def is_environment_name(name: str) -> bool:
    return _ENVIRONMENT.search(name) is not None


def picks_data(name: str) -> bool:
    return _DATA_NAME.fullmatch(_snake(name)) is not None


def names_data(text: str) -> bool:
    """False for text such as `data/part.csv`, with which any data set may end."""
    return not all(map(_NAMES_NO_DATA.fullmatch, re.findall(r"[^\W\d_]{2,}", text)))


class Hole(NamedTuple):
    names: tuple[str, ...]
    """The variables that the value came through. The last is nearest to the text."""
    reason: str
    is_time: bool = False
    """It is made as a date or a time."""
    has_words: bool = False
    """It is a date that may start with a letter, as `Jan` does."""

    @property
    def name(self) -> str:
        if self.names:
            return re.sub(r"\W+", "_", self.names[-1]).strip("_")
        return "date" if self.is_time else "?"

    @property
    def is_dated(self) -> bool:
        return self.is_time or any(map(is_time_name, self.names))


@dataclass(frozen=True)
class Pattern:
    parts: tuple[str | Hole, ...]
    """No text is empty or follows another."""

    @staticmethod
    def of(parts: Iterable[str | Hole]) -> Pattern:
        joined: list[str | Hole] = []
        for part in filter(None, parts):
            if isinstance(part, str) and joined and isinstance(joined[-1], str):
                joined[-1] += part
            else:
                joined.append(part)
        return Pattern(tuple(joined))

    def __str__(self) -> str:
        return self.filled(lambda _, hole: f"{{{hole.name}}}")

    def filled(self, fill: Callable[[int, Hole], str], quote: Callable[[str], str] = str) -> str:
        """`fill` gets each hole with its place among the parts."""
        parts = enumerate(self.parts)
        return "".join(quote(p) if isinstance(p, str) else fill(i, p) for i, p in parts)

    @property
    def holes(self) -> dict[int, Hole]:
        return {index: part for index, part in enumerate(self.parts) if isinstance(part, Hole)}

    @property
    def starred(self) -> str:
        return self.filled(lambda index, _: "" if self.continues(index) else "*")

    @property
    def deliveries(self) -> dict[int, Hole]:
        """The holes for a date, a time or a partition's value."""
        texts = (part for part in self.parts if isinstance(part, str))
        if not any(re.search(r"[^\W\d_]", re.sub(r"\.\w+$", "", text)) for text in texts):
            return {}  # Nothing says which feed it would be.
        return {index: hole for index, hole in self.holes.items() if self._is_delivery(index, hole)}

    @property
    def delivery_starts(self) -> list[int]:
        """One for each star of a feed's path. Holes in a row share theirs."""
        return [index for index in self.deliveries if not self.continues(index)]

    @property
    def others(self) -> dict[int, Hole]:
        deliveries = self.deliveries
        return {index: hole for index, hole in self.holes.items() if index not in deliveries}

    def continues(self, index: int) -> bool:
        """Whether the hole comes straight after another."""
        return index > 0 and isinstance(self.parts[index - 1], Hole)

    def partition_key(self, index: int) -> str | None:
        found = _PARTITION.search(Pattern(self.parts[:index]).starred)
        return found[1] if found else None

    def _is_delivery(self, index: int, hole: Hole) -> bool:
        if index == 0:
            return hole.is_time  # `today_path` would be a whole root.
        if self._is_in_host(index):
            return False
        if hole.is_dated:
            return True
        key = self.partition_key(index)
        return key is not None and (is_time_name(key) or not any(map(picks_data, (key, hole.name))))

    def _is_in_host(self, index: int) -> bool:
        return re.fullmatch(r"[\w+.-]+://[^/]*", Pattern(self.parts[:index]).starred) is not None

    @property
    def is_one_dataset(self) -> bool:
        """Whether its holes choose only the environment and the delivery."""
        others = self.others
        for index, hole in others.items():
            is_named_so = any(map(is_environment_name, hole.names)) and not picks_data(hole.name)
            if not is_named_so and not self._is_in_host(index):
                return False
        tail = Pattern(self.parts[max(others, default=-1) + 1 :]).starred
        return not others or names_data(re.sub(r"\w+=\*", "", tail.partition("/")[2]))

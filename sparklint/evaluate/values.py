"""What an expression can be known to be without running it.

Strings, numbers, booleans, None and paths stand for themselves. Everything else is below.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple, TypeAlias, Union

from sparklint.evaluate.holes import Hole, Pattern
from sparklint.source.location import Site

if TYPE_CHECKING:
    from sparklint.evaluate.libraries.reader import Reader
    from sparklint.evaluate.objects import (
        Class,
        Function,
        Ini,
        Instance,
        OpenFile,
        Package,
        RecordType,
    )

CONSTANTS = (str, int, float, type(None), PurePosixPath)
Constant: TypeAlias = str | int | float | PurePosixPath | None
Value: TypeAlias = Union[
    Constant,
    "Unknown",
    "Items",
    "Table",
    "External",
    "SparkType",
    "Reader",
    "Package",
    "Function",
    "Class",
    "Instance",
    "OpenFile",
    "Ini",
    "RecordType",
]
Thunk: TypeAlias = Callable[[], Value]
Routes: TypeAlias = tuple[tuple[str | int | None, ...], ...]
Key: TypeAlias = Value | slice


class NoGuess(Enum):
    """None cannot stand for this, since it is a value."""

    NO_GUESS = auto()


NO_GUESS: Final = NoGuess.NO_GUESS
Guess: TypeAlias = Value | NoGuess
HOLE = "{?}"
"""Stands for the unknown part of a partly known string."""


class WrittenText(str):
    """A string that knows where it is written."""

    site: Site


class Input(NamedTuple):
    """A value that only `--define` can give."""

    name: str
    kind: str
    default: str | None = None
    file: Path | None = None
    """Where the code asks for it."""


@dataclass(frozen=True, eq=False)
class Unknown:
    reason: str
    inputs: tuple[Input, ...] = ()
    guess: Guess = NO_GUESS
    """The value under the defaults in the code. Rules may use it; a fix never does."""
    pattern: Pattern | None = None
    """What is known of a text."""
    member: Callable[[Key], Value] | None = None
    """Looks up a key, for collections of inputs such as the environment."""
    names: tuple[str, ...] = ()
    """The variables that it has come through."""
    is_time: bool = False
    listed: tuple[Entry, ...] = ()
    """For the listing of a folder: what is there today, which a loop may get."""

    @property
    def partial(self) -> str | None:
        return self.pattern.filled(lambda *_: HOLE) if self.pattern else None


@dataclass(frozen=True, eq=False)
class Gathered(Unknown):
    """A list or dict that is filled in no known order. `listed` has its items or its keys."""

    values: tuple[Entry, ...] | None = None
    """For a dict: one for each key."""


RDD = Unknown("the data comes from an RDD")
WRITER = Unknown("this is a writer")


class Lazy:
    """Evaluated on first use, so that only what a read depends on is ever looked at."""

    __slots__ = ("_compute", "_value")

    def __init__(self, compute: Thunk) -> None:
        self._compute: Thunk | None = compute
        self._value: Value = None

    def __call__(self) -> Value:
        if compute := self._compute:
            self._compute, self._value = None, _CIRCULAR
            self._value = compute()
        return self._value

    @property
    def is_running(self) -> bool:
        return self._value is _CIRCULAR and self._compute is None


_CIRCULAR = Unknown("the value depends on itself")


class Entry(NamedTuple):
    """An argument, an item or a dict's value, with the place that gave it."""

    value: Thunk
    site: Site | None = None


def entry(value: Value) -> Entry:
    return Entry(lambda: value)


@dataclass(frozen=True, eq=False)
class Items:
    """A list, tuple or set, or what gives its items only as a loop asks for them."""

    entries: tuple[Entry, ...]
    kind: Literal["list", "tuple", "set", "iterator"] = "list"
    twins: Routes = ()
    """The places in its YAML file, if aliases put it in several."""


@dataclass(frozen=True, eq=False)
class Table:
    """A dict. `rest` is set if it may have more keys than those known."""

    entries: Mapping[Constant, Entry] = field(default_factory=dict)
    rest: Unknown | None = None
    ignores_case: bool = False
    twins: Routes = ()
    """The places in its YAML file, if aliases put it in several."""
    doubt: Unknown | None = None
    """Set if code that is not followed may add, change or remove keys at any time."""
    order: tuple[str, ...] = ()
    """The fields of a named tuple."""
    unsure: Mapping[Constant, Unknown] = field(default_factory=dict)
    """If there are any, `rest` stands for only these keys."""
    is_dict: bool = True
    """False for a namespace or the like, whose attributes are its keys."""

    def as_arguments(self, positional: tuple[Entry, ...] = ()) -> Arguments:
        keywords = {str(key): each for key, each in self.entries.items()}
        return Arguments(positional, keywords, self.rest)

    def merged(self, other: Value) -> Table:
        if not isinstance(other, Table):
            other = Table({}, unknown(other, "a dict is built from something unknown"))
        kept = self.entries
        unsure = {} if other.doubt else other.unsure
        if other.rest:
            doubts = unsure or dict.fromkeys(kept, other.rest)
            kept = {k: doubted_entry(e, doubts[k]) if k in doubts else e for k, e in kept.items()}
        if self.rest:
            unsure = {} if other.rest else self.unsure
        entries, doubt = {**kept, **other.entries}, self.doubt or other.doubt
        rest = self.rest or other.rest
        return replace(self, entries=entries, rest=rest, doubt=doubt, unsure=unsure)


class Arguments(NamedTuple):
    positional: tuple[Entry, ...] = ()
    keywords: Mapping[str, Entry] = {}
    rest: Unknown | None = None
    """Set if an unknown `*` or `**` may hold more."""
    further: Callable[[int], Value] | None = None
    """The items of the unknown `*` that the last of `positional` stands for, by place."""

    def find(self, position: int, *names: str) -> Entry | None:
        if position < len(self.positional):
            return self.positional[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def get(self, position: int, *names: str, default: Value = None) -> Value:
        found = self.find(position, *names)
        return found.value() if found else default

    def keyword(self, name: str, default: Value = None) -> Value:
        return self.keywords[name].value() if name in self.keywords else default

    def as_table(self) -> Table:
        return Table(dict[Constant, Entry](self.keywords.items()), self.rest)


@dataclass(frozen=True)
class External:
    """Something imported from outside the project, or a builtin, by its full name."""

    name: str


@dataclass(frozen=True, eq=False)
class SparkType:
    """A Spark type or field in its JSON form, or None for a schema known only to exist."""

    json: Any
    site: Site | None = None


def unknown(value: Key, reason: str) -> Unknown:
    return value if isinstance(value, Unknown) else Unknown(reason)


def pattern_of(value: Unknown) -> Pattern:
    return value.pattern or Pattern((Hole(value.names, value.reason, value.is_time),))


def named(value: Unknown, name: str) -> Unknown:
    """The value as a variable holds it. Text keeps the names of its own holes, but for a date."""
    pattern = value.pattern
    if value is RDD or value is WRITER or name in value.names[-1:]:
        return value
    if pattern and (value.is_time or len(pattern.parts) == 1):
        parts = (
            p if isinstance(p, str) else p._replace(names=(*p.names, name)) for p in pattern.parts
        )
        pattern = Pattern(tuple(parts))
    return replace(value, names=(*value.names, name), pattern=pattern)


def formatted_time(value: Unknown, layout: str) -> Unknown:
    """What `strftime` gives: a hole for each run of fields."""
    pieces = re.split(r"(%-?[A-Za-z](?:[-_.:T ]?%-?[A-Za-z])*)", layout)
    parts = (
        Hole(value.names, value.reason, True, text[1] in "aAbBhp") if index % 2 else text
        for index, text in enumerate(pieces)
    )
    pattern = Pattern.of(parts) if len(pieces) > 1 else None
    return Unknown(value.reason, value.inputs, pattern=pattern, is_time=True)


def best_guess(value: Guess) -> Guess:
    return value.guess if isinstance(value, Unknown) else value


def doubted(value: Guess, why: Unknown) -> Unknown:
    """`value`, unless something unknown has changed it."""
    return Unknown(why.reason, why.inputs, best_guess(value))


def doubted_entry(old: Entry, why: Unknown) -> Entry:
    return Entry(lambda: doubted(old.value(), why), old.site)


def truth(value: Value) -> bool | None:
    if isinstance(value, Unknown) or getattr(value, "doubt", None):
        return None
    if isinstance(value, Table):
        return None if value.rest and not value.entries else bool(value.entries)
    if isinstance(value, Items):
        return bool(value.entries)
    return None if isinstance(value, External) else bool(value)


def from_python(value: object, twins: Mapping[int, Routes] | None = None) -> Value:
    """`twins` is by `id`."""

    def converted(item: object) -> Entry:
        return Entry(Lazy(lambda: from_python(item, twins)))

    routes = twins.get(id(value), ()) if twins else ()
    if isinstance(value, list | tuple):
        kind: Final = "list" if isinstance(value, list) else "tuple"
        return Items(tuple(map(converted, value)), kind, routes)
    if isinstance(value, dict):
        return Table({key: converted(item) for key, item in value.items()}, twins=routes)
    return value if isinstance(value, CONSTANTS) else str(value)


def gathered(start: Value, rounds: list[Value], why: Unknown) -> Gathered | None:
    """An empty list or dict after all rounds of a loop, from what each alone makes of it."""
    if truth(start) is not False:
        return None
    lists = [each for each in rounds if isinstance(each, Items)]
    if len(lists) == len(rounds):
        return Gathered(why.reason, why.inputs, listed=tuple(e for i in lists for e in i.entries))
    tables = [each for each in rounds if isinstance(each, Table) and not each.rest]
    keys = tuple(entry(key) for table in tables for key in table.entries)
    values = tuple(each for table in tables for each in table.entries.values())
    is_known = len(tables) == len(rounds)
    return Gathered(why.reason, why.inputs, listed=keys, values=values) if is_known else None


def as_set(entries: tuple[Entry, ...]) -> Items | Unknown:
    by_value = {each.value(): each for each in entries}
    if all(isinstance(each, CONSTANTS) for each in by_value):
        return Items(tuple(by_value.values()), "set")
    return Unknown("a set's items are not known", guess=Items(entries))


def iterated(value: Value, in_any_order: bool = False) -> tuple[Entry, ...] | Unknown:
    if isinstance(value, Items):
        is_unordered = value.kind == "set" and len(value.entries) > 1 and not in_any_order
        return Unknown("the order of a set is not known") if is_unordered else value.entries
    if isinstance(value, Table):
        return value.rest or tuple(map(entry, value.entries))
    if isinstance(value, Unknown) and value.listed and in_any_order:
        return value.listed
    return unknown(value, "the loop's items are not known")

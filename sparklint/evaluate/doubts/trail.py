"""The state of the search for where one object goes: who holds it, and what has been found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

import libcst as cst

from sparklint.discovery import is_test
from sparklint.evaluate.trial import Trial
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement


class Variable(NamedTuple):
    name: str
    module: Module
    scope: Statement | None

    @property
    def is_local(self) -> bool:
        return self.scope is not None and self.scope.keyword == "def"


class Reference(NamedTuple):
    site: Site
    is_store: bool = False
    receiver: cst.BaseExpression | None = None
    """`a` in `a.name` and in `getattr(a, name)`."""
    is_named: bool = True
    """False if the name is only known at run time."""


class Kind(Enum):
    CONTAINER = auto()
    READER = auto()
    INSTANCE = auto()
    CALLABLE = auto()


class Field(str):
    """The name of an attribute of one of the project's instances."""


Step: TypeAlias = str | int | None
"""A key, an index or an attribute. None stands for any."""
Route: TypeAlias = tuple[Step, ...]
"""Where the object is inside the value of an expression. Empty if it is that value."""


_MAX_ROUTE = 6
_DEEPER = "*any number of steps*"
"""Ends a route that a recursion would make longer for ever."""
_SPELT_OUT = 3
_MAX_CHANGES = 200


def _bounded(route: Route) -> list[Route]:
    """Routes that together cover it, in which no one who looks at the start meets `_DEEPER`."""
    is_open = route[-1:] == (_DEEPER,)
    if len(route) > (_SPELT_OUT if is_open else _MAX_ROUTE):
        return [(*route[:_SPELT_OUT], _DEEPER)]
    if is_open:
        return [route[:-1], *_bounded((*route[:-1], None, _DEEPER))]
    return [route]


def matches(step: Step, key: Step) -> bool:
    return step is None or key is None or step == key


def reordered(route: Route) -> Route:
    """The route into a copy, in which a list's items may have moved."""
    return (None, *route[1:]) if isinstance(route[0], int) else route


class Hold(NamedTuple):
    """How the expression has the object."""

    is_new: bool = False
    """Nothing else has it."""
    owner: Variable | None = None
    """Straight from the first variable that had it, whose changes evaluation follows."""
    use: Statement | None = None
    """The use of that variable by which it got here."""

    def lent(self) -> Hold:
        return Hold(use=self.use)


class Spot(NamedTuple):
    site: Site
    route: Route
    hold: Hold


class Change(NamedTuple):
    statement: Statement
    key: Step
    is_escape: bool
    through: Site | None = None
    """An expression that the search took to hold the object, and that may be only a text."""


@dataclass
class Trail:
    trial: Trial
    kind: Kind
    home: Module
    """Where the object is made."""
    pending: list[Spot] = field(default_factory=list)
    seen: set[Spot] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)
    """Those that evaluation does not follow."""
    followed: list[Change] = field(default_factory=list)
    kept: list[Statement] = field(default_factory=list)
    """The owner's uses after which something else has the object too."""
    births: list[Statement] = field(default_factory=list)
    """The statements that give it to its owner."""
    returns: list[Spot] = field(default_factory=list)
    """Where the owner hands it to a caller."""
    calls: list[Site] = field(default_factory=list)
    """Those of the object itself."""
    at: Site | None = None

    @property
    def is_lost(self) -> bool:
        """Whether nothing that is still to be found would make a difference."""
        is_sure = any(each.is_escape and not each.through for each in self.changes[-1:])
        return is_sure and self.kind is not Kind.CALLABLE

    @contextmanager
    def visiting(self, spot: Spot) -> Iterator[None]:
        self.at = spot.site if self.kind in (Kind.CONTAINER, Kind.INSTANCE) else None
        yield
        self.at = None

    def push(self, site: Site, route: Route, hold: Hold) -> None:
        for spot in (Spot(site, each, hold) for each in _bounded(route)):
            if spot not in self.seen:
                self.seen.add(spot)
                self.pending.append(spot)

    def keep(self, hold: Hold) -> None:
        if hold.use:
            self.kept.append(hold.use)

    def escape(self, site: Site) -> None:
        self.change(Change(site.statement, None, True))

    def change(self, change: Change) -> None:
        """What a test does to the job's objects does not happen in the job."""
        root = self.trial.project.root
        if is_test(change.statement.module.path, root) and not is_test(self.home.path, root):
            return
        if len(self.changes) >= _MAX_CHANGES:
            self.changes.append(Change(change.statement, None, True))
        elif (found := change._replace(through=self.at)) not in self.changes:
            self.changes.append(found)

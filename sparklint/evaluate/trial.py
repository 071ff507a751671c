"""Evaluation follows one path through the code at a time, and is replayed for each other path.

Wherever the code could go several ways (a branch, a loop's items, a function's callers), it asks
its `Trial` to choose. So every expression has a single value, and related choices stay related.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sparklint.evaluate.budget import Budget, budget_of
from sparklint.evaluate.values import (
    Entry,
    Input,
    Lazy,
    Thunk,
    Unknown,
    Value,
)
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project

if TYPE_CHECKING:
    import libcst as cst

    from sparklint.evaluate.objects import Class

MAX_STEPS = 60_000
"""On one path."""
MAX_DEPTH = 600


class DeadEnd(Exception):
    """The choices made so far lead to no real path."""


@dataclass(eq=False)
class Frame:
    """One run of a module, class body or function."""

    module: Module
    scope: Statement | None
    key: Hashable = None
    arguments: Mapping[str, Entry] | None = None
    """None until a caller is chosen, for the functions that evaluation starts in."""
    closure: Frame | None = None
    entered_from: Env | None = None
    caller: Site | None = None
    has_chosen_caller: bool = False
    instance: Value = None
    """`self` of a method whose caller is not known."""
    depth: int = 0


class Env(NamedTuple):
    """A point in a run: just before statement `at`, or the frame's end if that is None."""

    trial: Trial
    frame: Frame
    at: Statement | None
    iterations: tuple[tuple[Statement, int], ...] = ()
    names: Mapping[str, Thunk] = {}
    rounds: tuple[int, ...] = ()
    """Of the comprehensions in `at`."""
    is_deferred: bool = False
    """In a lambda or generator, which may run at any time after `at`."""

    def evaluate(self, node: cst.BaseExpression) -> Value:
        return self.trial.evaluate(node, self)

    def lazily(self, node: cst.BaseExpression, written_in: cst.CSTNode | None = None) -> Entry:
        return Entry(Lazy(lambda: self.evaluate(node)), self.site(written_in or node))

    def site(self, node: cst.CSTNode) -> Site:
        assert self.at
        return Site(self.at, node)

    def moved(self, at: Statement | None) -> Env:
        """A loop's round says nothing about a statement outside that loop."""
        around = self.iterations and tuple(
            each for each in self.iterations if each[0] is at or each[0].encloses(at)
        )
        return Env(self.trial, self.frame, at, around)

    def in_round(self, loop: Statement, index: int) -> Env:
        return self._replace(iterations=(*self.iterations, (loop, index)))

    def outside(self, block: Statement) -> Env:
        """For a choice that holds for the whole block, whatever loops it has inside."""
        if not self.iterations:
            return self
        return self._replace(iterations=tuple(e for e in self.iterations if e[0].encloses(block)))

    def at_any_time(self, scope: Statement) -> Env:
        """For running code of `scope` whose result may be from an earlier call."""
        return Env(self.trial, Frame(scope.module, scope, depth=self.frame.depth), None)

    def binding(self, names: Mapping[str, Thunk]) -> Env:
        return self._replace(names={**self.names, **names})

    def choose(self, place: Hashable, count: int) -> int:
        return self.trial.choose((place, self.frame.key, self.iterations, self.rounds), count)


@dataclass(eq=False)
class Trial:
    project: Project
    evaluator: Callable[[cst.BaseExpression, Env], Value]
    replay: tuple[int, ...]
    steps_left: int
    start: Statement | None = None
    """The function that holds the read."""
    follows_calls: bool = True
    follows_callers: bool = True
    caller_modules: frozenset[Module] | None = None
    """Follow only the callers in these, and only a short way."""
    is_cautious: bool = False
    """Doubt whatever other code may have changed, as a fix has to."""
    is_for_rules: bool = False
    """Options that have no bearing on inference can be left out."""
    skips_options: bool = False
    """Only a reader's format and schema are of interest."""
    is_hypothetical: bool = False
    """This path stands for callers that the project does not have."""
    is_infeasible: bool = False
    undecided: list[Input] = field(default_factory=list)
    """Inputs that would have settled a branch."""
    loop_items: set[Hashable] = field(default_factory=set)
    """The targets of the loops for which an item was chosen."""
    picked_modules: set[Module] = field(default_factory=set)
    """Those chosen for an import whose name is not known."""
    via: list[Site] = field(default_factory=list)
    """The calls chosen on this path: callers of functions and methods, and constructor calls."""
    has_read_file: bool = False
    has_listed_folder: bool = False
    memo: dict[Hashable, Lazy] = field(default_factory=dict)
    frames: dict[Statement | Module, Frame] = field(default_factory=dict)
    lineages: dict[Statement, list[Class]] = field(default_factory=dict)
    choices: dict[Hashable, tuple[int, int]] = field(default_factory=dict)
    depth: int = 0
    calls: int = 0
    budget: Budget = field(init=False)

    def __post_init__(self) -> None:
        self.budget = budget_of(self.project)

    def choose(self, key: Hashable, count: int) -> int:
        if count > 1 and key not in self.choices:
            position = len(self.choices)
            self.choices[key] = self.replay[position] if position < len(self.replay) else 0, count
        return self.choices[key][0] if count > 1 else 0

    @contextmanager
    def following_callers(self, is_allowed: bool) -> Iterator[None]:
        was_allowed = self.follows_callers
        self.follows_callers = was_allowed and is_allowed
        yield
        self.follows_callers = was_allowed

    def evaluate(self, node: cst.BaseExpression, env: Env) -> Value:
        return self.step(lambda: self.evaluator(node, env))

    def step(self, work: Thunk) -> Value:
        self.budget.spend(1)
        self.steps_left -= 1
        if self.steps_left < 0 or self.depth > MAX_DEPTH:
            return Unknown("the code takes too many steps to follow")
        self.depth += 1
        value = work()
        self.depth -= 1
        return value

    def once(self, key: Hashable, work: Thunk) -> Value:
        """Also ends cycles, such as two modules that import each other."""
        if key not in self.memo:
            self.memo[key] = Lazy(lambda: self.step(work))
        return self.memo[key]()

    def frame(self, module: Module, scope: Statement | None) -> Frame:
        key = scope or module
        if key not in self.frames:
            self.frames[key] = Frame(module, scope, key)
        return self.frames[key]

    def before(self, statement: Statement) -> Env:
        return Env(self, self.frame(statement.module, statement.scope), statement)

    def after(self, module: Module, scope: Statement | None = None) -> Env:
        return Env(self, self.frame(module, scope), None)

"""A global dict or list that a decorator fills with the functions or classes that it is put on."""

import re
from functools import partial
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import dispatch, functions
from sparklint.evaluate.doubts import references
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.trial import Env, Trial
from sparklint.evaluate.values import Arguments, Entry, Gathered, Lazy, Unknown, Value, entry
from sparklint.source.location import Site
from sparklint.source.module import Statement

_STORE = re.compile(r"(\w+)(?:\[.*\]\s*=\s*(\w+)|\.append\((\w+)\))\s*", re.DOTALL)


class Registry(NamedTuple):
    store: Statement
    """As `TASKS[name] = function`."""
    members: dict[Statement, Site]
    """Each definition, with its decorator."""
    uses: list[Site]
    """Those that look into it."""


def filled_by(store: Statement, trial: Trial) -> Registry | None:
    """None unless the statement is in such a decorator, and nothing else changes what it fills."""
    found, inner = _STORE.fullmatch(store.masked), store.scope
    if not found or not inner or not _hands_back(inner, found[2] or found[3], store):
        return None
    if references.is_searching(trial):
        return None
    return trial.project.remember(("registry", store), lambda: _registry(store, found[1], trial))


def _hands_back(function: Statement, name: str, store: Statement) -> bool:
    """Whether the function only stores its one parameter, and returns it as it is."""
    if store.parent is not function or function.keyword != "def" or not _ends_in(function, name):
        return False
    others = (e.masked for e in function.descendants() if e not in (store, function.children[-1]))
    is_touched = re.compile(rf"\b{name}\b(?!\.__(?:qual)?name__\b(?!\s*=[^=]))").search
    return functions.parameter_names(function) == [name] and not any(map(is_touched, others))


def _ends_in(function: Statement, name: str) -> bool:
    returns = [e for e in function.descendants() if e.keyword == "return" and e.scope is function]
    is_last = returns == function.children[-1:] and not function.decorators
    return is_last and returns[0].masked.split() == ["return", name]


def _registry(store: Statement, name: str, trial: Trial) -> Registry | None:
    assert store.scope
    decorator = store.scope
    if outer := decorator.scope:
        uses = references.of_definition(decorator, trial)
        if (
            outer.scope
            or outer.keyword != "def"
            or len(uses) != 1
            or not _ends_in(outer, decorator.name)
        ):
            return None
    members = {}
    for each in references.of_definition(outer or decorator, trial):
        call = looks.call_of(each.site) if outer else each.site.node
        definition = _decorated_by(each.site.statement)
        if (
            not call
            or not definition
            or not isinstance(looks.parent(each.site._replace(node=call)), cst.Expr | cst.Decorator)
        ):
            return None
        members[definition] = each.site._replace(node=call)
    variable = references.variable_at(name, store, trial.project)
    others = [e for e in references.of_variable(variable, trial) if e.site.statement is not store]
    looking = [each.site for each in others if not each.is_store]
    is_closed = len(others) == len(looking) + 1 and all(map(dispatch.only_looks_into, looking))
    return Registry(store, members, looking) if is_closed and not variable.scope else None


def _decorated_by(line: Statement) -> Statement | None:
    """The definition at the top of a module that has this line as its only decorator."""
    found = (each for each in line.code.statements if each.previous is line and not each.parent)
    return next((each for each in found if each.decorators == [line]), None)


def holding(definition: Statement, trial: Trial) -> Registry | None:
    """The registry that the definition's decorator puts it in, and that is all that it does."""

    def find() -> Registry | None:
        [line] = definition.decorators
        written = re.match(r"@\s*(?:\w+\.)*(\w+)", line.masked)
        word = written[1] if written else ""
        modules = (e for e in trial.project.modules_with(word) if f"def {word}(" in e.text)
        decorators = (s for each in modules for s in each.mentions(word) if s.keyword == "def")
        found = (filled_by(s, trial) for each in decorators for s in each.descendants())
        return next((each for each in found if each and definition in each.members), None)

    if len(definition.decorators) != 1 or definition.parent or references.is_searching(trial):
        return None
    return trial.project.remember(("registered", definition), find)


def contents(registry: Registry, env: Env) -> Gathered:
    """Which of them are there at a time depends on the order of imports."""
    trial, why = env.trial, "a decorator fills it as modules are imported"

    def value(definition: Statement) -> Entry:
        is_class = definition.keyword == "class"
        return entry(
            Class(definition)
            if is_class
            else Function(definition, trial.frame(definition.module, None))
        )

    def key(definition: Statement, node: cst.BaseExpression) -> Value:
        site = registry.members[definition]
        there = trial.before(site.statement)
        assert isinstance(site.node, cst.BaseExpression)
        decorator, given = there.evaluate(site.node), Arguments((value(definition),))
        inside = (
            functions.enter(decorator, given, there, site)
            if isinstance(decorator, Function)
            else None
        )
        return inside.moved(registry.store).evaluate(node) if inside else Unknown(why)

    values = tuple(map(value, registry.members))
    node = registry.store.parsed.node
    target = node.targets[0].target if isinstance(node, cst.Assign) else None
    index = target.slice[0].slice if isinstance(target, cst.Subscript) else None
    if not isinstance(index, cst.Index):
        return Gathered(why, listed=values)
    keys = tuple(Entry(Lazy(partial(key, each, index.value))) for each in registry.members)
    return Gathered(why, listed=keys, values=values)

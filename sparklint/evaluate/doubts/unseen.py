"""The calls to a function or class that do not name it plainly, and whether there may be more."""

import re
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import callers, functions, handed, registries
from sparklint.evaluate.doubts import escapes, references
from sparklint.evaluate.doubts.trail import Route
from sparklint.evaluate.objects import Class
from sparklint.evaluate.trial import Trial
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.reader_api import BUILDERS, TERMINALS
from sparklint.source.syntax import called_name

_MAX_FURTHER = 40
_BUILDS_ITSELF = re.compile(
    r"\bcls\(|\btype\(self\)\(|__class__\(|__init_subclass__|metaclass(?!=(?:abc\.)?ABCMeta)"
)


class _Calls(NamedTuple):
    calls: list[Site]
    is_complete: bool


def is_called_unseen(function: Statement, trial: Trial) -> bool:
    name, owner = function.name, function.scope
    if name == "__init__" and owner:
        return is_built_unseen(Class(owner), trial) or bool(callers.subclasses(Class(owner), trial))
    if name.startswith("__") and name.endswith("__"):
        return True
    if functions.is_replaced(function, trial) and not handed.gets_its_arguments(function, trial):
        return True
    return not _further(function, trial).is_complete


def further_calls(definition: Statement, trial: Trial) -> list[Site]:
    """Through a variable or a registry, or on an object that only the caller's callers show."""
    if definition.name == "__init__" and definition.scope:
        definition = definition.scope
    return [] if definition.name.endswith("__") else _further(definition, trial).calls


def _further(definition: Statement, trial: Trial) -> _Calls:
    def find() -> _Calls:
        is_idle = _builds_nothing if definition.keyword == "class" else _is_no_call
        uses = [each for each in _other_uses(definition, trial) if not is_idle(each)]
        named = [each._replace(node=call) for each in uses if (call := looks.call_of(each))]
        starts: list[tuple[Site, Route]] = [(e, ()) for e in uses if not looks.call_of(e)]
        if registry := registries.holding(definition, trial):
            starts += [(each, (None,)) for each in registry.uses]
        trail = escapes.of_callable(definition, starts, trial)
        seen = set(callers.calls_to(definition, trial))
        possible = [each for each in dict.fromkeys([*named, *trail.calls]) if each not in seen]
        calls = [e for e in possible[:_MAX_FURTHER] if callers.may_call(e, definition, trial)]
        return _Calls(calls, calls == possible and not trail.changes)

    return trial.project.remember(("further calls", definition), find)


def _is_no_call(site: Site) -> bool:
    """As `load.__name__`, or `spark.read.csv` beside a method named `read`."""
    above = looks.parent(site)
    return isinstance(above, cst.Attribute) and above.attr.value in (
        "__name__",
        *BUILDERS,
        *TERMINALS,
    )


def is_built_unseen(owner: Class, trial: Trial) -> bool:
    def find() -> bool:
        for each in references.ancestry(owner, trial):
            lines = (each.statement, *each.statement.descendants())
            if any(_BUILDS_ITSELF.search(line.masked) for line in lines):
                return True
            if any(
                _lists_subclasses(use.site)
                for use in references.of_definition(each.statement, trial)
            ):
                return True
        statement = owner.statement
        is_decorated = any("dataclass" not in each.masked for each in statement.decorators)
        if is_decorated and not registries.holding(statement, trial):
            return True
        return not _further(statement, trial).is_complete

    return trial.project.remember(("unseen class", owner), find)


def is_only_built_by_name(owner: Class, trial: Trial) -> bool:
    """Its own name or `cls`, and likewise for its subclasses."""
    family = (owner, *callers.subclasses(owner, trial))
    lines = (s for each in family for m in references.methods(each, trial) for s in m.descendants())
    if any(re.search(r"\btype\(\w+\)\(|__class__\(", each.masked) for each in lines):
        return False
    return all(_further(each.statement, trial) == _Calls([], True) for each in family)


def _other_uses(definition: Statement, trial: Trial) -> list[Site]:
    seen = {site.node for site in callers.calls_to(definition, trial)}
    passed = (handed.handed_in(each) for each in seen if isinstance(each, cst.Call))
    run = {each.function for each in passed if each and called_name(each.call) != definition.name}
    found = (each.site for each in references.of_definition(definition, trial) if not each.is_store)
    return [each for each in found if looks.call_of(each) not in seen and each.node not in run]


def _lists_subclasses(site: Site) -> bool:
    call = looks.method_call(site)
    return call is not None and called_name(call) == "__subclasses__"


def _builds_nothing(site: Site) -> bool:
    taker = looks.passed_to(site)
    return isinstance(looks.parent(site), cst.Attribute) or (
        taker is not None
        and (isinstance(taker, cst.ClassDef) or called_name(taker) in ("isinstance", "super"))
    )

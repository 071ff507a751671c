"""Variables and attributes that are set where evaluation does not look, or in no known order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import classes, functions, records, registries, singletons
from sparklint.evaluate.doubts import escapes, references
from sparklint.evaluate.doubts.trail import Reference, Variable
from sparklint.evaluate.objects import Class, Function, Package
from sparklint.evaluate.scopes import mutations
from sparklint.evaluate.scopes.events import declares, events
from sparklint.evaluate.trial import Trial
from sparklint.evaluate.values import External, Unknown, Value
from sparklint.source.dependencies import run_targets
from sparklint.source.location import Site, line_name
from sparklint.source.module import Module
from sparklint.source.namespaces import closure, in_sight
from sparklint.source.syntax import dotted

_PLAIN_DECORATOR = re.compile(
    r"@\s*[\w.]*?\b(?:dataclass|define|frozen|total_ordering|final|unique)\b"
)
_PLAIN_BASE = re.compile(
    r"object|str|int|(?:abc|typing|enum)\.\w+|pydantic\w*\.Base(?:Model|Settings)"
)
_HOOKS = ("__new__", "__getattribute__", "__setattr__", "__init_subclass__", "model_post_init")
_ODD_FIELD = re.compile(r"\binit\s*=|kw_only|KW_ONLY|InitVar|\b(?:alias|converter)\s*=|validator")


class Doubt(NamedTuple):
    why: Unknown
    is_likely_right: bool = True
    """The value that evaluation found stays, and an unknown one is a further path beside it."""
    spares_code: bool = False

    def cast_on(self, value: Value, trial: Trial) -> Value:
        if self.spares_code and isinstance(value, Function | Class | Package | External):
            return value
        is_kept = self.is_likely_right and not trial.choose(("doubt", self.why.reason), 2)
        return value if is_kept else mutations.in_doubt(value, self.why)


def _worst(doubts: Iterator[Doubt]) -> Doubt | None:
    return min(doubts, key=lambda each: (each.spares_code, each.is_likely_right), default=None)


def _also_set(name: str, store: Reference, is_likely_right: bool) -> Doubt:
    how = "is also set" if store.is_named else "may be set by `setattr`, `exec` or the like"
    why = Unknown(f"`{name}` {how} in {line_name(store.site.statement)}")
    return Doubt(why, is_likely_right, spares_code=not store.is_named)


def on_variable(variable: Variable, trial: Trial) -> Doubt | None:
    """Set by another function or module than its own."""
    name, module, scope = variable

    def find() -> Iterator[Doubt]:
        if scope and not module.mentions("nonlocal"):
            return
        if not scope and not references.may_be_set_from_afar(name, module, trial):
            return
        for each in references.of_variable(variable, trial):
            statement = each.site.statement
            if not each.is_store or (scope and not each.is_named):
                continue
            if each.receiver:
                holders = references.receivers(each, trial)
                if any(not isinstance(v, Package) or v.place is module for v in holders):
                    yield _also_set(name, each, False)
            elif statement.module is not module and not module.is_notebook:
                continue
            elif not isinstance(each.site.node, cst.Name) or not each.is_named:
                yield _also_set(name, each, False)
            elif (setter := statement.scope) and setter is not scope and declares(setter, name):
                yield _also_set(name, each, True)

    return trial.project.remember(("set elsewhere", variable), lambda: _worst(find()))


def by_other_notebooks(name: str, home: Module, trial: Trial) -> Doubt | None:
    """A global that one which shares its globals may set before it calls a function of `home`."""

    def find() -> Doubt | None:
        own = closure(home, lambda each: run_targets(each, trial.project))
        others = (each for each in in_sight(home, trial.project) if each not in own)
        for module in (each for each in others if each.is_notebook):
            for each in events(trial.project, module, name).get(None, ()):
                if each.may_bind and each.statement in module.mentions(name):
                    return Doubt(Unknown(f"`{name}` is also set in {line_name(each.statement)}"))
        return None

    return trial.project.remember(("set by other notebooks", name, home), find)


def on_attribute(owner: Class, name: str, trial: Trial) -> Doubt | None:
    """Evaluation is sure of what class bodies and one chain of `__init__` methods set."""
    return trial.project.remember(
        ("attribute set elsewhere", owner, name), lambda: _worst(_on_attribute(owner, name, trial))
    )


def _on_attribute(owner: Class, name: str, trial: Trial) -> Iterator[Doubt]:
    ancestry = references.ancestry(owner, trial)
    initialiser = "__post_init__" if records.fields(ancestry) else "__init__"
    stores: list[Reference] = []
    for each in references.of_attribute(name, owner, trial):
        if not each.is_store or not each.receiver:
            continue
        method = each.site.statement.scope
        home = functions.class_of_receiver(dotted(each.receiver), method)
        if not home or not method or method.is_decorated("classmethod"):
            is_sure = any(
                references.is_related(v, owner, trial) for v in references.receivers(each, trial)
            )
            yield _also_set(f".{name}", each, not is_sure)
        elif home not in ancestry:
            continue
        elif not isinstance(each.site.node, cst.Attribute):
            yield _also_set(f".{name}", each, False)
        elif method.name == initialiser and not functions.is_wrapped(method):
            stores.append(each)
        else:
            yield _also_set(f".{name}", each, True)
    if re.fullmatch(r"__\w*[^_]", name) and sum(_spells(each, name) for each in ancestry) > 1:
        yield Doubt(Unknown(f"`{name}` is private to each of several classes"), False)
    if stores and not _is_set_in_order(name, stores, owner, initialiser, trial):
        yield _also_set(f".{name}", stores[-1], True)
    if why := oddity(owner, trial):
        yield Doubt(Unknown(f"`{owner.statement.name}` {why}"), spares_code=True)


def _spells(owner: Class, name: str) -> bool:
    return any(map(owner.statement.encloses, owner.statement.module.mentions(name)))


def oddity(owner: Class, trial: Trial) -> str | None:
    return next(_oddities(references.ancestry(owner, trial), trial), None)


def _is_set_in_order(
    name: str, stores: list[Reference], owner: Class, initialiser: str, trial: Trial
) -> bool:
    """Whether the base is set up first, and nothing reads the attribute before its last value."""
    methods = references.methods(owner, trial)
    chain = [each for each in methods if each.name == initialiser]
    setting = [each.site.statement for each in stores]
    defined = {each.name for each in methods}
    if name in defined or (initialiser != "__init__" and len(chain) > 1):
        return False
    bodies = (each.statement for each in references.ancestry(owner, trial))
    is_declared = any(s.scope is body for body in bodies for s in body.module.mentions(name))
    for method in chain:
        own = [each.order for each in setting if each.scope is method]
        calls = [each for each in method.descendants() if "__init__" in each.masked]
        if len(calls) > 1 or any(
            c.parent is not method or c.order > min(own, default=c.order) for c in calls
        ):
            return False
        if len(stores) + is_declared == 1:
            continue
        is_set_later = any(each.scope in chain[: chain.index(method)] for each in setting)
        receiver = Variable(functions.first_parameter(method) or "", method.module, method)
        for use in references.of_variable(receiver, trial):
            statement, above = use.site.statement, looks.parent(use.site)
            if isinstance(above, cst.Attribute):
                is_read = not looks.storing(Site(statement, above))
                if not is_read or above.attr.value not in (name, *defined):
                    continue
            is_early = is_set_later or any(statement.order <= each for each in own)
            if is_early and statement not in calls:
                return False
    return True


def _oddities(ancestry: list[Class], trial: Trial) -> Iterator[str]:
    """What may give a class other attributes than its text shows."""
    has_fields = bool(records.fields(ancestry))
    is_dataclass = any(each.statement.decorators for each in ancestry)
    for statement in (each.statement for each in ancestry):
        node = statement.parsed.node
        for change in escapes.of_class(Class(statement), trial):
            yield f"reaches code that is not followed in {line_name(change.statement)}"
        is_plain = all(_PLAIN_DECORATOR.match(each.masked) for each in statement.decorators)
        if not is_plain and not registries.holding(statement, trial):
            yield "has a decorator that is not followed"
        if not isinstance(node, cst.ClassDef) or (
            node.keywords and "ABCMeta" not in statement.masked
        ):
            yield "has a metaclass"
        for base in classes.bases(statement):
            for value in references.roughly(Site(statement, base), trial):
                is_plain = isinstance(value, External) and bool(_PLAIN_BASE.fullmatch(value.name))
                if not is_plain and not isinstance(value, Class):
                    yield "has a base class that is not followed"
        body = [each for each in statement.descendants() if each.scope is statement]
        for each in body:
            if each.name == "__new__" and singletons.is_plain(ancestry[0], trial):
                continue
            if each.keyword == "def" and each.name in (*_HOOKS, *["__init__"] * has_fields):
                yield f"has its own `{each.name}`"
        if has_fields:
            lines = [
                each.masked for each in (*statement.decorators, *body) if each.keyword in ("", "@")
            ]
            is_plain_subclass = is_dataclass and not statement.decorators
            if any(
                _ODD_FIELD.search(line) or (re.match(r"\w+\s*:", line) and is_plain_subclass)
                for line in lines
            ) or any(
                re.match(rf"{each}\s*=", line)
                for each in records.fields(ancestry)
                for line in lines
            ):
                yield "has fields that are not followed"

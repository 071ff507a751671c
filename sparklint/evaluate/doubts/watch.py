"""Puts a new dict, list, reader or instance in doubt if it escapes."""

import re
from dataclasses import replace

from sparklint.evaluate import looks
from sparklint.evaluate.calls import singletons
from sparklint.evaluate.doubts import constant_uses, escapes, references
from sparklint.evaluate.doubts.trail import Change, Kind, Route, Step
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Ini, Instance
from sparklint.evaluate.scopes import mutations
from sparklint.evaluate.trial import Trial
from sparklint.evaluate.values import (
    Entry,
    Gathered,
    Items,
    Lazy,
    Table,
    Unknown,
    Value,
    doubted,
    doubted_entry,
)
from sparklint.source.location import Site, line_name

_FROZEN = re.compile(r"\bNamedTuple\b|\bfrozen\b(?!\s*=\s*False)")
_OWN_RULES = ("__bool__", "__len__", "__get__", "__new__")


def watched(value: Value, site: Site, trial: Trial, route: Route = ()) -> Value:
    """`value`, which the expression or starred parameter at `site` has just made."""
    is_listing = isinstance(value, Unknown) and value.listed
    if not isinstance(value, Table | Items | Reader | Ini) and not is_listing:
        return value

    def part(step: object, old: Entry) -> Entry:
        inside: Step = step if isinstance(step, str | int) else None
        below = (*route, inside)
        return Entry(Lazy(lambda: watched(old.value(), site, trial, below)), old.site)

    if isinstance(value, Gathered):
        if _changes(site, route, Kind.CONTAINER, trial, is_new=False):
            return Unknown(value.reason, value.inputs)
        if value.values:
            return replace(value, values=tuple(part(None, each) for each in value.values))
    if isinstance(value, Unknown):
        return replace(value, listed=tuple(part(None, each) for each in value.listed))
    if isinstance(value, Items):
        if value.kind == "iterator" and (route or not looks.is_used_up(site)):
            return doubted(value, Unknown("an iterator or view is kept for later"))
        is_tuple = value.kind == "tuple"
        entries = (part(i if is_tuple else None, each) for i, each in enumerate(value.entries))
        value = replace(value, entries=tuple(entries))
        if value.kind in ("tuple", "iterator"):
            return value
    elif isinstance(value, Table):
        value = replace(value, entries={k: part(k, each) for k, each in value.entries.items()})
    kind = Kind.READER if isinstance(value, Reader) else Kind.CONTAINER
    changes = _changes(site, route, kind, trial)
    if isinstance(value, Table | Items) and value.twins:
        changes = changes + [
            c for each in value.twins for c in _changes(site, each, kind, trial, False)
        ]
        value = replace(value, twins=())
    if isinstance(value, Ini):
        # Each section is a view of the parser.
        changes = changes + _changes(site, (*route, None), kind, trial)
    return _after(value, changes) if changes else value


def _changes(
    site: Site, route: Route, kind: Kind, trial: Trial, is_new: bool = True
) -> list[Change]:
    found = trial.project.remember(
        ("escapes", site, route, kind, is_new),
        lambda: escapes.of_value(site, route, kind, trial, is_new),
    )
    return _without_constants(found, trial)


def _without_constants(found: list[Change], trial: Trial) -> list[Change]:
    """As far as the first that leaves nothing known."""
    real: list[Change] = []
    for each in found:
        if not (each.through and constant_uses.is_constant(each.through, trial)):
            real.append(each)
            if each.key is None:
                break
    return real


def _after(value: Value, changes: list[Change]) -> Value:
    whole = next((each for each in changes if each.key is None), None)
    if whole or not isinstance(value, Table) or value.ignores_case:
        why = _why(whole or changes[0])
        value = mutations.in_doubt(value, why)
        return replace(value, doubt=why) if isinstance(value, Table) else value
    by_key = {each.key: _why(each) for each in changes}
    entries = {
        key: doubted_entry(old, by_key[key]) if isinstance(key, str) and key in by_key else old
        for key, old in value.entries.items()
    }
    why = _why(changes[0])
    return replace(value, entries=entries, rest=value.rest or why, doubt=why)


def _why(change: Change) -> Unknown:
    what = "reaches code that is not followed" if change.is_escape else "is changed"
    return Unknown(f"the object that holds the value {what} in {line_name(change.statement)}")


def built(instance: Instance, site: Site, trial: Trial) -> Instance:
    """`instance`, which the call at `site` has just made."""
    owner = instance.of
    is_shared = singletons.is_plain(owner, trial)
    if is_shared:
        instance = replace(instance, built_at=None)  # An earlier call may have made it.

    for method in references.methods(owner, trial):
        if method.name in _OWN_RULES and not (is_shared and method.name == "__new__"):
            why = Unknown(f"`{owner.statement.name}` has its own `{method.name}`")
            return replace(instance, doubt=why)
    if any(_FROZEN.search(each.masked) for each in (owner.statement, *owner.statement.decorators)):
        return instance
    found = trial.project.remember(
        ("built", site, owner), lambda: escapes.of_instance(site, owner, trial)
    )
    real = _without_constants(found, trial)
    return replace(instance, doubt=_why(real[0])) if real else instance

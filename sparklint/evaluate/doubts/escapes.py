"""Follows an object forward from where it is made, through everything that may get to hold it.

Evaluation follows the changes made through the first variable that holds the object. Any other
change, and any use that is not known to only look, makes the object unknown.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import singletons
from sparklint.evaluate.doubts import folds, handovers, holders, references
from sparklint.evaluate.doubts.trail import (
    Change,
    Field,
    Hold,
    Kind,
    Route,
    Spot,
    Step,
    Trail,
    matches,
    reordered,
)
from sparklint.evaluate.objects import Class, Instance
from sparklint.evaluate.scopes import control
from sparklint.evaluate.scopes.events import events
from sparklint.evaluate.trial import Trial
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.reader_api import BUILDERS, LOOKUP, TERMINALS
from sparklint.source.syntax import called_name, dotted

_MAX_SPOTS = 20_000
_METHODS = frozenset((*dir(dict), *dir(list), *dir(set)))
_BY_KEY = ("get", "pop", "setdefault")
_LOOKING = (
    *(cst.Expr, cst.If, cst.While, cst.Assert, cst.CompIf, cst.UnaryOperation),
    *(cst.Slice, cst.Comparison, cst.ComparisonTarget, cst.FormattedStringExpression),
)
_MAKING = (
    *(cst.Element, cst.StarredElement, cst.DictElement, cst.StarredDictElement, cst.BaseComp),
    *(cst.BinaryOperation, cst.Lambda),
)
"""What these make is searched for by itself, with its parts."""


def of_value(site: Site, route: Route, kind: Kind, trial: Trial, is_new: bool) -> list[Change]:
    """The changes that evaluation misses, to an object in the value of an expression."""
    trail = Trail(trial, kind, site.statement.module)
    if isinstance(site.node, cst.Param):
        holders.enter_parameter(trail, site.statement, site.node, route, Hold(is_new=True))
    elif looks.storing(site):
        holders.bind(trail, site, route, Hold(is_new))
    else:
        trail.push(site, route, Hold(is_new))
    return _search(trail)


def of_instance(site: Site, owner: Class, trial: Trial) -> list[Change]:
    """Where an instance reaches code that is not followed."""
    trail = Trail(trial, Kind.INSTANCE, site.statement.module)
    trail.push(site, (), Hold())
    holders.enter_methods(trail, owner, ())
    if singletons.is_plain(owner, trial):
        holders.enter_instances(trail, owner, ())
    return [each for each in _search(trail) if each.is_escape]


def of_class(owner: Class, trial: Trial) -> list[Change]:
    """Where the class itself reaches code that is not followed."""
    trail = Trail(trial, Kind.INSTANCE, owner.statement.module)
    holders.enter_class(trail, owner, ())
    return [each for each in _search(trail) if each.is_escape]


def of_callable(definition: Statement, starts: list[tuple[Site, Route]], trial: Trial) -> Trail:
    """Where a function or class is called once it is in one of these expressions."""
    trail = Trail(trial, Kind.CALLABLE, definition.module)
    for site, route in starts:
        trail.push(site, route, Hold())
    _search(trail)
    return trail


def _search(trail: Trail) -> list[Change]:
    while trail.pending and not trail.is_lost:
        spot = trail.pending.pop()
        if len(trail.seen) > _MAX_SPOTS:
            trail.escape(spot.site)
        else:
            with trail.visiting(spot):
                _visit(trail, spot)
        while trail.returns and trail.kept and not trail.pending:
            handovers.to_callers(trail, trail.returns.pop())
    missed = (each for each in trail.followed if _is_missed_by_alias(each.statement, trail))
    return [*trail.changes, *missed]


def _is_missed_by_alias(change: Statement, trail: Trail) -> bool:
    """Whatever took the object before the change has it as it was."""

    def is_new_each_round(loop: Statement) -> bool:
        births = (each for each in trail.births if each is loop or loop.encloses(each))
        return any(all(block.encloses(change) for block in each.blocks()) for each in births)

    loops = [each for each in change.blocks() if each.keyword in control.LOOPS]
    return any(
        kept.scope is not change.scope
        or kept.order <= change.order
        or any(loop.encloses(kept) and not is_new_each_round(loop) for loop in loops)
        for kept in trail.kept
    )


def _visit(trail: Trail, spot: Spot) -> None:
    site = spot.site
    above = looks.parent(site)
    if store := looks.storing(site):
        if isinstance(store, cst.AugAssign) and not spot.route:
            _change(trail, spot, None, isinstance(site.node, cst.Name))
    elif site.statement.keyword == "match" and isinstance(above, cst.If):
        trail.escape(site)  # A pattern may bind it, or any part of it.
    elif site.statement.keyword == "@" and not (
        trail.kind is Kind.READER and looks.method_call(site)
    ):
        trail.escape(site)
    elif not isinstance(above, _LOOKING) and not (spot.hold.is_new and isinstance(above, _MAKING)):
        handler = _HANDLERS.get(type(above))
        if handler:
            handler(trail, spot, above)
        else:
            trail.escape(site)


def _change(trail: Trail, spot: Spot, key: Step, is_plain: bool) -> None:
    statement, owner = spot.site.statement, spot.hold.owner
    is_followed = (
        is_plain
        and owner is not None
        and statement.keyword in ("", "del", "return")
        and any(
            each.statement is statement
            for each in events(trail.trial.project, owner.module, owner.name).get(owner.scope, ())
        )
        and not any(
            isinstance(each, cst.Lambda | cst.BaseComp | cst.FormattedString)
            for each in statement.parsed.ancestors(spot.site.node)
        )
    )
    (trail.followed.append if is_followed else trail.change)(Change(statement, key, False))


def _is_only_use(spot: Spot, call: cst.Call) -> bool:
    """Evaluation applies a change once its statement has ended, too late for another use in it."""
    parsed, owner = spot.site.statement.parsed, spot.hold.owner
    above_call = [call, *parsed.ancestors(call)]
    for node in parsed.parents:
        if not owner or dotted(node) != owner.name or looks.storing(spot.site._replace(node=node)):
            continue
        above = [node, *parsed.ancestors(node)]
        shared = next(each for each in above if each in above_call)
        is_other_branch = isinstance(shared, cst.IfExp) and shared.test not in above_call
        if shared is not call and not is_other_branch:
            return False
    return True


def _part(trail: Trail, spot: Spot, node: cst.Subscript | cst.Attribute, key: Step) -> None:
    site, route, hold = spot
    whole = site._replace(node=node)
    is_item = isinstance(node, cst.Subscript)
    if not route and (store := looks.storing(whole)):
        is_plain = store is looks.parent(whole) and not isinstance(store, cst.AsName)
        _change(trail, spot, key if isinstance(key, str) else None, is_item and is_plain)
    elif route and matches(route[0], key):
        trail.push(whole, route[1:], hold if is_item or hold.is_new else hold.lent())


def _subscript(trail: Trail, spot: Spot, node: cst.Subscript) -> None:
    whole = spot.site._replace(node=node)
    if isinstance(node.slice[0].slice, cst.Slice) and not looks.storing(whole):
        if spot.route:
            trail.push(whole, reordered(spot.route), spot.hold.lent())
    else:
        _part(trail, spot, node, looks.literal_key(node))


def _as_key(trail: Trail, spot: Spot, _: cst.Index) -> None:
    # In `df[columns]` it is only looked at, but the project's own `__getitem__` is not followed.
    whole = spot.site.statement.parsed.ancestors(spot.site.node)[2]
    assert isinstance(whole, cst.Subscript)
    owners = references.roughly(spot.site._replace(node=whole.value), trail.trial)
    if any(isinstance(each, Instance) for each in owners):
        trail.escape(spot.site)


def _attribute(trail: Trail, spot: Spot, node: cst.Attribute) -> None:
    name, route, call = node.attr.value, spot.route, looks.method_call(spot.site)
    # The search has already started from `self` in each of an instance's methods.
    is_instance = isinstance(route[0], Field) if route else trail.kind is Kind.INSTANCE
    is_reader = trail.kind is Kind.READER and not route
    is_method = name in _METHODS or (is_reader and name in (*BUILDERS, *TERMINALS))
    if trail.kind is Kind.CALLABLE and not route:
        if name not in ("__name__", "__qualname__", "__doc__"):
            trail.escape(spot.site)
    elif call and route and route[0] == name and trail.kind is Kind.CALLABLE:
        _part(trail, spot, node, name)
    elif call:
        if not is_instance and not spot.hold.is_new:
            _method(trail, spot, call)
    elif is_instance and name == "__class__" and not route:
        trail.push(spot.site._replace(node=node), route, spot.hold)
    elif is_instance or not is_method or route[:1] == (name,):
        _part(trail, spot, node, name)
    elif route or not (name in looks.METHODS or _is_in_lookup(spot.site._replace(node=node))):
        trail.escape(spot.site)


def _is_in_lookup(method: Site) -> bool:
    """`fix` hands a reader's last method to a lookup only if no other read follows on it."""
    call = looks.passed_to(method)
    return call is not None and re.fullmatch(LOOKUP, called_name(call) or "") is not None


def _method(trail: Trail, spot: Spot, call: cst.Call) -> None:
    site, route, hold = spot
    name, result = called_name(call), site._replace(node=call)
    key = looks.literal(call.args[0].value) if name in _BY_KEY and call.args else None
    if route:
        inside: dict[str | None, Route] = {"items": (None, 1), "copy": route[:1]}
        if name in _BY_KEY:
            if matches(route[0], key):
                trail.push(result, route[1:], hold.lent())
        elif name not in ("keys", "index", "count"):
            trail.push(result, (*inside.get(name, (None,)), *route[1:]), hold.lent())
    elif trail.kind is Kind.READER:
        if looks.sets_options(call):
            _change(trail, spot, None, _is_only_use(spot, call))
        if name not in TERMINALS:
            trail.push(result, (), hold)
    elif name not in looks.METHODS:
        _change(trail, spot, key if isinstance(key, str) else None, _is_only_use(spot, call))


def _same(trail: Trail, spot: Spot, node: cst.BooleanOperation | cst.IfExp) -> None:
    if not isinstance(node, cst.IfExp) or node.test is not spot.site.node:
        # Only a variable's own changes are followed, and `(a or b).clear()` is not one.
        whole = spot.site._replace(node=node)
        is_direct = not isinstance(looks.parent(whole), cst.Attribute | cst.Subscript)
        trail.push(
            whole, spot.route, spot.hold if is_direct or spot.hold.is_new else spot.hold.lent()
        )


def _contained(trail: Trail, spot: Spot, node: cst.CSTNode) -> None:
    site, route, hold = spot
    whole = node if isinstance(node, cst.BaseComp) else site.statement.parsed.parents[node]
    step: Step = None
    if isinstance(node, cst.DictElement) and node.value is site.node:
        step = looks.literal(node.key)
    elif isinstance(whole, cst.Tuple) and all(type(e) is cst.Element for e in whole.elements):
        step = [each is node for each in whole.elements].index(True)
    trail.push(site._replace(node=whole), (step, *route), hold.lent())


def _copied(trail: Trail, spot: Spot, node: cst.CSTNode) -> None:
    site, route, hold = spot
    whole = node if isinstance(node, cst.BinaryOperation) else site.statement.parsed.parents[node]
    if route:
        trail.push(site._replace(node=whole), reordered(route), hold.lent())


def _assigned(trail: Trail, spot: Spot, node: cst.Assign | cst.AnnAssign) -> None:
    targets = (
        [each.target for each in node.targets] if isinstance(node, cst.Assign) else [node.target]
    )
    hold = spot.hold if len(targets) == 1 else spot.hold.lent()
    for target in targets:
        holders.bind(trail, spot.site._replace(node=target), spot.route, hold)


def _named(trail: Trail, spot: Spot, node: cst.NamedExpr | cst.WithItem) -> None:
    site, route, hold = spot
    if isinstance(node, cst.NamedExpr):
        trail.push(site._replace(node=node), route, hold.lent())
        holders.bind(trail, site._replace(node=node.target), route, hold.lent())
    elif node.asname:
        holders.bind(trail, site._replace(node=node.asname.name), route, hold.lent())


def _added(trail: Trail, spot: Spot, node: cst.AugAssign) -> None:
    if spot.route:
        holders.put(trail, spot.site._replace(node=node.target), reordered(spot.route), spot.hold)


def _looped_over(trail: Trail, spot: Spot, node: cst.For | cst.CompFor) -> None:
    site, route, hold = spot
    if not route:
        trail.keep(hold)
    elif not isinstance(route[0], str):  # A loop over a dict gives only its keys.
        held = hold if hold.is_new and isinstance(node, cst.For) else hold.lent()
        holders.bind(trail, site._replace(node=node.target), route[1:], held)


def _default(trail: Trail, spot: Spot, node: cst.Param) -> None:
    statement = spot.site.statement
    if statement.parsed.ancestors(node)[1] is statement.parsed.node:
        trail.keep(spot.hold)
        holders.enter_parameter(trail, statement, node, spot.route, spot.hold.lent())
    else:
        trail.escape(spot.site)


def _called(trail: Trail, spot: Spot, node: cst.Call) -> None:
    """Calling an instance runs a method, in which the search has already started from `self`."""
    if not spot.route:
        trail.calls.append(spot.site._replace(node=node))


_HANDLERS: dict[type, Callable[[Trail, Spot, Any], None]] = {
    cst.Subscript: _subscript,
    cst.Attribute: _attribute,
    cst.Index: _as_key,
    cst.AugAssign: _added,
    cst.Param: _default,
    cst.Lambda: lambda trail, spot, node: folds.returned_by(trail, spot, node),
    cst.Arg: lambda trail, spot, node: handovers.to_callee(trail, spot, node),
    cst.Return: lambda trail, spot, _: handovers.returned(trail, spot),
    cst.Yield: lambda trail, spot, _: handovers.yielded(trail, spot),
    cst.Call: _called,
    **dict.fromkeys((cst.BooleanOperation, cst.IfExp), _same),
    **dict.fromkeys((cst.Element, cst.DictElement, cst.DictComp), _contained),
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp), _contained),
    **dict.fromkeys((cst.StarredElement, cst.StarredDictElement, cst.BinaryOperation), _copied),
    **dict.fromkeys((cst.Assign, cst.AnnAssign), _assigned),
    **dict.fromkeys((cst.NamedExpr, cst.WithItem), _named),
    **dict.fromkeys((cst.For, cst.CompFor), _looped_over),
}

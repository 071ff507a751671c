"""Follows an object through `functools.reduce`. The function stands for each of its results."""

from __future__ import annotations

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import functions
from sparklint.evaluate.doubts import holders, references
from sparklint.evaluate.doubts.trail import Hold, Route, Spot, Trail
from sparklint.evaluate.objects import Function
from sparklint.evaluate.values import External
from sparklint.source.location import Site
from sparklint.source.syntax import called_name

_REDUCE = External("functools.reduce")
_GETTERS = ("operator.getitem", "dict.get", "getattr")


def is_fold(site: Site, trail: Trail) -> bool:
    if called_name(site.node) != "reduce" or not isinstance(site.node, cst.Call):
        return False
    is_plain = not any(each.star or each.keyword for each in site.node.args)
    return is_plain and references.roughly(site, trail.trial, as_callee=True) == [_REDUCE]


def is_folding(function: Site, trail: Trail) -> bool:
    """Whether the expression is the function of a `reduce`."""
    call = looks.passed_to(function)
    is_first = isinstance(call, cst.Call) and call.args[0].value is function.node
    return bool(call and is_first and is_fold(function._replace(node=call), trail))


def returned_by(trail: Trail, spot: Spot, function: cst.Lambda) -> None:
    site = spot.site._replace(node=function)
    if is_folding(site, trail):
        trail.push(site, spot.route, spot.hold.lent())
    else:
        trail.escape(spot.site)


def passed(trail: Trail, spot: Spot, call: cst.Call) -> None:
    site, route, hold = spot.site, spot.route, spot.hold.lent()
    function = site._replace(node=call.args[0].value)
    trail.keep(hold)
    if site.node is function.node:
        if not spot.hold.is_new:  # The result of a new one is searched for by itself.
            trail.push(site._replace(node=call), route, hold)
        _to_parameter(trail, function, 0, route, hold)
    elif site.node is not call.args[1].value:
        trail.push(function, route, hold)
    elif route and not isinstance(route[0], str):
        _to_parameter(trail, function, 1, route[1:], hold)
        if len(call.args) == 2:
            trail.push(function, route[1:], hold)


def _to_parameter(trail: Trail, function: Site, place: int, route: Route, hold: Hold) -> None:
    node = function.node
    if isinstance(node, cst.Lambda) and len(node.params.params) == 2:
        holders.enter_expression(trail, function, node.params.params[place].name.value, route, hold)
        return
    for each in references.roughly(function, trail.trial):
        if isinstance(each, External) and each.name in _GETTERS:
            if route and not place:
                trail.push(function, route[1:], hold)
            continue
        is_plain = isinstance(each, Function) and not functions.is_wrapped(each.statement)
        if isinstance(each, Function) and is_plain:
            declared = functions.signature(each.statement)
            taking = [*declared.posonly_params, *declared.params][bool(each.receiver) + place :]
            if taking:
                holders.enter_parameter(trail, each.statement, taking[0], route, hold)
                continue
        trail.escape(function)

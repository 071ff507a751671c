"""Follows an object into the function that it is passed to, and out to a function's callers."""

from __future__ import annotations

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import callers, functions, handed, records
from sparklint.evaluate.doubts import folds, holders, references, unseen
from sparklint.evaluate.doubts.trail import Kind, Route, Spot, Step, Trail, matches, reordered
from sparklint.evaluate.objects import Class, Function, RecordType
from sparklint.evaluate.values import External, Unknown, Value
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.reader_api import TERMINALS
from sparklint.source.syntax import called_name, dotted, receiver_of

_SAME = ("cast", "vars", "MappingProxyType")
_ONLY_LOOK = ("pyspark.", "os.path.", "pathlib.")
_LOOKUPS = ("__getitem__", "__getattr__")
_RECORDS = ("dict", "OrderedDict", "SimpleNamespace", "Namespace")


def returned(trail: Trail, spot: Spot) -> None:
    """A new object is searched for again from each call that evaluation follows."""
    function, hold = spot.site.statement.scope, spot.hold
    is_anew = function and not function.is_decorated(r"\w*(?:cache|property)")
    is_anew = is_anew and function and function.name not in _LOOKUPS
    if is_anew and hold.owner:
        trail.returns.append(spot)
    elif not (is_anew and hold.is_new):
        to_callers(trail, spot)


def yielded(trail: Trail, spot: Spot) -> None:
    trail.keep(spot.hold)
    to_callers(trail, spot._replace(route=(None, *spot.route)))


def to_callers(trail: Trail, spot: Spot) -> None:
    function, hold = spot.site.statement.scope, spot.hold.lent()
    if function is None or functions.is_wrapped(function):
        trail.escape(spot.site)
        return
    if functions.runs_later(function) and not isinstance(looks.parent(spot.site), cst.Yield):
        trail.escape(spot.site)
        return
    owner = Class(function.scope) if function.scope else None
    if function.name in _LOOKUPS and owner and unseen.is_only_built_by_name(owner, trail.trial):
        holders.enter_instances(trail, owner, (None, *spot.route))
        return
    if function.name.startswith("__") and function.name.endswith("__"):
        # `with` hands on the instance itself, and the search takes it to.
        if function.name != "__enter__" or dotted(spot.site.node) != functions.first_parameter(
            function
        ):
            trail.escape(spot.site)
        return
    for each in references.of_definition(function, trail.trial):
        if function.is_decorated(r"\w*property"):
            trail.push(each.site, spot.route, hold)
        elif call := looks.call_of(each.site):
            trail.push(each.site._replace(node=call), spot.route, hold)
        elif folds.is_folding(each.site, trail):
            trail.push(each.site, spot.route, hold)
        elif not each.is_store:
            trail.escape(each.site)


def to_callee(trail: Trail, spot: Spot, argument: cst.Arg) -> None:
    call = looks.passed_to(spot.site)
    if argument.star and not spot.route:
        return
    if not isinstance(call, cst.Call):
        # As a base class. The subclass shares its attributes.
        holders.enter_class(trail, Class(spot.site.statement), spot.route)
        return
    if trail.kind is Kind.CALLABLE and not _keeps_in_sight(spot, call, trail):
        trail.escape(spot.site)
        return
    if folds.is_fold(spot.site._replace(node=call), trail):
        folds.passed(trail, spot, call)
        return
    if _to_handed_function(trail, spot, call) or _to_model(trail, spot, call):
        return
    for callee in _callees(spot.site._replace(node=call), trail):
        if isinstance(callee, Function):
            _to_function(trail, spot, call, callee.statement, int(callee.receiver is not None))
        elif isinstance(callee, Class):
            _to_constructor(trail, spot, call, callee)
        elif not spot.hold.is_new or called_name(call) in looks.PUTS | looks.MERGES:
            _to_library(trail, spot, call, callee)


def _keeps_in_sight(spot: Spot, call: cst.Call, trail: Trail) -> bool:
    """A library that leaves a function as it is may still call it."""
    name, site = called_name(call), spot.site._replace(node=call)
    if name in (*looks.PUTS, "get") or (
        spot.route and name in looks.COPIES | looks.PAIRS | looks.CALLS
    ):
        return True
    return all(isinstance(each, Function | Class) for each in _callees(site, trail))


def _to_handed_function(trail: Trail, spot: Spot, call: cst.Call) -> bool:
    """Any parameter may get the object, or what holds it, as a pool takes its lists apart."""
    site, by_pool = spot.site._replace(node=call), handed.handed_in(call)
    if not by_pool or not by_pool.is_library_runner or not dotted(by_pool.function):
        return False
    own = references.roughly(site, trail.trial, as_callee=True)
    found = references.roughly(site._replace(node=by_pool.function), trail.trial)
    targets = [e.statement for e in found if isinstance(e, Function) and not e.receiver]
    is_plain = len(targets) == len(found) and not any(map(functions.is_wrapped, targets))
    if not is_plain or any(isinstance(each, Function | Class) for each in own):
        return False
    trail.keep(spot.hold)
    least = 1 if by_pool.maps and not getattr(looks.parent(spot.site), "star", "") else 0
    for function in targets:
        for each in looks.parameters(functions.signature(function)).values():
            for depth in range(least, min(len(spot.route), 2) + 1):
                route = (None,) * bool(each.star) + spot.route[depth:]
                holders.enter_parameter(trail, function, each, route, spot.hold.lent())
    return True


def _to_model(trail: Trail, spot: Spot, call: cst.Call) -> bool:
    """Pydantic makes a field of each key."""
    receiver = receiver_of(call)
    if called_name(call) not in records.VALIDATORS or not receiver:
        return False
    own = functions.class_of_receiver(dotted(receiver), spot.site.statement.scope)
    found = [own] if own else references.roughly(spot.site._replace(node=receiver), trail.trial)
    owners = [each for each in found if isinstance(each, Class)]
    if len(owners) < len(found) or functions.methods_named(
        called_name(call) or "", trail.trial.project
    ):
        return False
    trail.keep(spot.hold)
    for owner in owners if spot.route else ():
        for name in records.fields(references.ancestry(owner, trail.trial)):
            if matches(spot.route[0], name):
                holders.enter_field(trail, owner, name, spot.route[1:])
    return True


def _callees(site: Site, trail: Trail) -> list[Value]:
    """With the methods that override it, or all of its name where the receiver is not known."""
    trial, name = trail.trial, called_name(site.node) or ""
    found = list(references.roughly(site, trial, as_callee=True))
    # `get` gives None for a key that is not there, and None is never called.
    found = [each for each in found if each is not None] or found
    method = site.statement.scope
    owner = functions.class_of_receiver(dotted(getattr(site.node, "func", site.node)), method)
    if owner and method and method.is_decorated("classmethod"):
        return [owner, *callers.subclasses(owner, trial)]
    for callee in found[:]:
        if isinstance(callee, Function) and callee.receiver and callee.statement.scope:
            below = callers.subclasses(Class(callee.statement.scope), trial)
            every = (each for owner in below for each in references.methods(owner, trial))
            if name != "__init__":
                found += (
                    Function(each, None, callee.receiver) for each in every if each.name == name
                )
    receiver = receiver_of(site.node)
    is_open = receiver and any(isinstance(each, Unknown) for each in found)
    owners = references.roughly(site._replace(node=receiver), trial) if receiver and is_open else []
    if any(isinstance(each, Unknown) for each in owners):
        found += functions.methods_named(name, trial.project)
    return found


def _label(spot: Spot, call: cst.Call) -> tuple[Step, Route]:
    """The position or keyword that the object is passed by, and its route inside that argument."""
    argument = looks.parent(spot.site)
    assert isinstance(argument, cst.Arg)
    if argument.star:
        return reordered(spot.route)[0], spot.route[1:]
    if argument.keyword:
        return argument.keyword.value, spot.route
    position = [each is argument for each in call.args].index(True)
    return None if any(each.star for each in call.args[:position]) else position, spot.route


def _to_function(trail: Trail, spot: Spot, call: cst.Call, function: Statement, bound: int) -> None:
    if functions.is_replaced(function, trail.trial) and not spot.hold.is_new:
        if not handed.gets_its_arguments(function, trail.trial):
            trail.escape(spot.site)
            return
        trail.keep(spot.hold)  # A decorator may run it later.
    label, route = _label(spot, call)
    declared = functions.signature(function)
    positional = [*declared.posonly_params, *declared.params][bound:]
    taking = [
        each
        for index, each in enumerate([*positional, *declared.kwonly_params])
        if matches(label, each.name.value) or (label == index < len(positional))
    ]
    for each in taking:
        holders.enter_parameter(trail, function, each, route, spot.hold)
    if taking and label is not None:
        return
    if isinstance(declared.star_arg, cst.Param) and not isinstance(label, str):
        holders.enter_parameter(
            trail, function, declared.star_arg, (None, *route), spot.hold.lent()
        )
    if declared.star_kwarg and not isinstance(label, int):
        holders.enter_parameter(
            trail, function, declared.star_kwarg, (label, *route), spot.hold.lent()
        )


def _to_constructor(trail: Trail, spot: Spot, call: cst.Call, owner: Class) -> None:
    methods = references.methods(owner, trail.trial)
    initialiser = next((each for each in methods if each.name == "__init__"), None)
    label, route = _label(spot, call)
    fields = records.fields(references.ancestry(owner, trail.trial))
    taking = [name for index, name in enumerate(fields) if label in (None, index, name)]
    for name in taking:
        trail.keep(spot.hold)
        holders.enter_field(trail, owner, name, route)
    if initialiser:
        _to_function(trail, spot, call, initialiser, 1)
    if not (initialiser or taking) or any(each.name == "__new__" for each in methods):
        trail.escape(spot.site)


def _to_library(trail: Trail, spot: Spot, call: cst.Call, callee: Value) -> None:
    full = callee.name if isinstance(callee, External) else ""
    is_ambient = isinstance(callee, Unknown) and called_name(call) == "display"  # In notebooks.
    receiver = None if full else receiver_of(call)
    name = full.rpartition(".")[2] or (called_name(call) if receiver or is_ambient else None)
    label, route = _label(spot, call)
    result, hold = spot.site._replace(node=call), spot.hold.lent()
    if isinstance(callee, RecordType):
        trail.push(result, (None, *route), hold)
    elif full == "type" and trail.kind is Kind.INSTANCE and not route:
        trail.push(result, route, hold)  # What is set on its class shows on the instance.
    elif full.startswith(("unittest.mock.", "mock.")) or dotted(receiver or call) == "monkeypatch":
        return  # Only tests patch.
    elif full == "dataclasses.replace":
        trail.push(result, route if label == 0 else (label, *route), hold)
    elif full.startswith(_ONLY_LOOK) or (name in looks.CALLS and not (full and name in TERMINALS)):
        return
    elif receiver and name in looks.PUTS | looks.MERGES:
        is_whole = name in looks.PUTS or isinstance(label, str)
        if is_whole or route:
            holders.put(
                trail, spot.site._replace(node=receiver), (None, *route[not is_whole :]), hold
            )
        if name == "setdefault":
            trail.push(result, route, hold)
    elif (
        name in _SAME or (receiver and name in ("get", "pop")) or (full == "getattr" and label == 2)
    ):
        trail.push(result, route, hold)
    elif full == "getattr":
        key = looks.literal(call.args[1].value) if len(call.args) > 1 else None
        if route and matches(route[0], key):
            trail.push(result, route[1:], hold)
        elif (
            not route and trail.kind is not Kind.INSTANCE and (key is None or hasattr({}, str(key)))
        ):
            trail.escape(spot.site)
    elif full == "next" and (route or label):
        trail.push(result, route if label else route[1:], hold)
    elif name in _RECORDS and not isinstance(label, int):
        trail.push(result, (label, *route), hold)
    elif full and name in looks.COPIES | looks.PAIRS:
        _copy(trail, result, spot, route, name)
    elif name in looks.LOOPS and not route:
        trail.keep(hold)
    else:
        trail.escape(spot.site)


def _copy(trail: Trail, result: Site, spot: Spot, route: Route, name: str | None) -> None:
    if not route:
        if name in (*looks.PAIRS, "reversed", "tqdm"):
            trail.keep(spot.hold)
        return
    assert isinstance(result.node, cst.Call)
    keys = (each.value for each in result.node.args if each.keyword and each.keyword.value == "key")
    if not isinstance(route[0], str) and any(not isinstance(each, cst.Lambda) for each in keys):
        trail.escape(spot.site)
    routes = [(None, None, *route[1:])] if name in looks.PAIRS else [reordered(route)]
    if name in _RECORDS and len(route) > 1 and not isinstance(route[0], str):
        routes.append((None, *route[2:]))  # From a list of pairs.
    for inside in routes:
        trail.push(result, inside, spot.hold.lent())

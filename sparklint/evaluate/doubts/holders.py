"""Follows an object into a variable, a field or a container, and on to their uses."""

from __future__ import annotations

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import callers, functions, records, singletons
from sparklint.evaluate.doubts import references
from sparklint.evaluate.doubts.trail import Field, Hold, Route, Trail, Variable, matches
from sparklint.evaluate.objects import Class
from sparklint.evaluate.scopes import control
from sparklint.evaluate.scopes.events import events
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.syntax import called_name, dotted

_DISPLAYS = (cst.Dict, cst.List, cst.Set, cst.Tuple, cst.BaseComp)


def bind(trail: Trail, target: Site, route: Route, hold: Hold) -> None:
    statement, node = target
    if isinstance(node, cst.Tuple | cst.List):
        _unpack(trail, target, node, route, hold)
    elif isinstance(node, cst.Subscript):
        put(trail, target._replace(node=node.value), (None, *route), hold)
    elif isinstance(node, cst.Attribute):
        trail.keep(hold)
        owner = singletons.class_of_object(dotted(node.value), statement.scope)
        if owner:
            enter_field(trail, owner, node.attr.value, route)
        else:
            trail.escape(target)
    elif isinstance(node, cst.Name):
        _bind_name(trail, target, node.value, route, hold)


def _bind_name(trail: Trail, target: Site, name: str, route: Route, hold: Hold) -> None:
    statement, store = target.statement, looks.storing(target)
    if isinstance(store, cst.CompFor):
        clauses = statement.parsed.ancestors(store)
        whole = next(each for each in clauses if isinstance(each, cst.BaseComp))
        enter_expression(trail, Site(statement, whole), name, route, hold)
        return
    variable = references.variable_at(name, statement, trail.trial.project)
    is_own = variable.scope is statement.scope and (variable.is_local or not variable.scope)
    if hold.is_new and is_own:
        trail.births.append(statement)
        hold = Hold(owner=variable)
    elif hold.owner != variable:
        trail.keep(hold)
        hold = hold.lent()
    is_ordered = is_own and not isinstance(store, cst.NamedExpr)
    _enter(trail, variable, route, hold, statement if is_ordered else None)


def enter_expression(trail: Trail, whole: Site, name: str, route: Route, hold: Hold) -> None:
    """Into a variable of a comprehension or a lambda."""
    parsed = whole.statement.parsed
    for node, above in parsed.parents.items():
        is_use = dotted(node) == name and not references.is_label(node, above)
        is_use = is_use and getattr(above, "attr", None) is not node
        if is_use and whole.node in parsed.ancestors(node):
            trail.push(whole._replace(node=node), route, hold)


def _unpack(
    trail: Trail, target: Site, node: cst.Tuple | cst.List, route: Route, hold: Hold
) -> None:
    is_fixed = not any(isinstance(each, cst.StarredElement) for each in node.elements)
    for index, each in enumerate(node.elements) if route else ():
        inner = target._replace(node=each.value)
        if isinstance(each, cst.StarredElement):
            bind(trail, inner, (None, *route[1:]), hold.lent())
        elif matches(route[0], index if is_fixed else None):
            bind(trail, inner, route[1:], hold if hold.is_new else hold.lent())


def enter_parameter(
    trail: Trail, function: Statement, parameter: cst.Param, route: Route, hold: Hold
) -> None:
    variable = Variable(parameter.name.value, function.module, function)
    if functions.runs_later(function):
        trail.keep(hold)
    _enter(trail, variable, route, Hold(owner=variable) if hold.is_new else hold.lent(), function)


def _enter(
    trail: Trail, variable: Variable, route: Route, hold: Hold, since: Statement | None
) -> None:
    for each in references.of_variable(variable, trail.trial):
        statement = each.site.statement
        is_home = statement.module is variable.module
        is_here = is_home and statement.scope is variable.scope and not looks.is_deferred(each.site)
        if is_here and since and not _may_still_hold(variable, since, statement, trail):
            continue
        held = hold
        if hold.owner:
            # Another module sees the object once its own module has run.
            owner = variable if is_here and not each.receiver else None
            held = Hold(owner=owner, use=statement if is_home else None)
        if variable.is_local and not is_here:
            trail.keep(held)
        trail.push(each.site, route, held)


def _may_still_hold(variable: Variable, since: Statement, use: Statement, trail: Trail) -> bool:
    if use.order <= since.order:
        loops = (each for each in since.blocks() if each.keyword in control.LOOPS)
        return any(loop is use or loop.encloses(use) for loop in loops)
    return not any(
        since.order < each.order < use.order
        and all(block.encloses(use) for block in each.blocks())
        and _assigned_value(each, variable.name)
        for each in _bindings(variable, trail)
    )


def _bindings(variable: Variable, trail: Trail) -> list[Statement]:
    found = events(trail.trial.project, variable.module, variable.name).get(variable.scope, ())
    return [each.statement for each in found if each.may_bind]


def _assigned_value(statement: Statement, name: str) -> cst.BaseExpression | None:
    node = statement.parsed.node
    if isinstance(node, cst.Assign) and len(node.targets) == 1:
        return node.value if dotted(node.targets[0].target) == name else None
    return node.value if isinstance(node, cst.AnnAssign) and dotted(node.target) == name else None


def put(trail: Trail, container: Site, route: Route, hold: Hold) -> None:
    """Into a container. It may have other names, unless its variable only ever holds new ones."""
    trail.keep(hold)
    if isinstance(node := container.node, cst.Attribute):
        owner = functions.class_of_receiver(dotted(node.value), container.statement.scope)
        if owner and _only_holds_new(owner, node.attr.value, trail):
            enter_field(trail, owner, node.attr.value, route)
            return
    name = container.node.value if isinstance(container.node, cst.Name) else ""
    variable = references.variable_at(name, container.statement, trail.trial.project)
    made = [
        _assigned_value(each, name)
        for each in (_bindings(variable, trail) if name else ())
        if name in each.masked and not isinstance(each.parsed.node, cst.AugAssign)
    ]
    is_new = all(each and _makes_container(each, trail) for each in made)
    if made and is_new and not (variable.scope and functions.has_parameter(variable.scope, name)):
        _enter(trail, variable, route, hold.lent(), None)
    else:
        trail.escape(container)


def _only_holds_new(owner: Class, name: str, trail: Trail) -> bool:
    stores = [e.site for e in references.of_attribute(name, owner, trail.trial) if e.is_store]
    made = [_assigned_value(each.statement, dotted(each.node) or "") for each in stores]
    is_field = name in records.fields(references.ancestry(owner, trail.trial))
    return bool(made) and not is_field and all(e and _makes_container(e, trail) for e in made)


def _makes_container(node: cst.BaseExpression, trail: Trail) -> bool:
    if called_name(node) == "copy":
        return not functions.methods_named("copy", trail.trial.project)
    return isinstance(node, _DISPLAYS) or called_name(node) in ("dict", "list", "set", "deepcopy")


def enter_field(trail: Trail, owner: Class, name: str, route: Route) -> None:
    trial = trail.trial
    for each in references.of_attribute(name, owner, trial):
        trail.push(each.site, route, Hold())
    # Code that is handed the instance can reach the field without naming it here.
    enter_instances(trail, owner, (Field(name), *route))


def enter_instances(trail: Trail, owner: Class, route: Route) -> None:
    """Wherever one of the class or of a subclass is made, and as `self`."""
    trial = trail.trial
    for member in (owner, *callers.subclasses(owner, trial)):
        enter_methods(trail, member, route)
        names = references.of_definition(member.statement, trial)
        for method in references.methods(member, trial):
            if (name := functions.first_parameter(method)) and method.is_decorated("classmethod"):
                names = names + references.of_variable(Variable(name, method.module, method), trial)
        for reference in names:
            if call := looks.call_of(reference.site):
                trail.push(reference.site._replace(node=call), route, Hold())


def enter_class(trail: Trail, owner: Class, route: Route) -> None:
    """By its name, and as `cls`."""
    for method in references.methods(owner, trail.trial):
        if (name := functions.first_parameter(method)) and method.is_decorated("classmethod"):
            _enter(trail, Variable(name, method.module, method), route, Hold(), method)
    for each in references.of_definition(owner.statement, trail.trial):
        trail.push(each.site, route, Hold())


def enter_methods(trail: Trail, owner: Class, route: Route) -> None:
    """As `self`."""
    for method in references.methods(owner, trail.trial):
        name = functions.first_parameter(method)
        if (
            name
            and not method.is_decorated("(?:static|class)method")
            and not singletons.holder_in(method)
        ):
            _enter(trail, Variable(name, method.module, method), route, Hold(), method)

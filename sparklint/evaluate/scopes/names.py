"""Finds the scope that a name belongs to: the function, those around it, or the module."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from dataclasses import replace

from sparklint.evaluate import members
from sparklint.evaluate.calls import functions, parameters, registries
from sparklint.evaluate.doubts import interference, references
from sparklint.evaluate.doubts.trail import Variable
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.objects import Class, Function, Instance, Package
from sparklint.evaluate.scopes import bindings, control, flow, mutations, running
from sparklint.evaluate.scopes.events import Event, declares, events
from sparklint.evaluate.trial import Env, Frame
from sparklint.evaluate.values import External, Items, Lazy, Table, Unknown, Value, best_guess
from sparklint.source.module import Module, Statement, branches
from sparklint.source.project import Project

UNBOUND = Unknown("the name is not defined")
_ASKS_IF_SET = re.compile(r"^except\b|\b(?:globals|locals|vars|dir)\(\)")


def lookup(name: str, env: Env) -> Value:
    if name in env.names:
        return env.names[name]()
    value = _in_frame(name, env)
    if isinstance(value, Instance):
        return _with_assigned_attributes(value, name, env)
    return _undefined(name, env) if value is UNBOUND else value


def defined_in(module: Module, name: str, env: Env) -> Value:
    """A global once its module has run, or UNBOUND."""
    key = "global", module, name
    if key in env.trial.memo and env.trial.memo[key].is_running:
        return UNBOUND
    end = env.trial.after(module)
    value = env.trial.once(key, lambda: _in_frame(name, end))
    return _with_assigned_attributes(value, name, end) if isinstance(value, Instance) else value


def _in_frame(name: str, env: Env) -> Value:
    def find() -> Value:
        value = flow.value_at(name, env, lambda: _on_entry(name, env))
        return value if env.frame.scope else _after_functions(name, value, env)

    value = env.trial.once((name, env.frame.key, env.at, env.iterations), find)
    if env.trial.is_cautious and not isinstance(value, External | Package):
        for doubt in _doubts(name, value, env):
            value = doubt.cast_on(value, env.trial)
    return value


def _doubts(name: str, value: Value, env: Env) -> Iterator[interference.Doubt]:
    module, scope, at = env.frame.module, env.frame.scope, env.at
    is_builtin = value is UNBOUND and hasattr(builtins, name) and not module.holds("global")
    if not is_builtin and not (scope and scope.keyword == "class"):
        is_declared = scope and scope.children and declares(scope, name)
        variable = Variable(name, module, scope)
        if scope and is_declared:
            variable = references.variable_at(name, scope.children[0], env.trial.project)
        if doubt := interference.on_variable(variable, env.trial):
            yield doubt
    if at and bindings.named_expressions(name, at):
        yield interference.Doubt(Unknown(f"`{name}` is set in the expression that uses it"), False)
    if at and env.is_deferred and _changes_from(at.order, _changes(name, value, env)):
        yield interference.Doubt(Unknown(f"`{name}` may have changed by the time that it is used"))


def _changes(name: str, value: Value, env: Env) -> list[Statement]:
    found = flow.scope_events(name, env)
    changing = (e.statement for e in found if e.may_bind or mutations.may_change(e, value))
    return [each for each in changing if not each.masked.endswith("*")]


def _changes_from(order: tuple[int, int], changes: list[Statement]) -> bool:
    """Whether one of the statements may run once the scope has got as far as `order`."""
    return any(
        each.order >= order
        or any(
            block.keyword in control.LOOPS and any(s.order >= order for s in block.descendants())
            for block in (*each.blocks(), each)
        )
        for each in changes
    )


def _on_entry(name: str, env: Env) -> Value:
    frame, scope = env.frame, env.frame.scope
    if scope is None:
        return UNBOUND
    if scope.keyword == "class":
        return _in_frame(name, env.trial.before(scope))
    if functions.has_parameter(scope, name):
        return parameters.parameter(name, env)
    if is_local(name, scope, env.trial.project):
        return UNBOUND
    outer = next((each for each in scope.ancestors() if each.keyword == "def"), None)
    if outer:
        enclosing = frame.closure if frame.closure and frame.closure.scope is outer else None
        return _when_called(name, scope, enclosing or env.trial.frame(frame.module, outer), env)
    start = _start_of_call(frame, env)
    if start and (start.frame.module is frame.module or frame.module.is_notebook):
        return _in_frame(name, start)
    value = _when_called(name, scope, env.trial.frame(frame.module, None), env)
    if not frame.module.is_notebook or hasattr(builtins, name):
        return value
    # Notebooks that `%run` this one share their globals with its functions.
    is_data = env.trial.is_cautious and not isinstance(value, Class | Function | External | Package)
    doubt = interference.by_other_notebooks(name, frame.module, env.trial) if is_data else None
    if value is UNBOUND or doubt:
        parameters.choose_caller(frame, env.trial)
        if start := _start_of_call(frame, env):
            return _in_frame(name, start)
    return doubt.cast_on(value, env.trial) if doubt and value is not UNBOUND else value


def _start_of_call(frame: Frame, env: Env) -> Env | None:
    """The module-level statement that led to this frame, if it is known."""
    start = frame.entered_from
    for _ in range(functions.MAX_CALL_DEPTH):
        if start is None or start.frame.scope is None:
            return start
        start = start.frame.entered_from
    return None


def is_local(name: str, scope: Statement, project: Project) -> bool:
    found = events(project, scope.module, name).get(scope, [])
    is_bound = any(event.may_bind for event in found) or functions.has_parameter(scope, name)
    return is_bound and not declares(scope, name)


def _when_called(name: str, function: Statement, outer: Frame, env: Env) -> Value:
    """A function can run at any time after its first use, so it may see each later value."""
    end = Env(env.trial, outer, None)
    later = [e for e in flow.scope_events(name, end) if e.statement.order > function.order]
    first_use = _first_use(function, outer, env) if later else None
    points = [e.statement for e in later if first_use and e.statement.order >= first_use]
    points = [each for each in points if not each.masked.endswith("*")]
    if points and not any(event.may_bind for event in later):
        value = _in_frame(name, end.moved(points[0]))
        points = points if any(mutations.may_change(event, value) for event in later) else []
    index = env.choose(("called", name), len(points) + 1)
    value = _in_frame(name, end.moved(points[index - 1] if index else None))
    if env.trial.is_cautious and not _is_settled(name, value, function, end):
        why = Unknown(f"`{name}` may have another value when `{function.name}()` is called")
        return interference.Doubt(why).cast_on(value, env.trial)
    return value


def _is_settled(name: str, value: Value, function: Statement, end: Env) -> bool:
    """Whether a variable of the outer scope is the same whenever the function can run."""
    changes, outer = _changes(name, value, end), end.frame
    is_parameter = bool(outer.scope and functions.has_parameter(outer.scope, name))
    is_repeated = any(b.keyword in control.LOOPS for each in changes for b in each.blocks())
    has_returns = outer.scope and any(
        jump.keyword == "return" for each in changes for jump in running.jumps_before(each, end)
    )
    if len(changes) + is_parameter <= 1 and not is_repeated:
        return True
    start = function.order if functions.is_wrapped(function) else _first_use(function, outer, end)
    return not has_returns and (start is None or not _changes_from(start, changes))


def _first_use(function: Statement, outer: Frame, env: Env) -> tuple[int, int] | None:
    """Where the outer scope first names any function or class of its own, after `function`."""

    def uses() -> list[tuple[int, int]]:
        found = [each for code in outer.module.codes for each in code.statements]
        own = [each for each in found if each.scope is outer.scope]
        defined = {each.name for each in own if each.keyword in ("def", "class")}
        others = (each for each in own if each.keyword not in ("def", "class"))
        return [each.order for each in others if defined & set(re.findall(r"\w+", each.masked))]

    orders = env.trial.project.remember(("uses", outer.module, outer.scope), uses)
    return next((order for order in orders if order > function.order), None)


def _after_functions(name: str, value: Value, env: Env) -> Value:
    """A function may have rebound or changed a global. Each such statement is one more path."""
    is_mutable = mutations.is_mutable(value)
    foreign: list[Event] = [
        event
        for scope, found in events(env.trial.project, env.frame.module, name).items()
        if scope and scope.keyword == "def"
        for event in found
        if (event.may_bind or is_mutable) and not is_local(name, scope, env.trial.project)
        if event.may_bind or mutations.may_change(event, value)
    ]
    if registry := _registry(name, value, env):
        return registries.contents(registry, env)
    index = env.trial.choose(("foreign", env.frame.key, name), len(foreign) + 1)
    if not index:
        return value
    event = foreign[index - 1]
    there = env.trial.before(event.statement).binding({name: lambda: value})
    bound = bindings.bound_by(event, there, None) if event.may_bind else None
    return bound() if bound else mutations.changed_by(event, value, there)


def _registry(name: str, value: Value, env: Env) -> registries.Registry | None:
    plain = best_guess(value)
    if not isinstance(plain, Table | Items) or plain.entries or env.trial.is_for_rules:
        return None
    by_scope = events(env.trial.project, env.frame.module, name)
    inside = (each.statement for scope in by_scope if scope for each in by_scope[scope])
    found = (registries.filled_by(e, env.trial) for e in inside if re.match(rf"{name}\b", e.masked))
    return next(filter(None, found), None)


def _with_assigned_attributes(instance: Instance, name: str, env: Env) -> Instance:
    """Carry `name.attribute = ...` along when the object is passed on."""
    found = (
        re.match(rf"{re.escape(name)}\.(\w+)", each.masked)
        for each in (env.frame.module.mentions(name) if name != "self" else ())
        if each.scope is env.frame.scope
    )

    def current(attribute: str) -> Lazy:
        def before() -> Value:
            return members.attribute(instance, attribute, env)

        return Lazy(lambda: flow.value_at(f"{name}.{attribute}", env, before))

    changed = (each[1] for each in found if each and flow.scope_events(each[0], env))
    assigned = {attribute: current(attribute) for attribute in changed}
    return replace(instance, assigned={**instance.assigned, **assigned}) if assigned else instance


def _undefined(name: str, env: Env) -> Value:
    if name == "__file__":
        return str(env.frame.module.path)
    if hasattr(builtins, name) and not name.startswith("__"):
        return External(name)
    scopes = events(env.trial.project, env.frame.module, name)
    bound = (event for scope in {env.frame.scope, None} for event in scopes.get(scope, ()))
    assigned = [each.statement for each in bound if each.may_bind and not each.statement.keyword]
    env.trial.is_infeasible |= bool(assigned) and not any(map(_is_default, assigned))
    return runtime.given(env, name, "variable")


def _is_default(binding: Statement) -> bool:
    """For a variable that the notebook which runs this one may have set."""
    headers = (each for block in binding.blocks() for each in branches(block))
    return binding.module.is_notebook and any(_ASKS_IF_SET.search(e.masked) for e in headers)

"""Attributes of the project's classes and instances."""

import re
from dataclasses import replace

import libcst as cst

from sparklint.evaluate import members
from sparklint.evaluate.calls import callers, functions, parameters, records
from sparklint.evaluate.doubts import interference, unseen, watch
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.objects import Class, Function, Instance
from sparklint.evaluate.scopes import control, flow, mutations, names
from sparklint.evaluate.scopes.events import Event, events
from sparklint.evaluate.trial import DeadEnd, Env, Frame, Trial
from sparklint.evaluate.values import (
    NO_GUESS,
    Arguments,
    Entry,
    Guess,
    Lazy,
    Unknown,
    Value,
    entry,
)
from sparklint.source.location import Site
from sparklint.source.module import Statement


def bases(header: Statement) -> list[cst.BaseExpression]:
    node = header.parsed.node
    written = [each.value for each in node.bases] if isinstance(node, cst.ClassDef) else []
    return [each.value if isinstance(each, cst.Subscript) else each for each in written]


def lineage(start: Class, trial: Trial) -> list[Class]:
    """The class and those of its bases that are in the project, in Python's attribute order."""
    if start.statement not in trial.lineages:
        trial.lineages[start.statement] = _lineage(start, trial, ())
    return trial.lineages[start.statement]


def _lineage(start: Class, trial: Trial, below: tuple[Class, ...]) -> list[Class]:
    below = (*below, start)
    values = map(trial.before(start.statement).evaluate, bases(start.statement))
    parents = [each for each in values if isinstance(each, Class) and each not in below]
    orders = [*(_lineage(each, trial, below) for each in parents), parents]
    found = [start]
    while orders := [order for order in orders if order]:
        heads = [order[0] for order in orders]
        free = (head for head in heads if not any(head in order[1:] for order in orders))
        found.append(next(free, heads[0]))
        orders = [[each for each in order if each != found[-1]] for order in orders]
    return found


def own_receiver(name: str, frame: Frame) -> Value:
    """`self` or `cls` in a method that evaluation started in, or None for other parameters."""
    return own_instance(frame) if functions.class_of_receiver(name, frame.scope) else None


def own_instance(frame: Frame) -> Value:
    assert frame.scope and frame.scope.scope
    if frame.instance is None:
        frame.instance = Instance(Class(frame.scope.scope), None, method=frame)
    return frame.instance


def class_attribute(owner: Class, name: str, env: Env, after: Class | None = None) -> Value:
    found = lineage(owner, env.trial)
    for each in found[found.index(after) + 1 :] if after in found and after else found:
        body = env.trial.after(each.statement.module, each.statement)
        value = flow.value_at(name, body, lambda: names.UNBOUND)
        if isinstance(value, Function):
            is_bound = value.statement.is_decorated("classmethod")
            return replace(value, receiver=entry(owner)) if is_bound else value
        if value is not names.UNBOUND:
            if re.search(r"Enum\b", each.statement.masked):
                own = {"value": entry(value).value, "name": entry(name).value}
                return Instance(each, Arguments(), assigned=own)
            return value
    return _missing(owner, name)


def _missing(owner: Class, name: str) -> Unknown:
    return Unknown(f"`{owner.statement.name}` has no known `{name}`")


def looked_up(instance: Instance, method: str, key: Value, env: Env) -> Value:
    """Through the class's own `__getitem__` or `__getattr__`."""
    function = instance_attribute(instance, method, env)
    if not isinstance(function, Function):
        return Unknown("an item is not known")
    value = functions.result(function, Arguments((entry(key),)), env, function.statement)
    if env.trial.is_cautious and instance.doubt:
        return mutations.in_doubt(value, instance.doubt)
    return value


def instance_attribute(instance: Instance, name: str, env: Env) -> Value:
    trial, is_assigned = env.trial, name in instance.assigned
    if is_assigned:
        value = instance.assigned[name]()
    else:
        if instance.method and _subclass_may_differ(instance, name, trial):
            real, after = actual(instance, env), instance.inherited_after
            instance = replace(real, inherited_after=after) if after else real
        value = trial.once(("attribute", instance, name), lambda: _attribute(instance, name, env))
    return unless_changed(instance, name, value, env, is_assigned) if trial.is_cautious else value


def unless_changed(
    instance: Instance, name: str, value: Value, env: Env, is_followed: bool
) -> Value:
    """`is_followed` if `value` is from the last assignment in sight, which is likely to hold."""
    trial = env.trial
    if doubt := interference.on_attribute(instance.of, name, trial):
        value = doubt._replace(is_likely_right=doubt.is_likely_right or is_followed).cast_on(
            value, trial
        )
    why = instance.doubt
    if instance.method and not trial.follows_callers:
        why = why or Unknown(f"`.{name}` depends on which object this is")
    return mutations.in_doubt(value, why) if why and not isinstance(value, Function) else value


def _attribute(instance: Instance, name: str, env: Env) -> Value:
    declared = class_attribute(instance.of, name, env, instance.inherited_after)
    if isinstance(declared, Instance) and declared.doubt:
        return declared.doubt  # It may be a descriptor.
    if not isinstance(declared, Function):
        start = instance.built_at or env.at_any_time(instance.of.statement)
        value = _initialised(instance, name, declared, start if env.trial.is_cautious else env)
        is_missing = (
            isinstance(value, Unknown) and value.reason == _missing(instance.of, name).reason
        )
        if is_missing and isinstance(class_attribute(instance.of, "__getattr__", env), Function):
            value = looked_up(instance, "__getattr__", name, env)
        return _after_other_methods(instance, name, value, env)
    method = declared.statement
    if declared.receiver or method.is_decorated("staticmethod"):
        return declared
    if method.is_decorated("(?:setter|deleter)"):
        return Unknown(f"the property `{name}` can be set")
    whole = replace(instance, inherited_after=None) if instance.inherited_after else instance
    bound = replace(declared, receiver=entry(whole))
    if method.is_decorated(r"\w*property"):
        start = env.at_any_time(method) if env.trial.is_cautious else env
        return functions.result(bound, Arguments(), start, method)
    if env.trial.is_cautious and functions.is_wrapped(method):
        return replace(bound, doubt=Unknown(f"`{name}` has a decorator that is not followed"))
    return bound


def _initialised(instance: Instance, name: str, declared: Value, env: Env) -> Value:
    order = records.fields(lineage(instance.of, env.trial))
    if name in order:
        given = _constructor_arguments(instance, env)
        passed = given.find(order.index(name), name) if given else None
        is_from_environment = not passed and records.is_settings_class(instance.of, env.trial)
        if given is None or is_from_environment:
            default: Guess = NO_GUESS if isinstance(declared, Unknown) else declared
            declared = runtime.given(env, name, f"field of {instance.of.statement.name}", default)
        elif passed:
            declared = records.as_nested_model(passed.value(), instance.of, name, env)
        elif given.rest:
            declared = mutations.in_doubt(declared, given.rest)
    initialiser = class_attribute(instance.of, "__post_init__" if order else "__init__", env)
    if not isinstance(initialiser, Function):
        return declared
    given = Arguments() if order else instance.arguments
    return _after_initialiser(initialiser, instance, given, name, declared, env)


def _after_initialiser(
    method: Function,
    instance: Instance,
    given: Arguments | None,
    name: str,
    before: Value,
    env: Env,
) -> Value:
    statement = method.statement
    bound = replace(method, receiver=entry(instance))
    inside = functions.enter(bound, given or Arguments(), env, statement)
    if inside is None:
        return Unknown(f"`{name}` is too hard to follow")
    if given is None:
        inside.frame.arguments = _deferred_arguments(bound, instance, inside)
    receiver = functions.first_parameter(statement)

    def inherited() -> Value:
        for each in statement.descendants():
            for call in each.parsed.calls("__init__") if "__init__" in each.masked else ():
                there = inside.moved(each)
                base = there.evaluate(call.func)
                if isinstance(base, Function):
                    passed = functions.arguments(call, there)
                    if not base.receiver:
                        passed = passed._replace(positional=passed.positional[1:])
                    return _after_initialiser(base, instance, passed, name, before, there)
        return before

    return flow.value_at(f"{receiver}.{name}", inside, inherited)


def _deferred_arguments(method: Function, instance: Instance, inside: Env) -> dict[str, Entry]:
    """Look for the constructor's call only if one of its arguments is needed."""
    statement, trial = method.statement, inside.trial

    def argument(name: str) -> Value:
        given = _constructor_arguments(instance, inside)
        called = functions.enter(method, given, inside, statement) if given else None
        return parameters.parameter(name, called or trial.after(statement.module, statement))

    def lazily(name: str) -> Entry:
        return Entry(Lazy(lambda: argument(name)))

    receiver, *others = functions.parameter_names(statement) or [""]
    return {receiver: entry(instance), **{name: lazily(name) for name in others}}


def _constructor_arguments(instance: Instance, env: Env) -> Arguments | None:
    real = actual(instance, env)
    return real.arguments if real.of == instance.of or _inherits_init(real, instance, env) else None


def _inherits_init(real: Instance, declared: Instance, env: Env) -> bool:
    found = [class_attribute(each.of, "__init__", env) for each in (real, declared)]
    return len({each.statement if isinstance(each, Function) else None for each in found}) == 1


def actual(instance: Instance, env: Env) -> Instance:
    """Which object a method's `self` is: its caller's, or any that the project builds."""
    frame, trial = instance.method, env.trial
    if frame is None or frame.scope is None or not trial.follows_callers:
        return instance
    if frame.scope.name != "__init__":
        parameters.choose_caller(frame, trial)
    if frame.caller and frame.arguments:
        receiver = next(iter(frame.arguments.values())).value()
        if isinstance(receiver, Instance) and receiver.method is not frame:
            return actual(receiver, env)
        if isinstance(receiver, Class):
            return Instance(receiver, None)
    family = [instance.of, *callers.subclasses(instance.of, trial)]
    built: list[tuple[Class, Site | None]] = trial.project.remember(
        ("built in", instance.of),
        lambda: [
            (each, site) for each in family for site in callers.calls_to(each.statement, trial)
        ],
    )
    if trial.is_cautious:
        built = built + [
            (e, site) for e in family for site in unseen.further_calls(e.statement, trial)
        ]
    if not built or trial.is_hypothetical or frame.scope.is_decorated("classmethod"):
        if not trial.is_hypothetical and not frame.scope.is_decorated("classmethod"):
            family = [each for each in family if not _is_abstract(each)] or family
        chosen = family[trial.choose(("class", frame.key), len(family))]
        return instance if chosen == instance.of else Instance(chosen, None)
    if trial.is_cautious:
        built = built + [(each, None) for each in family if unseen.is_built_unseen(each, trial)]
    owner, site = built[trial.choose(("built", frame.key), len(built))]
    if site is None:
        return Instance(owner, None)
    assert isinstance(site.node, cst.Call)
    if site not in trial.via:
        trial.via.append(site)
    there = control.env_at(site, trial.before(site.statement))
    callee = members.callee(site.node, there) if trial.is_cautious else owner
    if isinstance(callee, Class | Function | None) and callee != owner:
        raise DeadEnd
    found = Instance(owner, functions.arguments(site.node, there), built_at=there)
    return watch.built(found, site, trial) if trial.is_cautious else found


def _is_abstract(owner: Class) -> bool:
    header = owner.statement
    has_gaps = any(each.is_decorated("abstractmethod") for each in header.children)
    return has_gaps and bool(re.search(r"\bABC(?:Meta)?\b", header.masked))


def _subclass_may_differ(instance: Instance, name: str, trial: Trial) -> bool:
    if not trial.follows_callers or trial.is_cautious:
        return trial.follows_callers
    return any(
        each.statement.encloses(mention) or (name != "__init__" and _has_initialiser(each))
        for each in callers.subclasses(instance.of, trial)
        for mention in each.statement.module.mentions(name) or [each.statement]
    )


def _has_initialiser(owner: Class) -> bool:
    return any(
        each.keyword == "def" and each.name == "__init__" for each in owner.statement.children
    )


def _after_other_methods(instance: Instance, name: str, value: Value, env: Env) -> Value:
    """Any other method that sets the attribute may have run."""
    setters: list[Statement] = []
    for owner in lineage(instance.of, env.trial):
        by_scope = events(env.trial.project, owner.statement.module, f"self.{name}")
        setters += [
            scope
            for scope, found in by_scope.items()
            if scope and scope.scope is owner.statement
            if scope.name not in ("__init__", "__post_init__")
            if any(_sets(event, value) for event in found)
        ]
    index = env.trial.choose(("setter", instance.of, name), len(setters) + 1)
    if not index:
        # Reading an attribute before any method has set it would fail.
        env.trial.is_infeasible |= bool(setters) and isinstance(value, Unknown) and not value.inputs
        return value
    end = env.trial.after(setters[index - 1].module, setters[index - 1])
    return flow.value_at(f"self.{name}", end, lambda: value)


def _sets(event: Event, value: Value) -> bool:
    return event.may_bind or mutations.may_change(event, value)

"""A global or an attribute that is None until one statement sets it, as a cached loader does."""

import re
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import callers, classes, functions, records, singletons
from sparklint.evaluate.doubts import interference, references
from sparklint.evaluate.doubts.trail import Reference, Variable
from sparklint.evaluate.objects import Class, Function, Instance
from sparklint.evaluate.scopes.events import events
from sparklint.evaluate.trial import Env, Trial
from sparklint.evaluate.values import Arguments, Thunk, Unknown, Value, entry
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.syntax import dotted
from sparklint.source.usage import assigned_name

_EMPTY = re.compile(r"[\w.]+\s*(?::[^=]+)?=\s*None\s*")


class _Slot(NamedTuple):
    store: Statement
    function: Statement
    """No call gives it an argument, so who calls it makes no difference."""
    value: cst.BaseExpression
    may_be_none: bool


def of_global(node: cst.Name, env: Env) -> Thunk | None:
    """None unless this use gets what the one statement stores."""
    name, module, trial = node.value, env.frame.module, env.trial
    if not env.at or name in env.names or not module.holds(rf"global\b.*\b{name}\b"):
        return None
    variable = Variable(name, module, None)

    def find() -> _Slot | None:
        stores = [each for each in references.of_variable(variable, trial) if each.is_store]
        found = events(trial.project, module, name).get(None, ())
        is_plain = all(_EMPTY.fullmatch(each.statement.masked) for each in found if each.may_bind)
        slot = _slot(stores, True, trial) if is_plain else None
        return slot if slot and not slot.function.scope and slot.store.module is module else None

    is_global = references.variable_at(name, env.at, trial.project) == variable
    slot = trial.project.remember(("global slot", variable), find) if is_global else None
    return (lambda: _stored(slot, None, env)) if slot and _is_set(slot, env.site(node)) else None


def of_attribute(node: cst.Attribute, owner: Value, env: Env) -> Thunk | None:
    """None unless this use gets what the one statement stores."""
    name, trial = node.attr.value, env.trial
    kind = owner.of if isinstance(owner, Instance) else owner
    if not isinstance(kind, Class) or not env.at:
        return None
    slot = trial.project.remember(
        ("attribute slot", kind, name), lambda: _attribute_slot(kind, name, trial)
    )
    if not slot or not _is_set(slot, env.site(node)):
        return None
    instance = classes.actual(owner, env) if isinstance(owner, Instance) else None
    if instance and (instance.doubt or (instance.method and not trial.follows_callers)):
        return None
    if slot.function.is_decorated("classmethod") or slot.function.name == "__new__":
        return lambda: _stored(slot, kind, env)
    return (lambda: _stored(slot, instance, env)) if instance and not instance.method else None


def _attribute_slot(owner: Class, name: str, trial: Trial) -> _Slot | None:
    bodies = [each.statement for each in references.ancestry(owner, trial)]
    found = (events(trial.project, each.module, name).get(each, ()) for each in bodies)
    declared = [each.statement for own in found for each in own if each.may_bind]
    if not all(_EMPTY.fullmatch(each.masked) for each in declared):
        return None
    stores = [each for each in references.of_attribute(name, owner, trial) if each.is_store]
    slot = _slot(stores, bool(declared) or len(stores) > 1, trial)
    if not slot or slot.function.scope not in bodies:
        return None
    if slot.function.name.endswith("init__") and not singletons.is_plain(owner, trial):
        return None  # Evaluation follows it from the call that builds the object.
    [receiver] = (each.receiver for each in stores if each.site.statement is slot.store)
    is_own = receiver and singletons.class_of_object(dotted(receiver), slot.function)
    is_field = name in records.fields(references.ancestry(owner, trial))
    has_fallback = any(each.name == "__getattr__" for each in references.methods(owner, trial))
    is_odd = is_field or has_fallback or interference.oddity(owner, trial)
    return slot if is_own and not is_odd and not callers.subclasses(owner, trial) else None


def _slot(stores: list[Reference], may_be_none: bool, trial: Trial) -> _Slot | None:
    def empties(store: Reference) -> bool:
        scope = store.site.statement.scope
        is_first = scope is None or scope.name == "__init__"
        return is_first and bool(_EMPTY.fullmatch(store.site.statement.masked))

    real = [each.site for each in stores if not empties(each)]
    if len(real) != 1:
        return None
    store = real[0].statement
    node, function = store.parsed.node, store.scope
    if not function or function.keyword != "def" or functions.is_wrapped(function):
        return None
    is_whole = isinstance(looks.parent(real[0]), cst.AssignTarget | cst.AnnAssign)
    if not isinstance(node, cst.Assign | cst.AnnAssign) or not node.value or not is_whole:
        return None
    is_repeated = any(each.keyword in ("for", "while") for each in store.blocks())
    if is_repeated or _may_get_arguments(function, trial):
        return None
    return _Slot(store, function, node.value, may_be_none)


def _may_get_arguments(function: Statement, trial: Trial) -> bool:
    if not functions.parameter_names(function)[bool(function.scope) :]:
        return False
    if function.name.endswith("__"):
        return not (function.scope and singletons.is_plain(Class(function.scope), trial))
    calls = [looks.call_of(each.site) for each in references.of_definition(function, trial)]
    return not calls or any(each is None or each.args for each in calls)


def _is_set(slot: _Slot, use: Site) -> bool:
    """Whether the use would fail on None, or the code before it has seen to it."""
    above = looks.parent(use)
    is_looked_into = isinstance(above, cst.Subscript | cst.Attribute) and above.value is use.node
    if not slot.may_be_none or is_looked_into:
        return True
    name = dotted(use.node) or "?"
    is_there = re.compile(rf"if\s+{re.escape(name)}(?: is not None)?\s*:").match
    if any(is_there(each.masked) for each in use.statement.blocks()):
        return True
    for step in (*use.statement.blocks(), use.statement):
        earlier = step.previous
        while earlier and not _fills(earlier, name, slot):
            earlier = earlier.previous
        if earlier and step.keyword not in ("elif", "else"):
            return True
    return False


def _fills(statement: Statement, name: str, slot: _Slot) -> bool:
    """Whether `name` is set once the statement has run, with its block if it has one."""
    masked, (owner, dot, _) = statement.masked, name.rpartition(".")
    is_guard = re.match(rf"if\s+(?:{re.escape(name)} is None|not {re.escape(name)})\s*:", masked)
    if is_guard or re.match(r"with\s+(?:open\(|[\w.]*(?i:lock)\s*:)", masked):
        return any(_fills(each, name, slot) for each in statement.children)
    if statement is slot.store:
        return assigned_name(statement) == name
    function = slot.function
    if masked.strip() != f"{owner}{dot}{function.name}()" or statement.scope is function:
        return False
    target = assigned_name(slot.store) or "?"
    has_exit = any(each.keyword == "return" for each in function.descendants())
    return not has_exit and any(_fills(each, target, slot) for each in function.children)


def _stored(slot: _Slot, receiver: Value, env: Env) -> Value:
    def evaluate() -> Value:
        function = Function(slot.function, receiver=entry(receiver) if receiver else None)
        inside = functions.enter(function, Arguments(), env.at_any_time(slot.function), slot.store)
        if inside is None:
            return Unknown(f"`{slot.function.name}()` is too hard to follow")
        return inside.moved(slot.store).evaluate(slot.value)

    return env.trial.once(("stored", slot.store, receiver), evaluate)

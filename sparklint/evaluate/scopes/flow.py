"""The value of a name at a point in its scope: the last binding, and what changed it since."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from sparklint.evaluate.scopes import bindings, control, mutations, rounds, running
from sparklint.evaluate.scopes.events import Event, events, is_plain_binding
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Lazy, Thunk, Unknown, Value, gathered
from sparklint.source.module import Statement


def scope_events(name: str, env: Env) -> list[Event]:
    return events(env.trial.project, env.frame.module, name).get(env.frame.scope, [])


def _without_passing(name: str, env: Env) -> list[Event]:
    """The search for escapes looks at those once for all uses, where a replay would for each."""

    def find() -> list[Event]:
        found = scope_events(name, env)
        return [e for e in found if not (e.is_only_passed and e.statement.parsed.node)]

    return env.trial.project.remember(("changes", env.frame.module, env.frame.scope, name), find)


def value_at(name: str, env: Env, on_entry: Thunk, same_object: bool = False) -> Value:
    """With `same_object`, follow the object that the name had on entry, and stop at a rebinding."""
    found = _without_passing(name, env) if env.trial.is_cautious else scope_events(name, env)
    end = len(found)
    if env.at:
        end = bisect_left(found, env.at.order, key=lambda event: event.statement.order)
    start = end
    while start and (same_object or not _always_binds(found[start - 1], env)):
        start -= 1
    past = found[max(start - 1, 0) : end]
    loops = _loops_since(past[0] if start else None, env)

    def after(happened: list[Event]) -> Value:
        value: Thunk = Lazy(on_entry)
        for loop in loops:
            before = [each for each in happened if each.statement.order <= loop.order]
            happened = happened[len(before) :]
            value = _fold(value, before, env, same_object)
            index = dict(env.iterations).get(loop)
            if index is not None and rounds.are_known(loop, env):
                inside = [each for each in found if loop.encloses(each.statement)]
                value = _after_rounds(value, loop, inside, index, env)
            else:
                repeated = found if env.trial.is_cautious else found[end:]
                value = _after_unknown_rounds(value, loop, repeated, env)
        return _fold(value, happened, env, same_object)()

    value = after(past)
    if mutations.is_mutable(value) and (shared := _alias_events(name, past, env)):
        return after(sorted([*past, *shared], key=lambda event: event.statement.order))
    return value


def _always_binds(event: Event, env: Env) -> bool:
    statement = event.statement
    if not event.may_bind:
        return False
    if statement.keyword == "for":
        return statement.encloses(env.at)
    blocks = statement.blocks()
    is_on_the_way = all(each.encloses(env.at) or running.always_ends(each, env) for each in blocks)
    if env.at is None and statement.scope and statement.scope.keyword == "def":
        is_on_the_way &= not any(
            each.keyword == "return" for each in running.jumps_before(statement, env)
        )
    return is_on_the_way and is_plain_binding(event)


def _fold(value: Thunk, past: Sequence[Event], env: Env, same_object: bool = False) -> Thunk:
    for loop, group in groupby(past, key=lambda event: rounds.finished_loop(event.statement, env)):
        if loop:
            value = _after_loop(value, loop, list(group), env)
            continue
        for event in group:
            changed = _after_event(value, event, env)
            if changed is not value and running.runs(event.statement, env):
                if same_object and event.may_bind and bindings.alias_source(event) != event.name:
                    return value
                value = changed
    return value


def _after_event(value: Thunk, event: Event, env: Env) -> Thunk:
    here = env.moved(event.statement).binding({event.name: value})
    if event.may_bind and (bound := bindings.bound_by(event, here, env.at)):
        return bound
    before = value()
    if not mutations.is_mutable(before):
        return value
    after = mutations.changed_by(event, before, here)
    return value if after is before else lambda: after


def _after_loop(value: Thunk, loop: Statement, inside: list[Event], env: Env) -> Thunk:
    is_bound = any(event.may_bind for event in inside)
    if not is_bound and not any(mutations.may_change(event, value()) for event in inside):
        return value
    env = env.outside(loop)
    may_return = env.trial.is_cautious and env.at is None and rounds.holds(loop, "return")
    if may_return or not rounds.are_known(loop, env):
        items = control.loop_items(loop, env)
        if isinstance(items, Unknown) and items.listed and _only_add(inside):
            count = len(items.listed)
            each_alone = (_fold(value, inside, env.in_round(loop, i))() for i in range(count))
            if found := gathered(value(), list(each_alone), items):
                return lambda: found
        once = _fold(value, inside, env.in_round(loop, 0)) if items else value
        inputs = items.inputs if isinstance(items, Unknown) else ()
        why = Unknown(f"`{inside[0].name}` changes in a loop", inputs)
        is_idle = once is value and not env.trial.is_cautious
        return value if is_idle else Lazy(lambda: mutations.in_doubt(once(), why))
    for each in rounds.each_round(loop, env):
        value = _fold(value, inside, each)
    return value


def _only_add(changes: list[Event]) -> bool:
    adds = (rf"{re.escape(each.name)}(?:\.append\(|\[\s*\]\s*=[^=])" for each in changes)
    return all(map(re.match, adds, (each.statement.flat for each in changes)))


def _after_rounds(
    value: Thunk, loop: Statement, inside: list[Event], count: int, env: Env
) -> Thunk:
    """The value that a loop carries into the round that `env` is in."""
    start = env.outside(loop).moved(loop)
    if not inside or not count:
        return value

    def after_last() -> Value:
        before = _after_rounds(value, loop, inside, count - 1, env)
        return _fold(before, inside, start.in_round(loop, count - 1))()

    key = "round", inside[0].name, loop, env.frame.key, start.iterations, count
    return lambda: env.trial.once(key, after_last)


def _loops_since(binding: Event | None, env: Env) -> list[Statement]:
    """The loops around `env.at` that can go round without passing the binding again."""
    if env.at is None:
        return []
    around = [*env.at.blocks(), *[env.at] * (env.at.keyword == "while")]
    bound = binding.statement if binding else None
    loops = (each for each in around if each.keyword in control.LOOPS)
    return [loop for loop in loops if loop is not bound and not loop.encloses(bound)]


def _after_unknown_rounds(value: Thunk, loop: Statement, found: list[Event], env: Env) -> Thunk:
    """What stands in a loop has already run, from the second time round."""
    inside = [
        event
        for event in found
        if loop.encloses(event.statement)
        if env.trial.is_cautious or event.may_bind or event.statement is not env.at
    ]

    def at_start_of_round() -> Value:
        before = value()
        if not any(event.may_bind or mutations.may_change(event, before) for event in inside):
            return before
        why = Unknown(f"`{inside[0].name}` changes from one round of the loop to the next")
        return mutations.in_doubt(before, why)

    return Lazy(at_start_of_round) if inside else value


def _alias_events(name: str, past: Sequence[Event], env: Env) -> list[Event]:
    """Changes made through other names for the same object, as in `other = reader`."""
    found: list[Event] = []
    seen, pending = {name}, list(past)
    while pending:
        link = pending.pop()
        for alias in bindings.aliases(link) - seen:
            seen.add(alias)
            for event in scope_events(alias, env):
                if event.statement.order <= link.statement.order:
                    continue
                is_past = env.at is None or event.statement.order < env.at.order
                if not is_past or (event.may_bind and bindings.alias_source(event) != alias):
                    break
                found.append(event._replace(may_bind=False))
                pending.append(event)
    own = {event.statement for event in past}
    return [event for event in found if event.statement not in own]

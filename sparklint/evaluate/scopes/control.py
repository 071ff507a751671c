"""The conditions of branches, and the items of the loops around a statement."""

from collections.abc import Callable, Hashable, Mapping

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import handed, records
from sparklint.evaluate.doubts import watch
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    Entry,
    Items,
    Lazy,
    Table,
    Thunk,
    Unknown,
    Value,
    entry,
    iterated,
    truth,
    unknown,
)
from sparklint.source.location import Site
from sparklint.source.module import Statement, branches
from sparklint.source.syntax import dotted

Bindings = dict[str, Thunk]
Decide = Callable[[Statement], bool | None]
LOOPS = ("for", "while")
_EXITS = ("return", "raise", "continue", "break")
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)


def decide(value: Value, env: Env, place: Hashable) -> bool:
    known = truth(value)
    if known is not None:
        return known
    env.trial.undecided += value.inputs if isinstance(value, Unknown) else ()
    return env.choose(place, 2) == 0


def condition(header: Statement, env: Env) -> Value:
    node = header.parsed.node
    if not isinstance(node, cst.If):
        return Unknown("the condition cannot be parsed")
    there = env.moved(header)
    key = "condition", header, env.frame.key, there.iterations
    return env.trial.once(key, lambda: there.evaluate(node.test))


def can_reach(statement: Statement, test: Decide) -> bool:
    """False if the conditions that `test` can settle keep `statement` from running."""
    around = (block for block in statement.blocks() if block.keyword in ("if", "elif", "else"))
    if any(branch_verdict(block, test) is False for block in around):
        return False
    return not is_cut_off(statement, None, test)


def is_cut_off(statement: Statement, outermost: Statement | None, test: Decide) -> bool:
    """Whether an earlier branch in the same block leaves with `return`, `continue` or the like."""
    for step in reversed([*statement.blocks(), statement]):
        if step is outermost:
            break
        earlier = branches(step)[0].previous if step.scope or step.parent else None
        while earlier:
            leaves = earlier.children and earlier.children[-1].keyword in _EXITS
            if leaves and earlier.keyword in ("if", "elif", "else"):
                # A path that raises gives no value, so only a sure `raise` counts.
                is_raise = earlier.children[-1].keyword == "raise"
                if not is_raise and branch_verdict(earlier, test):
                    return True
            earlier = earlier.previous
    return False


def branch_verdict(header: Statement, test: Decide) -> bool | None:
    *earlier, _ = chain = branches(header)
    if chain[0].keyword != "if":
        return None
    is_sure = True
    for other in earlier:
        verdict = test(other)
        if verdict:
            return False
        is_sure = is_sure and verdict is False
    own = True if header.keyword == "else" else test(header)
    return own if is_sure or own is False else None


def loop_items(
    loop: Statement, env: Env, in_any_order: bool = False
) -> tuple[Entry, ...] | Unknown:
    node = loop.parsed.node
    if not isinstance(node, cst.For):
        return Unknown("the value changes in a loop")
    start = env.outside(loop).moved(loop)
    key = "items", loop, env.frame.key, start.iterations
    value = env.trial.once(key, lambda: start.evaluate(node.iter))
    return iterated(records.looped_over(value, env), in_any_order)


def loop_bindings(loop: Statement, env: Env) -> Bindings:
    """The loop's variables, seen from inside its body."""
    node = loop.parsed.node
    if not isinstance(node, cst.For):
        return {}
    index = dict(env.iterations).get(loop)
    return _chosen_item(loop_items(loop, env, in_any_order=True), node.target, index, env)


def _chosen_item(
    items: tuple[Entry, ...] | Unknown,
    target: cst.BaseExpression,
    index: int | None,
    env: Env,
) -> Bindings:
    if isinstance(items, Unknown) or not items:
        why = items if isinstance(items, Unknown) else Unknown("the loop has no items")
        return unpacked(target, lambda: Unknown(why.reason, why.inputs))
    if index is not None:
        return unpacked(target, items[index].value)
    env.trial.loop_items.add(target)
    return unpacked(target, items[env.trial.choose((target, env.frame.key), len(items))].value)


def unpacked(target: cst.BaseExpression, value: Thunk, env: Env | None = None) -> Bindings:
    """The names that `target = value` binds. A starred one is known only with `env`."""
    if name := dotted(target):
        return {name: value}
    if not isinstance(target, cst.Tuple | cst.List):
        return {}
    elements = target.elements
    count = len(elements)
    star = next((i for i, e in enumerate(elements) if isinstance(e, cst.StarredElement)), count)

    def item(index: int) -> Lazy:
        def pick() -> Value:
            whole = value()
            entries = iterated(whole) if isinstance(whole, Items) else None
            if isinstance(whole, Table) and whole.order and {*whole.order} == {*whole.entries}:
                entries = tuple(whole.entries[name] for name in whole.order)
            if isinstance(entries, tuple) and star < count <= len(entries) + 1:
                end = len(entries) - (count - star - 1)
                rest = entry(_starred(entries[star:end], elements[star].value, env))
                entries = (*entries[:star], rest, *entries[end:])
            if isinstance(entries, tuple) and len(entries) == count:
                return entries[index].value()
            if index < star and isinstance(whole, Unknown) and whole.member:
                return whole.member(index)
            why = unknown(whole, "the value is unpacked from something unknown")
            return Unknown(why.reason, why.inputs)

        return Lazy(pick)

    parts = (unpacked(each.value, item(index), env) for index, each in enumerate(elements))
    return {name: found for part in parts for name, found in part.items()}


def _starred(entries: tuple[Entry, ...], target: cst.BaseExpression, env: Env | None) -> Value:
    if env is None:
        return Unknown("the value is unpacked with `*`")
    made = Items(entries)
    return watch.watched(made, env.site(target), env.trial) if env.trial.is_cautious else made


def env_at(site: Site, env: Env) -> Env:
    """`env`, with the variables of the comprehensions and lambdas around `site`."""
    masked = site.statement.masked
    if "for" not in masked and "lambda" not in masked:
        return env
    env = env._replace(is_deferred=looks.is_deferred(site))
    below = [site.node, *site.statement.parsed.ancestors(site.node)]
    for node in reversed(below):
        if isinstance(node, _COMPREHENSIONS):
            clause: cst.CompFor | None = node.for_in
            while clause and clause.iter not in below:
                env = env.binding(_clause_bindings(clause, env))
                clause = clause.inner_for_in
        elif isinstance(node, cst.Lambda) and node is not site.node:
            env = env.binding(handed.lambda_bindings(site._replace(node=node), env))
    return env


def _clause_bindings(clause: cst.CompFor, env: Env) -> Mapping[str, Thunk]:
    def pick(name: str) -> Value:
        items = iterated(records.looped_over(env.evaluate(clause.iter), env), in_any_order=True)
        bindings = _chosen_item(items, clause.target, None, env)
        tests = (env.binding(bindings).evaluate(each.test) for each in clause.ifs)
        env.trial.is_infeasible |= any(truth(test) is False for test in tests)
        return bindings[name]()

    def lazily(name: str) -> Lazy:
        return Lazy(lambda: pick(name))

    return {name: lazily(name) for name in unpacked(clause.target, lambda: None)}

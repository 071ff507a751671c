"""The value of a comprehension or a generator expression."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import libcst as cst

from sparklint.evaluate.calls import records
from sparklint.evaluate.constants import MAX_ITEMS
from sparklint.evaluate.scopes import control
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    Constant,
    Entry,
    Gathered,
    Items,
    Table,
    Unknown,
    Value,
    as_set,
    entry,
    iterated,
    truth,
    unknown,
)

_KINDS: dict[type, Literal["list", "tuple", "iterator"]] = {
    cst.Tuple: "tuple",
    cst.GeneratorExp: "iterator",
}


class _Round(NamedTuple):
    env: Env
    doubt: Unknown | None
    """Set if a filter may leave it out."""


def collection(entries: tuple[Entry, ...], node: cst.BaseExpression) -> Value:
    if isinstance(node, cst.Set | cst.SetComp):
        return as_set(entries)
    return Items(entries, _KINDS.get(type(node), "list"))


def _rounds(
    clause: cst.CompFor | None, env: Env, doubt: Unknown | None
) -> Iterator[_Round | Unknown]:
    if clause is None:
        yield _Round(env, doubt)
        return
    items = iterated(records.looped_over(env.evaluate(clause.iter), env))
    if isinstance(items, Unknown):
        yield Unknown(items.reason, items.inputs, listed=items.listed)
        items = items.listed
    for index, item in enumerate(items):
        inner = env.binding(control.unpacked(clause.target, item.value))
        if env.trial.is_cautious:
            inner = inner._replace(rounds=(*env.rounds, index))
        tests = [inner.evaluate(each.test) for each in clause.ifs]
        if not any(truth(test) is False for test in tests):
            doubts = (unknown(e, "a filter is not known") for e in tests if truth(e) is None)
            yield from _rounds(clause.inner_for_in, inner, doubt or next(doubts, None))


def result(node: cst.BaseSimpleComp | cst.DictComp, env: Env) -> Value:
    rounds: list[_Round] = []
    rest: Unknown | None = None
    for each in _rounds(node.for_in, env, None):
        if isinstance(each, Unknown):
            rest = rest or each
        elif len(rounds) < MAX_ITEMS:
            rounds.append(each)
        else:
            return Unknown("a comprehension is too long")
    if isinstance(node, cst.DictComp):
        return _table(node, rounds, rest, env)
    entries = tuple(each.env.lazily(node.elt) for each in rounds)
    if rest and rest.listed:
        return replace(rest, listed=entries)
    return rest or next((e.doubt for e in rounds if e.doubt), None) or collection(entries, node)


def _table(node: cst.DictComp, rounds: list[_Round], rest: Unknown | None, env: Env) -> Value:
    keys = [each.env.evaluate(node.key) for each in rounds]
    values = [Entry(each.env.lazily(node.value).value) for each in rounds]
    if rest and rest.listed:
        listed = tuple(map(entry, keys))
        return Gathered(rest.reason, rest.inputs, listed=listed, values=tuple(values))
    entries: dict[Constant, Entry] = {}
    unsure: dict[Constant, Unknown] = {}
    for key, value, each in zip(keys, values, rounds, strict=True):
        if not isinstance(key, CONSTANTS):
            rest = rest or unknown(key, "a key is not known")
            continue
        entries[key] = value
        if each.doubt:
            unsure[key] = each.doubt
    why = rest or next(iter(unsure.values()), None)
    if why is None:
        return Table(entries)
    if (offered := _offered_inference(node, env)) and offered not in entries:
        entries[offered] = entry(replace(why, guess=True))
    return Table(entries).merged(Table(rest=why, unsure={} if rest else unsure))


def _offered_inference(node: cst.DictComp, env: Env) -> str | None:
    """`inferSchema`, if it is on the list of options that the job takes from its user."""
    tests = (each.test for each in node.for_in.ifs)
    lists = [node.key.value] if isinstance(node.key, cst.Subscript) else []
    lists += [
        each.comparisons[0].comparator
        for each in tests
        if isinstance(each, cst.Comparison) and isinstance(each.comparisons[0].operator, cst.In)
    ]
    for allowed in (env.evaluate(each) for each in lists[:1] if isinstance(each, cst.Name)):
        entries = allowed.entries if isinstance(allowed, Items | Table) else ()
        for each in entries.values() if isinstance(entries, Mapping) else entries:
            if isinstance(name := each.value(), str) and name.lower() == "inferschema":
                return name
    return None

"""Calls that a pool, a thread or a retry helper makes, of a function that it is handed."""

import re
from functools import partial
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate import looks, members
from sparklint.evaluate.calls import functions
from sparklint.evaluate.doubts import references
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.trial import Env, Trial
from sparklint.evaluate.values import Arguments, Lazy, Table, Thunk, Unknown, Value, entry, iterated
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.syntax import called_name, dotted

_FORWARD = ("submit", "to_thread")
_MAPS = ("map", "imap", "imap_unordered", "map_async")
_STARMAPS = ("starmap", "starmap_async")
_APPLY = ("apply", "apply_async")
_BY_KEYWORD = {"Thread": "target", "Process": "target"}


class Handed(NamedTuple):
    call: cst.Call
    function: cst.BaseExpression
    partial: cst.Call | None

    @property
    def maps(self) -> bool:
        """Whether the function gets the items of the call's arguments, and never one whole."""
        return called_name(self.call) in (*_MAPS, *_STARMAPS)

    @property
    def is_library_runner(self) -> bool:
        """Going by its name."""
        return called_name(self.call) in (*_FORWARD, *_MAPS, *_STARMAPS, *_APPLY, *_BY_KEYWORD)


def handed_in(call: cst.Call) -> Handed | None:
    """Going by syntax, so for most calls it is their first argument."""
    keyword = _BY_KEYWORD.get(called_name(call) or "")
    given = (each for each in call.args if (each.keyword and each.keyword.value) == keyword)
    first = next(given, None)
    if first is None or first.star or called_name(call) == "partial":
        return None
    if isinstance(inner := first.value, cst.Call) and called_name(inner) == "partial":
        return Handed(call, inner.args[0].value, inner) if inner.args else None
    return Handed(call, first.value, None)


def function_run_by(call: cst.Call, env: Env) -> Function | None:
    """None unless it is known what the function is called with."""
    handed = handed_in(call)
    if not handed or not dotted(handed.function):
        return None
    # The project's own `map` or `submit` may do anything.
    is_own = isinstance(members.callee(call, env), Function | Class)
    if _forwarder(handed, env) if is_own else handed.is_library_runner:
        found = _value_of(handed.function, env)
        return found if isinstance(found, Function) else None
    return None


def _value_of(node: cst.BaseExpression, env: Env) -> Value:
    return members.callee(cst.Call(node), env)


def arguments(handed: Handed, env: Env) -> Arguments:
    """Of one of the calls."""
    given = _given(handed, env)
    if handed.partial is None:
        return given
    early = functions.arguments(handed.partial, env)
    positional = early.positional[1:] + given.positional
    return Arguments(positional, {**early.keywords, **given.keywords}, early.rest or given.rest)


def _given(handed: Handed, env: Env) -> Arguments:
    name, own = called_name(handed.call), functions.arguments(handed.call, env)
    if helper := _forwarder(handed, env):
        taken = functions.parameter_names(helper.statement)
        keywords = {key: value for key, value in own.keywords.items() if key not in taken}
        return Arguments(own.positional[1:], keywords, own.rest)
    if name in _MAPS:
        # A pool's third argument is the size of a chunk.
        lists = (each.value() for each in own.positional[1:])
        return _one_round([each for each in lists if not isinstance(each, int)], handed, env)
    if name in _STARMAPS:
        item = _one_round([own.get(1)], handed, env)
        return item if item.rest else _spread(item.get(0), None)
    if name in _APPLY or name in _BY_KEYWORD:
        return _spread(own.get(1, "args"), own.get(2, "kwds", "kwargs"))
    return own._replace(positional=own.positional[1:])


def _one_round(lists: list[Value], handed: Handed, env: Env) -> Arguments:
    columns = []
    for each in lists:
        items = iterated(each, in_any_order=len(lists) == 1)
        if isinstance(items, Unknown):
            return Arguments(rest=Unknown(items.reason, items.inputs))
        columns.append(items)
    rows = list(zip(*columns, strict=False))
    if not rows:
        return Arguments(rest=Unknown("the loop has no items"))
    env.trial.loop_items.add(handed.call)
    return Arguments(rows[env.trial.choose((handed.call, env.frame.key), len(rows))])


def _spread(positional: Value, keywords: Value) -> Arguments:
    items = () if positional is None else iterated(positional)
    table = Table() if keywords is None else Table().merged(keywords)
    if isinstance(items, Unknown):
        return Arguments(rest=items)
    return table.as_arguments(items)


def _forwarder(handed: Handed, env: Env) -> Function | None:
    """The project's own `def retry(function, *args, **kwargs)`, which only calls it with those."""
    helper = members.callee(handed.call, env)
    if not isinstance(helper, Function) or functions.is_wrapped(helper.statement):
        return None
    own = functions.signature(helper.statement).params[helper.receiver is not None :]
    return helper if len(own) == 1 and _forwards(helper.statement, own[0].name.value) else None


def gets_its_arguments(function: Statement, trial: Trial) -> bool:
    """Whether its decorators call it with what they are given, and do nothing else with that."""

    def is_plain(decorator: Value) -> bool:
        if not isinstance(decorator, Function) or decorator.statement.decorators:
            return False
        taken = functions.parameter_names(decorator.statement)
        body = [e for e in decorator.statement.children if not e.masked.startswith(("@", '"'))]
        if len(taken) != 1 or len(body) != 2 or body[1].masked.split() != ["return", body[0].name]:
            return False
        has_own = functions.signature(body[0]).params or functions.is_wrapped(body[0])
        return not has_own and _forwards(body[0], taken[0])

    def values(line: Statement) -> list[Value]:
        node = line.parsed.node
        return (
            references.roughly(Site(line, node.value), trial)
            if isinstance(node, cst.Expr)
            else [None]
        )

    return all(is_plain(each) for line in functions.wrappers(function) for each in values(line))


def _forwards(function: Statement, called: str) -> bool:
    """Whether it calls `called` with its `*args` and `**kwargs`, and has no other use for them."""
    declared = functions.signature(function)
    if not isinstance(declared.star_arg, cst.Param):
        return False
    rest = [declared.star_arg.name.value]
    rest += [declared.star_kwarg.name.value] if declared.star_kwarg else []
    passing = rf"\b{called}\(\s*\*" + r",\s*\*\*".join(rest) + r",?\s*\)"
    body = "\n".join(each.masked for each in function.descendants())
    others, count = re.subn(passing, "", body)
    is_touched = re.search(rf"\b(?:{'|'.join(rest)})\b|\b{called}\b(?!\.__name__)", others)
    return bool(count) and not is_touched


def lambda_bindings(site: Site, env: Env) -> dict[str, Thunk]:
    """The parameters of the lambda at `site`. They are known only if a pool is handed it."""
    node, call = site.node, looks.passed_to(site)
    assert isinstance(node, cst.Lambda)
    why = Unknown("the value is the parameter of a lambda")
    unknown = dict.fromkeys(looks.parameters(node.params), entry(why).value)
    handed = handed_in(call) if isinstance(call, cst.Call) else None
    if not handed or handed.function is not node or not handed.is_library_runner:
        return unknown
    env = env._replace(is_deferred=looks.is_deferred(site))

    def at(place: int) -> Value:
        if isinstance(members.callee(handed.call, env), Function):
            return why
        given = arguments(handed, env)
        return given.get(place, default=given.rest or Unknown("a lambda has a default"))

    places = enumerate(node.params.params)
    return unknown | {each.name.value: Lazy(partial(at, place)) for place, each in places}

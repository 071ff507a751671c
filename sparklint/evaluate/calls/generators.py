"""What a generator gives, if each `yield` is a statement of its own."""

from collections.abc import Hashable

import libcst as cst

from sparklint.evaluate.calls import functions
from sparklint.evaluate.constants import MAX_ITEMS
from sparklint.evaluate.objects import Function
from sparklint.evaluate.scopes import rounds, running
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Entry, Items, Unknown, Value


def items(function: Function, given: Arguments, env: Env, place: Hashable) -> Value:
    statement = function.statement
    too_hard = Unknown(f"the result of `{statement.name}()` is too hard to follow")
    inside = functions.enter(function, given, env._replace(is_deferred=True), place)
    is_cut_short = any(
        each.keyword in ("return", "raise", "try") for each in statement.descendants()
    )
    if inside is None or is_cut_short or statement.masked.startswith("async"):
        return too_hard
    found: list[Entry] = []
    own = [each for each in statement.module.mentions("yield") if each.scope is statement]
    for each, there in rounds.in_order(own, inside):
        node = each.parsed.node.value if isinstance(each.parsed.node, cst.Expr) else None
        value = node.value if isinstance(node, cst.Yield) else None
        if there is None or not isinstance(value, cst.BaseExpression) or len(found) > MAX_ITEMS:
            return too_hard
        if running.runs(each, there):
            found.append(there.moved(each).lazily(value))
    return Items(tuple(found), "iterator")

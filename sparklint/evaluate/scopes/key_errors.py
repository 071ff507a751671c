"""How a `try` ends that only looks up known keys in known dicts."""

import re

import libcst as cst

from sparklint.evaluate.calls import functions
from sparklint.evaluate.scopes import rounds
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import CONSTANTS, Table, Unknown, Value
from sparklint.source.module import Statement

_CATCHES = re.compile(r"except\s*:|except[^:]*\b(?:KeyError|LookupError|(?:Base)?Exception)\b")
_SAFE_LOOP = re.compile(r"""for \w+ in \w+(?:\.split\([^()]*\))?\s*:""")
_MISSING = Unknown("a key is missing")
_MAY_FAIL = Unknown("it may fail in any way")


def handler_of(block: Statement, handlers: list[Statement], env: Env) -> int | None:
    """Which handler runs, counted from 1. 0 if none does, and None if that is not known."""
    body = list(block.descendants())
    is_simple = all(e.keyword in ("", "return") or _SAFE_LOOP.match(e.masked) for e in body)
    if not is_simple or not any("[" in each.masked for each in body):
        return None
    steps = [each for each in body if each.keyword != "for"]
    for statement, there in rounds.in_order(steps, env.moved(block.children[0])):
        node = statement.parsed.node
        is_plain = isinstance(node, cst.Return) or (
            isinstance(node, cst.Assign) and all(type(e.target) is cst.Name for e in node.targets)
        )
        if not there or not is_plain:
            return None
        value = _looked_up(getattr(node, "value", None), there.moved(statement))
        if value is _MISSING:
            return 1 if handlers and _CATCHES.match(handlers[0].masked) else None
        if isinstance(value, Unknown):
            return None
        if statement.keyword == "return":
            break
    return 0


def _looked_up(node: cst.BaseExpression | None, env: Env) -> Value:
    if isinstance(node, cst.Name | cst.SimpleString):
        return env.evaluate(node)
    if isinstance(node, cst.Attribute) and isinstance(node.value, cst.Name):
        may_be_property = functions.methods_named(node.attr.value, env.trial.project)
        return _MAY_FAIL if may_be_property else env.evaluate(node)
    index = (
        node.slice[0].slice if isinstance(node, cst.Subscript) and len(node.slice) == 1 else None
    )
    if not isinstance(node, cst.Subscript) or not isinstance(index, cst.Index):
        return _MAY_FAIL
    owner, key = _looked_up(node.value, env), _looked_up(index.value, env)
    if not isinstance(owner, Table) or not isinstance(key, CONSTANTS):
        return _MISSING if owner is _MISSING else _MAY_FAIL
    if owner.rest or not owner.is_dict:
        return _MAY_FAIL
    return owner.entries[key].value() if key in owner.entries else _MISSING

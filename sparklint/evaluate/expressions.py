"""The value of an expression, by the kind of its node."""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import libcst as cst

from sparklint.evaluate import comprehensions, looks, members, operators
from sparklint.evaluate.calls import classes, dispatch, lambdas
from sparklint.evaluate.constants import compute
from sparklint.evaluate.doubts import interference, watch
from sparklint.evaluate.libraries import defines, listings, runtime
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Instance
from sparklint.evaluate.scopes import control, flow, names, slots
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    RDD,
    WRITER,
    Constant,
    Entry,
    Lazy,
    Table,
    Unknown,
    Value,
    WrittenText,
    doubted,
    iterated,
    named,
    truth,
    unknown,
)
from sparklint.source.syntax import code_of, dotted

_MAKERS = (cst.Call, cst.Dict, cst.List, cst.Tuple, cst.Set, cst.BaseComp, cst.BinaryOperation)
_KEYWORDS = {"True": True, "False": False, "None": None}
_CONVERSIONS: dict[str | None, Callable[[Any], Any]] = {"r": repr, "s": str, "a": ascii}


def evaluate(node: cst.BaseExpression, env: Env) -> Value:
    handler = _HANDLERS.get(type(node))
    value = handler(node, env) if handler else Unknown(f"`{code_of(node)}` is not understood")
    if isinstance(value, Unknown) and env.trial.is_cautious and (name := name_of(node)):
        return _held_by(name, value, node, env)
    if env.trial.is_cautious and _makes_object(node):
        return watch.watched(value, env.site(node), env.trial)
    return value


def name_of(node: cst.CSTNode) -> str | None:
    """What a hole is called after: a variable, an attribute or a key."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    if isinstance(node, cst.Subscript):
        key = looks.literal_key(node)
        return key if isinstance(key, str) else None
    return node.value if isinstance(node, cst.Name) else None


def _held_by(name: str, value: Unknown, node: cst.BaseExpression, env: Env) -> Value:
    """A define can name any variable whose value the code leaves open."""
    config = env.trial.project.config
    is_open = not (value.member or value.listed or env.trial.is_hypothetical)
    if is_open and (config.define or config.per_file_define) and (variable := dotted(node)):
        for spelling in dict.fromkeys([variable, variable.removeprefix("self.")]):
            if (text := defines.defined(spelling, env)) is not None:
                return text
    return named(value, name)


def _makes_object(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.Subscript):
        return isinstance(node.slice[0].slice, cst.Slice)
    if isinstance(node, cst.Attribute):
        return node.attr.value in ("read", "readStream")
    return isinstance(node, _MAKERS)


def _name(node: cst.Name, env: Env) -> Value:
    if node.value in _KEYWORDS:
        return _KEYWORDS[node.value]
    stored = env.trial.is_cautious and slots.of_global(node, env)
    return stored() if stored else names.lookup(node.value, env)


def _unescaped(prefix: str, quote: str, body: str) -> Value:
    if "\\" not in body or "r" in prefix:
        return body
    with warnings.catch_warnings(action="ignore"):
        try:
            # The space keeps a final backslash or quote from ending the literal.
            return str(cst.SimpleString(f"{quote}{body} {quote}").evaluated_value)[:-1]
        except (SyntaxError, ValueError, cst.CSTValidationError):
            return Unknown("a string has an invalid escape")


def _located(value: Value, node: cst.CSTNode, env: Env) -> Value:
    if not isinstance(value, str):
        return value
    literal = WrittenText(value)
    literal.site = env.site(node)
    return literal


def _string(node: cst.SimpleString, env: Env) -> Value:
    if "b" in node.prefix:
        return Unknown("the value is bytes")
    return _located(_unescaped(node.prefix, node.quote, node.raw_value), node, env)


def _concatenated(node: cst.ConcatenatedString, env: Env) -> Value:
    joined = compute(operator.add, env.evaluate(node.left), env.evaluate(node.right))
    return _located(joined, node, env)


def _formatted(node: cst.FormattedString, env: Env) -> Value:
    def part(piece: cst.BaseFormattedStringContent) -> Value:
        if isinstance(piece, cst.FormattedStringText):
            body = piece.value.replace("{{", "{").replace("}}", "}")
            return _unescaped(node.prefix, node.quote, body)
        assert isinstance(piece, cst.FormattedStringExpression)
        if piece.equal:
            return Unknown("an f-string prints a variable's name")
        convert = _CONVERSIONS.get(piece.conversion, lambda value: value)
        spec = compute(
            lambda *parts: "{:" + "".join(parts) + "}", *map(part, piece.format_spec or ())
        )
        value = env.evaluate(piece.expression)
        return compute(lambda text, found: text.format(convert(found)), spec, value)

    return compute(lambda *parts: "".join(parts), *map(part, node.parts))


def _attribute(node: cst.Attribute, env: Env) -> Value:
    name = node.attr.value
    if name in ("read", "readStream"):
        return Reader(env.site(node), is_stream=name == "readStream")
    if name in ("write", "writeStream", "rdd"):
        return RDD if name == "rdd" else WRITER

    owner = Lazy(lambda: env.evaluate(node.value))
    if env.trial.is_cautious and (stored := slots.of_attribute(node, owner(), env)):
        return stored()

    def of_owner() -> Value:
        return members.attribute(owner(), name, env)

    key = dotted(node)
    found = flow.scope_events(key, env) if key else []
    if not key or not (found or key in env.names):
        return of_owner()
    if key in env.names:
        value = env.names[key]()
    else:
        point = key, env.frame.key, env.at, env.iterations
        value = env.trial.once(point, lambda: flow.value_at(key, env, of_owner))
    if env.trial.is_cautious and any(each.may_bind for each in found):
        if isinstance(instance := owner(), Instance):
            return classes.unless_changed(instance, name, value, env, is_followed=True)
        why = Unknown(f"`{key}` may be set again through another name")
        return interference.Doubt(why).cast_on(value, env.trial)
    return value


def _items(node: cst.List | cst.Tuple | cst.Set, env: Env) -> Value:
    entries: list[Entry] = []
    for element in node.elements:
        if isinstance(element, cst.StarredElement):
            spread = iterated(env.evaluate(element.value))
            if isinstance(spread, Unknown):
                return spread
            entries += spread
        else:
            entries.append(env.lazily(element.value))
    return comprehensions.collection(tuple(entries), node)


def _dict(node: cst.Dict, env: Env) -> Value:
    table, run = Table(), dict[Constant, Entry]()
    for element in node.elements:
        key = env.evaluate(element.key) if isinstance(element, cst.DictElement) else None
        if isinstance(element, cst.DictElement) and isinstance(key, CONSTANTS):
            run[key] = env.lazily(element.value, element)
        else:
            spread = key if isinstance(element, cst.DictElement) else env.evaluate(element.value)
            table, run = table.merged(Table(run)).merged(spread), {}
    return table.merged(Table(run))


def _boolean(node: cst.BooleanOperation, env: Env) -> Value:
    left = env.evaluate(node.left)
    is_enough = control.decide(left, env, node) == isinstance(node.operator, cst.Or)
    if not is_enough:
        return env.evaluate(node.right)
    is_false = truth(left) is None and isinstance(node.operator, cst.And)
    if is_false and env.trial.is_cautious:
        return doubted(False, unknown(left, "a condition is not known"))
    return False if is_false else left


def _conditional(node: cst.IfExp, env: Env) -> Value:
    is_true = control.decide(env.evaluate(node.test), env, node)
    return env.evaluate(node.body if is_true else node.orelse)


def _comparison(node: cst.Comparison, env: Env) -> Value:
    if len(node.comparisons) > 1:
        return Unknown(f"`{code_of(node)}` is not understood")
    right = node.comparisons[0]
    symbol = type(right.operator).__name__
    if dotted(node.left) == "__name__":
        return Unknown("it depends on how the file is started")
    return operators.compare(symbol, env.evaluate(node.left), env.evaluate(right.comparator))


def _unary(node: cst.UnaryOperation, env: Env) -> Value:
    value = env.evaluate(node.expression)
    if isinstance(node.operator, cst.Minus):
        return compute(operator.neg, value)
    if not isinstance(node.operator, cst.Not):
        return Unknown(f"`{code_of(node)}` is not understood")
    known = truth(value)
    return compute(operator.not_, value) if known is None else not known


def _binary(node: cst.BinaryOperation, env: Env) -> Value:
    symbol = type(node.operator).__name__
    return operators.binary(symbol, env.evaluate(node.left), env.evaluate(node.right))


def _subscript(node: cst.Subscript, env: Env) -> Value:
    owner = runtime.resolved(env.evaluate(node.value), env)
    key = members.subscript_key(node, env)
    if isinstance(owner, Instance) and not isinstance(key, slice):
        return classes.looked_up(owner, "__getitem__", key, env)
    if type(owner) is Unknown and owner.listed and isinstance(key, int):
        return listings.one_of(owner, node, env)
    picked = dispatch.picked(owner, key, None, node.value, env)
    return picked.value() if picked else members.item(owner, key)


_HANDLERS: dict[type, Callable[[Any, Env], Value]] = {
    cst.Name: _name,
    cst.SimpleString: _string,
    cst.ConcatenatedString: _concatenated,
    cst.FormattedString: _formatted,
    cst.Integer: lambda node, _: compute(lambda: node.evaluated_value),
    cst.Float: lambda node, _: node.evaluated_value,
    cst.Attribute: _attribute,
    cst.Call: lambda node, env: members.call(node, env),
    cst.Subscript: _subscript,
    cst.NamedExpr: lambda node, env: env.evaluate(node.value),
    cst.Lambda: lambda node, env: lambdas.made(node, env),
    cst.Dict: _dict,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.Comparison: _comparison,
    cst.UnaryOperation: _unary,
    cst.BinaryOperation: _binary,
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set), _items),
    **dict.fromkeys(
        (cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp),
        lambda node, env: comprehensions.result(node, env),
    ),
}

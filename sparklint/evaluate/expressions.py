"""The value of an expression, by the kind of its node."""

import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import libcst as cst

from sparklint.evaluate import looks, members, operators
from sparklint.evaluate.calls import classes, lambdas, records
from sparklint.evaluate.constants import MAX_ITEMS, compute
from sparklint.evaluate.doubts import interference, watch
from sparklint.evaluate.libraries import defines, runtime
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Instance
from sparklint.evaluate.scopes import control, flow, names
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    RDD,
    WRITER,
    Constant,
    Entry,
    Items,
    Table,
    Unknown,
    Value,
    WrittenText,
    as_set,
    doubted,
    entry,
    iterated,
    named,
    truth,
    unknown,
)
from sparklint.source.syntax import code_of, dotted

_MAKERS = (cst.Call, cst.Dict, cst.List, cst.Tuple, cst.Set, cst.BaseComp, cst.BinaryOperation)
_KINDS: dict[type, Literal["list", "tuple", "iterator"]] = {
    cst.Tuple: "tuple",
    cst.GeneratorExp: "iterator",
}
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
    return _KEYWORDS[node.value] if node.value in _KEYWORDS else names.lookup(node.value, env)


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

    def of_owner() -> Value:
        return members.attribute(env.evaluate(node.value), name, env)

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
        owner = env.evaluate(node.value)
        if isinstance(owner, Instance):
            return classes.unless_changed(owner, name, value, env, is_followed=True)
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
    return _collection(tuple(entries), node)


def _collection(entries: tuple[Entry, ...], node: cst.BaseExpression) -> Value:
    if isinstance(node, cst.Set | cst.SetComp):
        return as_set(entries)
    return Items(entries, _KINDS.get(type(node), "list"))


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


def _rounds(clause: cst.CompFor | None, env: Env) -> Iterator[Env | Unknown]:
    if clause is None:
        yield env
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
        if any(truth(test) is False for test in tests):
            continue
        yield from (unknown(test, "a filter is not known") for test in tests if truth(test) is None)
        yield from _rounds(clause.inner_for_in, inner)


def _comprehension(node: cst.BaseSimpleComp | cst.DictComp, env: Env) -> Value:
    rounds: list[Env] = []
    rest: Unknown | None = None
    for each in _rounds(node.for_in, env):
        if isinstance(each, Unknown):
            rest = rest or each
        elif len(rounds) < MAX_ITEMS:
            rounds.append(each)
        else:
            return Unknown("a comprehension is too long")
    if not isinstance(node, cst.DictComp):
        if rest and rest.listed:
            return replace(rest, listed=tuple(each.lazily(node.elt) for each in rounds))
        return rest or _collection(tuple(each.lazily(node.elt) for each in rounds), node)
    pairs = [(each.evaluate(node.key), Entry(each.lazily(node.value).value)) for each in rounds]
    odd = (unknown(key, "a key is not known") for key, _ in pairs if not isinstance(key, CONSTANTS))
    table = Table({key: value for key, value in pairs if isinstance(key, CONSTANTS)})
    rest = replace(rest, listed=()) if rest else next(odd, None)
    if rest and (key := _offered_inference(node, env)) and key not in table.entries:
        table = Table({**table.entries, key: entry(replace(rest, guess=True))})
    return table.merged(rest) if rest else table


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
    return members.item(
        runtime.resolved(env.evaluate(node.value), env), members.subscript_key(node, env)
    )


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
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp), _comprehension),
}

"""Classes that a library builds from their declarations: dataclasses, pydantic models and enums."""

import re
from dataclasses import replace

import libcst as cst

from sparklint.evaluate.calls import classes
from sparklint.evaluate.objects import Class, Instance
from sparklint.evaluate.trial import Env, Trial
from sparklint.evaluate.values import Arguments, Entry, Items, Lazy, Table, Value, entry
from sparklint.source.syntax import dotted

VALIDATORS = ("model_validate", "parse_obj")
_RECORD_BASES = re.compile(r"\b(?:NamedTuple|BaseModel|BaseSettings)\b")
_PLAIN_ENUM = re.compile(r"[(,]\s*(?:enum\.)?(?:Str|Int)?Enum\s*\)")


def fields(ancestry: list[Class]) -> list[str]:
    """The constructor's parameters of a dataclass or the like, in order."""
    found = [each.statement for each in ancestry]
    if not any(
        each.is_decorated("(?:dataclass|define|frozen)") or _RECORD_BASES.search(each.masked)
        for each in found
    ):
        return []
    lines = (child for each in reversed(found) for child in each.children if not child.keyword)
    declared = (re.match(r"(\w+)\s*:(?!.*ClassVar)", line.masked) for line in lines)
    return list(dict.fromkeys(each[1] for each in declared if each))


def as_table(record: Instance, env: Env) -> Table:
    def field(name: str) -> Entry:
        return Entry(Lazy(lambda: classes.instance_attribute(record, name, env)))

    return Table({name: field(name) for name in fields(classes.lineage(record.of, env.trial))})


def is_settings_class(owner: Class, trial: Trial) -> bool:
    return any("BaseSettings" in each.statement.masked for each in classes.lineage(owner, trial))


def model_arguments(owner: Class, given: Value, env: Env) -> Arguments | None:
    """What pydantic builds a model from, if it is one and gets a dict."""
    is_model = any(
        "BaseModel" in each.statement.masked for each in classes.lineage(owner, env.trial)
    )
    if not is_model or not isinstance(given, Table):
        return None
    return given.as_arguments()


def as_nested_model(value: Value, owner: Class, name: str, env: Env) -> Value:
    """A field's value, with an instance for each dict that its annotation makes a model of."""
    if not isinstance(value, Table | Items) or not model_arguments(owner, Table(), env):
        return value
    for line in (e for each in classes.lineage(owner, env.trial) for e in each.statement.children):
        node = line.parsed.node if re.match(rf"{name}\s*:", line.masked) else None
        if isinstance(node, cst.AnnAssign):
            return _validated(value, node.annotation.annotation, env.trial.before(line))
    return value


def _validated(value: Value, kind: cst.BaseExpression, env: Env) -> Value:
    if isinstance(kind, cst.BinaryOperation) and dotted(kind.right) == "None":
        return _validated(value, kind.left, env)
    if not isinstance(kind, cst.Subscript):
        model = env.evaluate(kind) if isinstance(value, Table) else None
        given = model_arguments(model, value, env) if isinstance(model, Class) else None
        if isinstance(model, Class) and isinstance(value, Table) and given:
            # The search for escapes has followed the dict, which stands for the instance.
            return Instance(model, given, doubt=value.doubt)
        return value
    outer, inner = (dotted(kind.value) or "").rpartition(".")[2].lower(), kind.slice[-1].slice
    if not isinstance(inner, cst.Index):
        return value

    def part(old: Entry) -> Entry:
        return Entry(Lazy(lambda: _validated(old.value(), inner.value, env)), old.site)

    if outer == "list" and isinstance(value, Items):
        return replace(value, entries=tuple(map(part, value.entries)))
    if outer == "dict" and isinstance(value, Table):
        return replace(value, entries={key: part(each) for key, each in value.entries.items()})
    return _validated(value, inner.value, env) if outer == "optional" else value


def looped_over(value: Value, env: Env) -> Value:
    """An enum stands for its members. Anything else stays as it is."""
    if not isinstance(value, Class) or not _PLAIN_ENUM.search(value.statement.masked):
        return value
    body = value.statement.children
    found = [match[1] for each in body if (match := re.match(r"([^\W_]\w*)\s*=", each.masked))]
    own = [classes.class_attribute(value, name, env) for name in found]
    values = [each.assigned["value"]() for each in own if isinstance(each, Instance)]
    # Two names for one value are one member, and a constructor may do anything.
    is_plain = all(isinstance(each, str | int) for each in values) and len({*values}) == len(found)
    has_others = len(found) != sum("=" in each.flat and not each.keyword for each in body)
    if not is_plain or has_others or any(each.name in ("__init__", "__new__") for each in body):
        return value
    return Items(tuple(map(entry, own)), "tuple")

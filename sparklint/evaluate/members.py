"""Attributes, items and calls, by the kind of value that they are taken from."""

import operator
from dataclasses import replace
from pathlib import PurePosixPath

import libcst as cst

from sparklint.evaluate.calls import bound, classes, dispatch, functions, lambdas, records
from sparklint.evaluate.constants import compute
from sparklint.evaluate.doubts import interference, watch
from sparklint.evaluate.libraries import (
    command_line,
    config_files,
    dates,
    listings,
    reader,
    runtime,
    spark_types,
    stdlib,
)
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Class, Function, Ini, Instance, OpenFile, Package, RecordType
from sparklint.evaluate.scopes import imports
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    RDD,
    WRITER,
    Arguments,
    Constant,
    Entry,
    External,
    Gathered,
    Items,
    Key,
    SparkType,
    Table,
    Unknown,
    Value,
    doubted,
    entry,
    iterated,
)
from sparklint.source.module import Module
from sparklint.source.reader_api import BUILDERS
from sparklint.source.syntax import called_name, code_of, receiver_of

_MAKE_RDD = ("parallelize", "textFile", "wholeTextFiles", "toJSON", "flatMap", "mapPartitions")


def attribute(owner: Value, name: str, env: Env) -> Value:
    if isinstance(owner, Package | External):
        found = imports.member(owner, name, env)
        return (isinstance(found, External) and stdlib.constant(found.name)) or found
    if isinstance(owner, Function | Class) and name == "__name__" and not owner.statement.scope:
        is_own = not functions.is_replaced(owner.statement, env.trial)
        return owner.statement.name if is_own else Unknown("a decorator may have renamed it")
    if isinstance(owner, Instance):
        return classes.instance_attribute(owner, name, env)
    if isinstance(owner, Class):
        value = classes.class_attribute(owner, name, env)
        doubt = env.trial.is_cautious and interference.on_attribute(owner, name, env.trial)
        return doubt.cast_on(value, env.trial) if doubt else value
    if isinstance(owner, Table) or (isinstance(owner, Unknown) and owner.member):
        return item(owner, name)
    if method := bound.method_of(owner, name):
        return method
    if isinstance(owner, SparkType) and name == "fields":
        return spark_types.fields_of(owner)
    if name in stdlib.PATH_ATTRIBUTES:
        return stdlib.path_attribute(owner, name)
    derived = _derived(owner, f"`.{name}` is not known")
    return replace(derived, is_time=True) if name in dates.ATTRIBUTES else derived


def _derived(owner: Value, reason: str) -> Unknown:
    """Something taken from an unknown value. Defining that value would not give it."""
    return Unknown(owner.reason if isinstance(owner, Unknown) and not owner.inputs else reason)


def subscript_key(node: cst.Subscript, env: Env) -> Key:
    inner = node.slice[0].slice
    if isinstance(inner, cst.Index) and len(node.slice) == 1:
        return env.evaluate(inner.value)
    if isinstance(inner, cst.Slice):
        bounds = [part and env.evaluate(part) for part in (inner.lower, inner.upper, inner.step)]
        if all(isinstance(bound, int | None) for bound in bounds):
            return slice(*bounds)
    return Unknown(f"`{code_of(node)}` is not known")


def item(owner: Value, key: Key, default: Entry | None = None) -> Value:
    if isinstance(owner, Ini):
        return config_files.section(owner, key)
    if isinstance(owner, Unknown) and owner.member and not isinstance(key, Unknown):
        return runtime.with_default(owner.member(key), default)
    if isinstance(owner, Table) and isinstance(key, CONSTANTS):
        found = owner.entries.get(str(key).lower() if owner.ignores_case else key)
        if found:
            return found.value()
        if owner.rest:
            if owner.rest.member:
                return item(owner.rest, key, default)
            return doubted(default.value(), owner.rest) if default else owner.rest
        return default.value() if default else Unknown(f"the key `{key}` is not found")
    if isinstance(owner, Items) and isinstance(key, slice) and key.step != 0:
        return Items(owner.entries[key], owner.kind)
    if (
        isinstance(owner, Items)
        and isinstance(key, int)
        and -len(owner.entries) <= key < len(owner.entries)
    ):
        return owner.entries[key].value()
    if isinstance(key, Unknown):
        return Unknown(key.reason, key.inputs)
    if isinstance(owner, Unknown) and default and not isinstance(owner.guess, Table):
        return doubted(default.value(), owner)
    if isinstance(owner, str | Unknown):
        picked = compute(lambda whole: operator.getitem(whole, key), owner)
        is_time = dates.is_dated(owner) and isinstance(key, slice)
        return (
            replace(picked, pattern=None, is_time=is_time)
            if isinstance(picked, Unknown)
            else picked
        )
    return Unknown("an item is not known")


def as_table(arguments: Arguments) -> Table:
    """What `dict(...)` makes of its arguments."""
    first = arguments.get(0, default=Table())
    if isinstance(first, Items) and first.kind != "set":
        pairs = [each.value() for each in first.entries]
        halves = [
            pair.entries for pair in pairs if isinstance(pair, Items) and len(pair.entries) == 2
        ]
        keyed = {key.value(): value for key, value in halves}
        known = {key: value for key, value in keyed.items() if isinstance(key, CONSTANTS)}
        if len(halves) == len(pairs) and len(known) == len(keyed):
            first = Table(known)
    return Table().merged(first).merged(arguments.as_table())


def call(node: cst.Call, env: Env) -> Value:
    name = called_name(node) or ""
    if (found := runtime.from_call(node, env)) is not None:
        return found
    if name in _MAKE_RDD:
        return RDD
    if name == "ls" and (platform := listings.platform_of(node)):
        folder = functions.arguments(node, env).get(0, "dir", "path")
        return listings.from_platform(platform, folder, node, env)
    receiver = receiver_of(node)
    owner = runtime.resolved(env.evaluate(receiver), env) if receiver else None
    if receiver is None or isinstance(owner, Package | External | Instance | Class):
        if isinstance(owner, Instance) and name in ("model_dump", "_asdict"):
            return records.as_table(owner, env)
        if isinstance(owner, Class) and name in records.VALIDATORS:
            given = functions.arguments(node, env).get(0)
            if fields := records.model_arguments(owner, given, env):
                return apply(owner, fields, node, env)
        target = attribute(owner, name, env) if receiver else env.evaluate(node.func)
        return apply(target, functions.arguments(node, env), node, env)
    if owner is RDD or owner is WRITER:
        return owner
    return _method(owner, name, node, env)


def callee(node: cst.Call, env: Env) -> Value:
    """Not the value of `node.func`: `x.read` is a reader, but in `x.read()` it is a method."""
    receiver = receiver_of(node)
    if receiver is None:
        return env.evaluate(node.func)
    owner, name = env.evaluate(receiver), called_name(node) or ""
    module = owner.place if isinstance(owner, Package) else None
    if isinstance(module, Module) and module in env.trial.picked_modules:
        # A helper module beside the jobs is never the one that is called.
        env.trial.is_infeasible |= not module.holds(rf"\b{name}\b|__getattr__|import \*")
    return attribute(owner, name, env)


def apply(target: Value, arguments: Arguments, node: cst.Call, env: Env) -> Value:
    if isinstance(target, Function):
        return functions.result(target, arguments, env, node)
    if isinstance(target, lambdas.Lambda):
        return lambdas.result(target, arguments, env)
    if isinstance(target, Class):
        instance = Instance(target, arguments, built_at=env)
        return (
            watch.built(instance, env.site(node), env.trial) if env.trial.is_cautious else instance
        )
    if isinstance(target, RecordType):
        given = dict(zip(target.fields, arguments.positional, strict=False))
        record = Table(dict[Constant, Entry](given.items())).merged(arguments.as_table())
        why = Unknown("a named tuple is used as a dict or a tuple")
        return replace(
            record, rest=record.rest or why, doubt=why, order=target.fields, is_dict=False
        )
    if isinstance(target, External):
        return bound.made_by(target, arguments) or stdlib.call(target.name, arguments, node, env)
    return stdlib.not_followed(node)


def as_reader(owner: Value) -> Reader | None:
    """Something unknown that has reader methods called on it is taken for a reader."""
    if isinstance(owner, Unknown) and owner is not WRITER and owner is not RDD:
        passed = tuple(each for each in owner.inputs if each.kind.startswith("parameter"))
        return Reader(
            None, rest=Unknown("the reader is made where sparklint cannot see it", passed)
        )
    return owner if isinstance(owner, Reader) else None


def _method(owner: Value, name: str, node: cst.Call, env: Env) -> Value:
    is_text = (
        isinstance(owner, Unknown) and name == "format" and (owner.pattern or len(node.args) != 1)
    )
    if name in BUILDERS and not is_text and (found := as_reader(owner)):
        with env.trial.following_callers(name == "options" or found.origin is not None):
            return reader.after_call(found, name, functions.arguments(node, env), env.site(node))
    if isinstance(owner, Reader):
        return Unknown("the value comes from a DataFrame")
    arguments = functions.arguments(node, env)
    if isinstance(owner, SparkType) and name == "add":
        return spark_types.with_field(owner, arguments, env.site(node))
    if isinstance(owner, Ini):
        return config_files.ini_value(owner, name, arguments)
    if isinstance(owner, OpenFile) and name == "read":
        return config_files.text_of(owner.path, env)
    if name in ("get", "pop", "setdefault", "getboolean") and not isinstance(owner, Items):
        key = arguments.get(0, "key")
        default = arguments.find(1, "default", "fallback") or entry(None)
        receiver = receiver_of(node) if name == "get" else None
        if receiver and (picked := dispatch.picked(owner, key, default, receiver, env)):
            return picked.value()
        found_item = item(owner, key, default)
        return config_files.as_boolean(found_item) if name == "getboolean" else found_item
    if isinstance(owner, Table) and name in ("isDir", "isFile"):
        return item(owner, f"{name}()")
    if name == "copy" and isinstance(owner, Table | Items):
        return owner
    if isinstance(owner, Table | Unknown) and name in ("items", "keys", "values"):
        return view(owner, name)
    if isinstance(owner, str | PurePosixPath | Unknown):
        return stdlib.method(owner, name, arguments, node, env)
    return stdlib.not_followed(node)


def view(table: Table | Unknown, name: str) -> Value:
    if isinstance(table, command_line.Options) and isinstance(options := table.table(), Table):
        table = options
    if isinstance(table, Gathered) and table.values:
        return Unknown(table.reason, table.inputs, listed=_viewed(table.listed, table.values, name))
    if isinstance(table, Unknown):
        # A define can name the file that a dict comes from, but cannot be the dict.
        is_input = any(each.kind.startswith(("parameter", "variable")) for each in table.inputs)
        return Unknown(table.reason, () if is_input else table.inputs)
    keys = iterated(table)
    if isinstance(keys, Unknown):
        return Unknown(keys.reason, keys.inputs)
    return Items(_viewed(keys, tuple(table.entries.values()), name), "iterator")


def _viewed(keys: tuple[Entry, ...], values: tuple[Entry, ...], name: str) -> tuple[Entry, ...]:
    if name == "items":
        return tuple(entry(Items(pair, "tuple")) for pair in zip(keys, values, strict=True))
    return keys if name == "keys" else values
